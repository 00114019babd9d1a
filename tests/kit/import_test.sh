#!/bin/sh
# Usage: import_test.sh 0|1
# Carries a learner's work through the guided labs (0) or the blank ones (1), from the first to the
# last. Our code stands in for theirs, with a word of their own in each function that they write.
set -eu
. tests/kit/expect.sh
. tests/kit/says.sh
blank=$1 from=

# has LAB TEXT: its sources have the text, whatever their layout.
has() {
    cat "$1"/*.[ch] | tr -d ' \t\r\n' | grep -qF -- "$(echo "$2" | tr -d ' ')"
}

# Finishes the lab, and saves it as another editor would.
work() {
    [ "$blank" = 0 ] || rm "$lab"/*.c
    cp "$step"/*.[ch] "$lab"
    grep "^0[1-$number] [a-z_]*\.c " tests/kit/labs.txt | cut -d ' ' -f 3- | tr ' ' '\n' | sort -u |
        sed 's|.*|/^[a-z].*[ *]&(.*{$/a\\    /* my & */|' | sed -i -f - "$lab"/*.c
    sed -i '/^struct buffer {/,/^};/s|^};|    int my_field; // why\n&|' "$lab"/*.h
    sed -i '$a\\n#include "my own.h"\nint my_helper(void) { return MINE; }' "$lab/socket.c"
    printf '\357\273\277#ifndef MY_H\n#define MY_H\n#include <stdio.h>\nenum { MINE = 1 };\n#endif\n' >"$lab/my own.h"
    clang-format -i --style='{BasedOnStyle: GNU, SortIncludes: false}' "$lab"/[b-e]*.[ch] "$lab"/socket.[ch]
    sed -i 's/$/\r/' "$lab"/*.[ch]
    echo 'my notes' >"$lab/notes.txt"
}

for step in step0[1-7]_*; do
    number=$(echo "$step" | cut -c 6)
    lab="$scratch/lab $number"
    make -s lab STEP="$number" DIR="$lab" BLANK="$blank" >/dev/null
    if [ "$blank" = 1 ]; then
        make -s -C "$lab" -j 2 CFLAGS="-Werror $(cat .ci/warnings)" >/dev/null
        expect "a blank lab has none of our helpers" test -z "$(cd "$lab" && grep -l '^static' ./*.c |
            grep -v 'log\|options\|command_line\|process')"
    fi
    if [ -n "$from" ]; then
        before=$(cat "$from"/*.[ch] | cksum)
        expect "lab $number imports" says 'Your work from' -C "$lab" import FROM="$from"
        expect "the earlier lab stays as it is" test "$(cat "$from"/*.[ch] | cksum)" = "$before"
        expect "lab $number builds at once" make -s -C "$lab" -j 2 CFLAGS=-w
        grep -oh '/\* my [a-z_]* \*/' "$from"/*.c | while read -r mine; do
            expect "lab $number has kept $mine" has "$lab" "$mine"
        done
        expect "helpers and files come along" has "$lab" 'int my_helper(void) { return MINE; }'
        expect "in their order" has "$lab" '#define MY_H #include <stdio.h> enum'
        expect "and so do notes" test -f "$lab/notes.txt"
        [ "$number" -lt 3 ] || expect "and fields" has "$lab" 'int my_field; // why'
        expect "an import overwrites no work" refused 'never overwrites' -C "$lab" import FROM="$from"
    fi
    [ "$number" != 6 ] || expect "a new signature is a task" \
        grep -q 'socket.c:socket_listen' "$lab/tests/lab/checkpoints.tsv"
    work
    from=$lab
done

new=$scratch/new
expect "FROM is the lab before" refused 'is lab 01, and not' lab STEP=3 DIR="$new" FROM="$scratch/lab 1"
expect "and of its kind" refused 'one kind' lab STEP=2 DIR="$new" FROM="$scratch/lab 1" BLANK=$((1 - blank))
expect "and no release 0.2 lab" refused 'release 0.2' lab STEP=2 DIR="$new" FROM=step01_blocking
expect "OURS is an earlier module" refused 'OURS=poller is no' lab STEP=4 DIR="$new" FROM="$scratch/lab 3" OURS=poller
make -s lab STEP=4 DIR="$new" FROM="$scratch/lab 3" OURS=timer_queue >/dev/null
expect "which then is ours" test -z "$(diff step04_*/timer_queue.c "$new" | grep '^<\|my ')"
expect "while the rest is theirs" has "$new" '/* my buffer_append */'
expect "make next begins with what is new" says 'at poller' -C "$new" next
echo "Work is carried from lab 1 to lab 7, with BLANK=$blank."
