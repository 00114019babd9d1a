#!/bin/sh
# What a failure's report offers works, with either compiler: again:, a debugger, and watch:.
set -eu
log=build/interleave/quit-without-lock.log
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# has FILE TEXT
has() {
    grep -qF -- "$2" "$1" || { cat "$1" && echo "That should have had: $2" && exit 1; }
}

for compiler in gcc clang; do
    CC=$compiler tests/interleave/proof/check.sh tests/bugs/quit-without-lock.patch
    grep -q 'FAILS HERE  *wake, event_loop\.c:[0-9]' "$log"
    again=$(sed -n 's/^ *again: *//p' "$log")
    command=${again#* }

    # With the schedule given or searched for afresh, the report is the same.
    sed -n '/expected:/,/watch:/s/^    //p' "$log" >"$scratch/report"
    sh -c "$again" | diff "$scratch/report" -
    sh -c "$command" | diff "$scratch/report" -

    # A breakpoint is met in the replay alone, and the debugger then stops at the failure.
    # shellcheck disable=SC2086 # a command and its arguments
    timeout 60 gdb -batch -nx -ex 'break event_loop_quit' -ex run -ex continue -ex backtrace \
        -ex 'info breakpoints' --args $command >"$scratch/gdb" 2>&1
    has "$scratch/gdb" 'already hit 1 time'
    has "$scratch/gdb" '"quitter" received signal SIGTRAP'
    has "$scratch/gdb" ' in wake ('

    sh -c "SCHEDULE=usual $command" >"$scratch/usual"
    has "$scratch/usual" 'The schedule usual passes.'
    for bad in SCHEDULE=1h SCHEDULE=b SCHEDULES=0; do
        sh -c "$bad $command" >"$scratch/bad" 2>&1 && exit 1
        has "$scratch/bad" "$bad "
    done
done

sh -c "$(sed -n 's/^ *watch: *//p' "$log")" >"$scratch/watch"
page=$(sed 's/^Open \(.*\) in a browser\.$/\1/' "$scratch/watch")
has "$page" 'use of a descriptor that has been closed'
has "$page" 'void event_loop_quit('
echo "again:, gdb and watch: work"
