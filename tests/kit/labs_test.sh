#!/bin/sh
# Usage: labs_test.sh STEP_DIRECTORY walk | mistakes SEED COUNT
# Goes through the step's lab as a learner does, with `make next` after each checkpoint. Or writes a
# whole checkpoint with one random mistake, COUNT times, and prints what `make next` made of each:
# it "named" the function first, only "stopped", or "passed". VERBOSE=1 shows every report.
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

# solve CHECKPOINTS: that many are written, as in the step.
solve() {
    [ -d "$scratch/$1" ] || tests/kit/sources.sh "$step" "$1" "$scratch/$1" /dev/null
    cp "$scratch/$1"/*.[ch] "$lab"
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

# Fails if the function has nothing to change, or the mistake does not compile.
make_mistake() {
    draw
    IFS=: read -r own file name <<END
$(sed -n "$((seed / 7 % $(wc -l <"$scratch/functions") + 1))p" "$scratch/functions")
END
    solve $((own - 1))
    # shellcheck source=/dev/null
    (cd "$lab" && . tests/lab/common.sh && list_functions ./*.[ch] >build/lab/passed && rm -f build/lab/failed)
    solve "$own"
    draw
    awk -v seed="$seed" -v target="$name" -f tests/kit/lab/items.awk -f tests/kit/mistake.awk \
        "$scratch/$own/$file" >"$lab/$file" 2>"$scratch/mistake" || return
    next
    ! grep -q 'does not build' "$report" || return
    verdict=passed
    ! grep -q '^FAIL ' "$report" || verdict=stopped
    ! grep -q "^    look at:  $name," "$report" || verdict=named
    echo "$verdict: lab $number, $name: $(cat "$scratch/mistake")"
    case $verdict${VERBOSE:-} in named | passed) ;; *) sed 's/^/    /' "$report" ;; esac
}

walk() {
    passed=0
    for solved in $(seq "$last"); do
        solve "$solved"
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
awk -F '\t' '{ for (i = split($3, list, " "); i > 0; i--) print $1 ":" list[i] }' "$checkpoints" >"$scratch/functions"
add_checkpoint
seed=$(echo "$3 $step" | cksum | cut -d ' ' -f 1)
for _ in $(seq "$4"); do
    tries=0
    until make_mistake; do
        expect "some mistake compiles: $(cat "$scratch/mistake")" test $((tries += 1)) -lt 10
    done
done
