# shellcheck shell=sh
# Runs the suite so that its results depend on the work, and not on the machine. Sourced by one.sh.
# shellcheck disable=SC2154 # common.sh and one.sh set the variables

# More failures than this are not the load's doing, and would take long to try again.
FEW=10

# pick KINDS RESULTS: prints the tests with such a result; see pick.awk.
pick() {
    awk -v kinds="$1" -f tests/kit/grader/failure.awk -f tests/kit/grader/pick.awk "$2"
}
FAILED='check|slow|crash|report|left_out'

# without LINES: copies stdin, but for those lines.
without() {
    grep -vxF -e "$1" || true
}

count() {
    echo "$1" | wc -w
}

# no_result NAME MESSAGE: prints a failed result, for a run that has none of its own.
no_result() {
    printf -- '-\tbuild/%s\tdefault\t1\tfail\t0\t-\t%s\n' "$1" "$2"
}

# run_once SOURCE SAN TESTS: prints the results. TESTS has a glob on each line, or is empty for all.
run_once() {
    limit=$TIME_LIMIT status=0
    [ "$1" = "$work/source" ] || limit=
    rm -f "$work/raw"
    confined "${limit:-$LONGEST_RUN}" "$2" env DIR="$1" SAN="$2" FILTER="$(echo "$3" | paste -s -d ,)" \
        MODE= EXTRA= RESULTS="$work/raw" "$tester" "${EXERCISE:-$step}" >"$work/log" 2>&1 || status=$?
    if [ "$status" -eq 124 ] && [ -n "$limit" ]; then
        no_result ends_in_time "The build and the tests did not end within $limit seconds."
    elif [ "$status" -eq 124 ]; then
        refuse "A run of the tests did not end within $LONGEST_RUN seconds."
    elif [ "$status" -gt 1 ] || [ ! -f "$work/raw" ] || ! grep -q '^total: ' "$work/log"; then
        refuse "The tests could not be run." "$(head -n 20 "$work/log")"
    else
        printable <"$work/raw"
    fi
}

# run_again SOURCE SAN TESTS RESULTS: the new results of those tests replace the old.
run_again() {
    [ -n "$3" ] || return 0
    run_once "$1" "$2" "$3" >"$work/again"
    awk -F '\t' 'FILENAME == ARGV[1] { again[$2]; next } !($2 in again)' "$work/again" "$4" >"$work/kept"
    cat "$work/kept" "$work/again" >"$4"
}

# run_settled SOURCE SAN TESTS RESULTS [KNOWN]: KNOWN are tests that have failed for good already.
run_settled() {
    run_once "$1" "$2" "$3" >"$4"
    # After many hangs the suite gives up. That must not cost the points for what does work.
    for _ in 1 2 3; do
        run_again "$1" "$2" "$(pick left_out "$4")" "$4"
    done
    # A busy machine can fail a check, but causes no crash. It takes two passes to clear a test.
    doubtful=$(pick 'check|slow' "$4" | without "$(pick 'crash|report|unwritten' "$4")" | without "${5:-}")
    if [ "$(count "$doubtful")" -le $FEW ] && ! has_stopped "$4"; then
        for _ in 1 2; do
            (export JOBS=2 && run_again "$1" "$2" "$doubtful" "$4")
            doubtful=$(echo "$doubtful" | without "$(pick "$FAILED" "$4")")
        done
    fi
}

has_stopped() {
    cut -f 2 "$1" | grep -q '^build/'
}

# control SAN TESTS: runs them on the course's own solution. What fails there too is the fault of
# the machine or of the test. A lab has no solution, and can only check the machine again.
control() {
    : >"$work/control"
    [ -n "$2" ] || return 0
    if [ ! -d "$solution" ]; then
        check_machine ${1:+"$1"}
        return
    fi
    # No test has this name, so where the work did not build, the solution is only built.
    run_settled "$solution" "$1" "$(echo "$2" | sed 's|^build/.*|nothing|')" "$work/control"
    first=$(pick "$FAILED" "$work/control" | head -n 1)
    [ -z "$first" ] ||
        refuse "The course's own solution fails $first here too${1:+ with SAN=$1}: the fault is the machine's or the test's." \
            "$(grep -m 1 "	$first	.*	fail	" "$work/control" | cut -f 8 | sed 's/\\n/\n/g' | head -n 20)"
}

# run_plain TESTS. A test that the solution need not skip cannot be skipped, or the work could ask
# for that. The exception is interleave, which skips for ways of waiting that it cannot follow.
run_plain() {
    run_settled "$work/source" '' "$1" "$work/plain.tsv"
    control '' "$(pick "$FAILED" "$work/plain.tsv" && pick skip "$work/plain.tsv" | sed '/^interleave\//d')"
    awk -F '\t' -v OFS='\t' 'FILENAME == ARGV[1] { result[$2, $3] = $5; next }
        $5 == "skip" && result[$2, $3] == "pass" && $2 !~ /^interleave\// {
            $5 = "fail"
            $8 = "expected: the test runs\\ncame:     a skip"
        }
        { print }' "$work/control" "$work/plain.tsv" >"$work/kept"
    mv "$work/kept" "$work/plain.tsv"
}

# run_sanitized SAN: every test again, passed or not, but for those that could only end as before:
# at an unwritten function, or in one of many hangs.
run_sanitized() {
    hung=$(pick 'slow|left_out' "$work/plain.tsv")
    [ "$(count "$hung")" -gt $FEW ] || hung=
    tests=$(pick '.*' "$work/plain.tsv" | without "$hung" | without "$(pick unwritten "$work/plain.tsv")")
    [ -n "$tests" ] || return 0
    known=$(pick "$FAILED" "$work/plain.tsv")
    run_settled "$work/source" "$1" "$tests" "$work/$1.tsv" "$known"
    control "$1" "$(pick report "$work/$1.tsv" && pick "$FAILED" "$work/$1.tsv" | without "$known")"
}
