#!/bin/sh
# Usage: tests/run.sh [--any-program] STEP_DIRECTORY...
# Builds and runs the suite for those stages, from the top of the repository.
# With TEST_AREA set, it runs only the black-box tests in that directory of tests/.
# With --any-program, tests that do not build on DIR are left out, unless DIR is a lab.
set -eu
any_program=
[ "${1:-}" != --any-program ] || { any_program=${DIR:+yes} && shift; }
export LC_ALL=C # or the compiler quotes with characters that a result cannot hold
. tests/support/settings.sh
. tests/support/build.sh
[ ! -f "$DIR/tests/run.sh" ] || any_program=

: "${JOBS:=$(($(nproc) * 3))}"
case $JOBS in
0* | *[!0-9]*) die "JOBS=$JOBS is not a number of tests to run at once" ;;
esac

RESULTS=$(absolute "${RESULTS:-build/test/results.tsv}")
mkdir -p "${RESULTS%/*}"
: >"$RESULTS"
build_shared "${TEST_AREA:-blackbox}"

# add_result NAME fail|skip MESSAGE: prints the result of something that could not be run.
add_result() {
    printf '%s\tdefault\t%s\t%s\t0\t-\t%s\n' "$1" "$step" "$2" "$3"
}

# Makes a compiler's output one field of a result.
as_message() {
    head -c 4000 | tr '\000-\011\013-\037' ' ' | sed 's/\\/&&/g; s/$/\\n/' | tr -d '\n'
}

# build_or_leave_out AREA: builds the tests that build_AREA does, or says why not.
build_or_leave_out() {
    if [ -z "$any_program" ]; then
        "build_$1"
    elif ! "build_$1" 2>"$out/errors"; then
        add_result "$1/*" skip "left out, because they call the course's modules and do not build here: $(
            sed -n 's/.*error: //p; s/.*\(undefined reference\)/\1/p' "$out/errors" | sort | head -n 1 | as_message)"
    fi
}

build_stage() {
    build_outside || return
    [ -z "${TEST_AREA:-}" ] || return 0
    build_or_leave_out unit || return
    if [ "$step" -eq 7 ] && [ -d "$source/examples" ]; then
        build_or_leave_out examples || return
    elif [ "$step" -eq 7 ] && [ -n "$any_program" ] && [ -n "$(test_files examples)" ]; then
        add_result 'examples/*' skip "left out, because there is no directory examples"
    fi
    if [ "$step" -ge 5 ] && [ -d "$test_home/interleave" ]; then
        build_or_leave_out interleave || return
    fi
    link_inside extra "$EXTRA"
}

# Prints the results of stage $step, without their first column.
run_stage() {
    log=$(mktemp)
    if ! build_stage 2>"$log"; then
        add_result build/compiles fail "$(as_message <"$log")"
    elif [ -s "$out/plan" ]; then
        head -n 60 "$log" >&2
        TEST_SOURCE=$source awk -f tests/support/order.awk "$out/plan" | sort -s -k 1,6 |
            cut -f 2- >"$out/order"
        $launch "$out/runner" "$out/order" "$out/results" "$JOBS" >&2
        rm -rf "$out/scratch"
        TEST_OUT=$out awk -f tests/support/explain.awk "$out/order" "$out/results"
        [ "$(wc -l <"$out/plan")" -eq "$(wc -l <"$out/results")" ] ||
            add_result build/runs_every_test fail "the runner lost some results"
    elif [ -z "$FILTER$MODE" ]; then
        add_result build/has_tests fail "this stage has no test"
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
    { count[$1, $5]++; total[$5]++; left_out += $5 == "skip" && $7 == "-" }
    END {
        if (total["pass"] + total["fail"] == 0)
            print "No test ran. Check FILTER and MODE, and the stage in which the test begins."
        stages = split(directories, names, " ")
        for (i = 1; i <= stages; i++) {
            stage = substr(names[i], 1, 6)
            printf "%s: %d passed, %d failed\n", stage, count[stage, "pass"], count[stage, "fail"]
        }
        printf "total: %d passed, %d failed%s\n", total["pass"], total["fail"],
            left_out ? ", and some left out: see SKIP above" : ""
        exit total["fail"] > 0 || total["pass"] == 0
    }' "$RESULTS"
