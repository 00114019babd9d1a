#!/bin/sh
# Usage: tests/interleave/run.sh STEP_DIRECTORY...
# Runs the interleaving tests alone, with a larger budget, and shows how far each search got.
set -eu
. tests/support/settings.sh
[ -z "$SAN" ] || die "The scheduler takes the place of a sanitizer: leave SAN out."
. tests/support/build.sh
export SCHEDULES="${SCHEDULES:-200000}"

passed=0 failed=0 skipped=0
for directory; do
    choose_stage "$directory"
    [ "$step" -ge 5 ] || die "Step $step has one thread. The interleaving tests begin with STEP=05."
    echo "Exploring $source"
    out=$out-interleave
    rm -rf "$out" && mkdir -p "$out" && : >"$out/plan"
    echo "const int test_step = $step; const char test_sanitizer[] = \"\";" |
        $CC -x c -c - -o "$out/stage.o"
    build_interleave || die "$source does not build."
    tests=$(sort -k 3,3n -k 1,1 "$out/plan" | cut -f 1)
    for test in $tests; do
        status=0
        "$out/interleave" "$test" default >"$out/output" 2>&1 || status=$?
        [ "$status" -ne 2 ] || die "$(cat "$out/output")"
        if [ "$status" -ne 0 ]; then
            failed=$((failed + 1))
            printf '\nFAIL %s %s\n' "$stage" "$test"
            awk -F '\t' -v test="$test" '$1 == test { print "    did:      " $6 }' "$out/plan"
            sed 's/^/    /' "$out/output"
            printf '    again:    %s%s\n\n' "$(sed -n 's/^schedule: \(.*\)/SCHEDULE=\1 /p' "$out/output")" \
                "$out/interleave $test default"
        elif [ "$(tail -n 1 "$out/output")" = passed ]; then
            passed=$((passed + 1))
            printf '%-34s %s\n' "${test#*/}" "$(tail -n 2 "$out/output" | head -n 1)"
        else
            skipped=$((skipped + 1))
            printf 'SKIP %s: %s\n' "${test#*/}" "$(cat "$out/output")"
        fi
    done
done
[ $((passed + failed + skipped)) -gt 0 ] || die "No scenario ran. Check FILTER and STEP."
echo "total: $passed passed, $failed failed, $skipped skipped"
[ "$failed" -eq 0 ]
