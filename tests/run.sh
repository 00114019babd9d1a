#!/bin/sh
# Usage: tests/run.sh STEP_DIRECTORY...
# Builds and runs the suite for those stages, from the top of the repository.
# With TEST_AREA set, it runs only the black-box tests in that directory of tests/.
set -eu
export LC_ALL=C # or the compiler quotes with characters that a result cannot hold
. tests/support/settings.sh
. tests/support/build.sh

: "${JOBS:=$(($(nproc) * 3))}"
case $JOBS in
0* | *[!0-9]*) die "JOBS=$JOBS is not a number of tests to run at once" ;;
esac

RESULTS=$(absolute "${RESULTS:-build/test/results.tsv}")
mkdir -p "${RESULTS%/*}"
: >"$RESULTS"
build_shared "${TEST_AREA:-blackbox}"

# fail_stage NAME MESSAGE: prints the result of a stage that could run nothing.
fail_stage() {
    printf '%s\tdefault\t%s\tfail\t0\t-\t%s\n' "$1" "$step" "$2"
}

build_stage() {
    build_outside || return
    [ -n "${TEST_AREA:-}" ] || build_inside
}

# Prints the results of stage $step, without their first column.
run_stage() {
    log=$(mktemp)
    if ! build_stage 2>"$log"; then
        fail_stage build/compiles "$(head -c 4000 "$log" | tr -c '\n -~' ' ' |
            sed 's/\\/&&/g; s/$/\\n/' | tr -d '\n')"
    elif [ -s "$out/plan" ]; then
        head -n 60 "$log" >&2
        TEST_SOURCE=$source awk -f tests/support/order.awk "$out/plan" | sort -s -k 1,6 |
            cut -f 2- >"$out/order"
        $launch "$out/runner" "$out/order" "$out/results" "$JOBS" >&2
        rm -rf "$out/scratch"
        TEST_OUT=$out awk -f tests/support/explain.awk "$out/order" "$out/results"
        [ "$(wc -l <"$out/plan")" -eq "$(wc -l <"$out/results")" ] ||
            fail_stage build/runs_every_test "the runner lost some results"
    elif [ -z "$FILTER$MODE" ]; then
        fail_stage build/has_tests "this stage has no test"
    fi
    rm -f "$log"
}

for directory; do
    choose_stage "$directory"
    echo "Testing $source${SAN:+ with SAN=$SAN}"
    run_stage | sed "s/^/$stage	/" >>"$RESULTS"
    grep "^$stage" "$RESULTS" | awk -f tests/support/report.awk
done

awk -F '\t' -v directories="$*" '
    { count[$1, $5]++; total[$5]++ }
    END {
        if (total["pass"] + total["fail"] == 0)
            print "No test ran. Check FILTER and MODE, and the stage in which the test begins."
        stages = split(directories, names, " ")
        for (i = 1; i <= stages; i++) {
            stage = substr(names[i], 1, 6)
            printf "%s: %d passed, %d failed\n", stage, count[stage, "pass"], count[stage, "fail"]
        }
        printf "total: %d passed, %d failed\n", total["pass"], total["fail"]
        exit total["fail"] > 0 || total["pass"] == 0
    }' "$RESULTS"
