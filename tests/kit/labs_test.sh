#!/bin/sh
# Usage: labs_test.sh STEP_DIRECTORY walk | mistakes SEED COUNT
# Goes through the step's lab as a learner does, with `make next` after each checkpoint. Or makes
# one random mistake, COUNT times, and goes on to the end of that checkpoint with `make next` after
# each function. That "named" the function first, "listed" it, only "stopped", or "passed".
set -eu
. tests/kit/expect.sh
step=$1
number=$(echo "$step" | cut -c 5-6)
lab="$scratch/a learner's lab"
report=$scratch/report

make -s lab STEP="$step" DIR="$lab" >/dev/null
checkpoints=$lab/tests/lab/checkpoints.tsv
last=$(wc -l <"$checkpoints")
mkdir -p build/test/objects "$lab/build/test" "$lab/build/lab"
ln -s "$PWD/build/test/objects" "$lab/build/test/objects"

# solve CHECKPOINTS FUNCTIONS: that much is written, as in the step.
solve() {
    solution=$scratch/$1.$2
    [ -d "$solution" ] || tests/kit/sources.sh "$step" "$1" "$solution" /dev/null "$2"
    cp -p "$solution"/*.[ch] "$lab"
}

# A last checkpoint leads on to the whole suite, which other parts of CI run. One more prevents that.
add_checkpoint() {
    printf '%s\tnone/*\tmore.c:more\tMore\n' $((last + 1)) >>"$checkpoints"
    echo 'int more = 0 /* TO REVISE */;' >"$lab/more.c"
}

next() {
    make -s -C "$lab" next >"$report"
    expect "make next prints 40 lines at most" test "$(wc -l <"$report")" -le 40
}

draw() {
    seed=$((seed * 48271 % 2147483647))
}

# note_functions NAME: as `make next` would have, in that file.
note_functions() {
    # shellcheck source=/dev/null
    (cd "$lab" && . tests/lab/common.sh && list_functions ./*.[ch] >"build/lab/$1")
}

# is_new FILE: it compiles to other code than the solution's, and than every mistake so far.
is_new() {
    for directory in "$solution" "$lab"; do
        code=$(cd "$directory" && gcc -D_GNU_SOURCE -O2 -w -S -o - "$1" 2>/dev/null | cksum)
        mkdir "$scratch/code $code" 2>/dev/null || [ "$directory" = "$solution" ] || return
    done
}

# Fails if the function has nothing to change, or the mistake is not new or does not compile.
make_mistake() {
    draw
    IFS=: read -r own place size file name <<END
$(sed -n "$((seed / 7 % $(wc -l <"$scratch/functions") + 1))p" "$scratch/functions")
END
    solve $((own - 1)) 0
    note_functions passed
    solve $((own - 1)) $((place - 1))
    note_functions last
    draw
    verdict=passed
    for written in $(seq "$place" "$size"); do
        solve $((own - 1)) "$written"
        awk -v seed="$seed" -v target="$name" -f tests/kit/lab/items.awk -f tests/kit/mistake.awk \
            "$solution/$file" >"$lab/$file" 2>"$scratch/mistake" || return
        [ "$written" -gt "$place" ] || is_new "$file" || return
        next
        ! grep -q 'does not build' "$report" || return
        ! grep -q '^FAIL ' "$report" || { verdict=stopped && break; }
    done
    ! grep -q "^    or else:  $name," "$report" || verdict=listed
    ! grep -q "^    look at:  $name," "$report" || verdict=named
    echo "$verdict: lab $number, $name: $(cat "$scratch/mistake")"
    [ $verdict != stopped ] || sed 's/^/    /' "$report"
}

walk() {
    passed=0
    for solved in $(seq "$last"); do
        solve "$solved" 0
        TEST_PATIENCE=${TEST_PATIENCE:-8} next
        expect "checkpoint $solved passes: $(cat "$report")" grep -q '^Write \|^Revise more\|^All the tests pass' "$report"
        before=$passed
        passed=$(cut -f 5 "$lab/build/lab/all.tsv" | grep -c pass)
        expect "checkpoint $solved makes another test pass" test "$passed" -gt "$before"
    done
    echo "Lab $number leads through its $last checkpoints."
}

if [ "$2" = walk ]; then
    tests/kit/handout_test.sh "$step" "$lab"
    [ "$number" = 01 ] || add_checkpoint
    walk
    exit
fi
awk -F '\t' '{ for (i = n = split($3, list, " "); i > 0; i--) print $1 ":" i ":" n ":" list[i] }' \
    "$checkpoints" >"$scratch/functions"
add_checkpoint
seed=$(echo "$3 $step" | cksum | cut -d ' ' -f 1)
for _ in $(seq "$4"); do
    tries=0
    until make_mistake; do
        expect "some mistake compiles: $(cat "$scratch/mistake")" test $((tries += 1)) -lt 30
    done
done
