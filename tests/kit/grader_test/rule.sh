#!/bin/sh
# The rule, on results that are made up, and the ceilings over the whole bug gallery.
set -eu
. tests/kit/grader_test/common.sh

# failing RUN TEST MESSAGE: in $work, every test has passed but this one.
failing() {
    rm -f "$work"/*.tsv
    all_passed >"$work/plain.tsv"
    printf -- '-\t%s\tdefault\t1\tfail\t0\t-\t%s\n' "$2" "$3" >>"$work/$1.tsv"
}

for n in 1 2 3 4 5 6 7; do
    use_step $n
    all_passed >"$work/plain.tsv"
    expect "step $n earns 100 by passing" holds "$(total) == 100"
done
expect "every suite is in tests/kit/rubric.txt" test -z "$(report table "$work/plain.tsv" | grep 'no points')"

use_step 5
while IFS='|' read -r run test message wanted; do
    failing "$run" "$test" "$message"
    expect "$test with \"$message\" in $run earns $wanted" holds "$(total) == $wanted"
done <<'END'
plain|timers/x|came:     3|80
plain|timers/x|came:     a crash (SIGSEGV)|70
plain|timers/x|server:   `server` was killed by SIGPIPE|70
plain|echo/x|came:     other bytes|70
plain|interleave/x|came:     a deadlock|70
plain|hidden/x|came:     3|80
address|timers/x|came:     3|80
address|timers/x|==1==ERROR: LeakSanitizer: detected memory leaks|70
thread|timers/x|WARNING: ThreadSanitizer: data race|70
plain|command_line/x|expected: nothing on stdout\ncame:     "here"|100
plain|command_line/x|expected: on stdout, only listening on a:1\n\ncame:     here\nlistening on a:1\n|100
plain|command_line/x|expected: on stdout, only listening on a:1\n\ncame:     listening on b:1\n|80
END

# The rubric: the first edition's, and today's as editors and spreadsheets leave it.
failing plain interleave/x 'came:     a deadlock'
report json "$work/plain.tsv" >"$scratch/clean.json"
{ printf '\357\273\277' && sed 's/$/\r/; s/^$/ \r/' tests/kit/rubric.txt; } >"$place/rubric.txt"
report json "$work/plain.tsv" >"$scratch/windows.json"
expect "Windows line ends change nothing" cmp "$scratch/clean.json" "$scratch/windows.json"
tar -xzOf tests/kit/editions/1.tar.gz tests/kit/rubric.txt >"$place/rubric.txt"
expect "the first rubric still opens" holds "$(total) == 70"
sed 's/^echo  *30/echo thirty/' tests/kit/rubric.txt >"$place/rubric.txt"
expect "a word for a number is named" refused 'echo has "thirty"' report table

# A failure never raises a score. So a bug earns at most what it would if only the test that catches
# it failed; .ci/parts/40-bugs shows that this one does. These bugs crash, leak or lose data
# (model-labelled), and where the test alone does not make that grave, its real result must.
grave='buffer-never-shrinks close-on-eof count-then-read dispatch-after-close eintr-is-an-error
    free-in-callback hangup-before-read job-without-hold leftover-dropped length-before-state
    linger-cuts-reader log-into-socket no-back-pressure one-edge-read parse-on quit-without-lock
    read-while-waiting reader-taken-for-idle round-robin send-overtakes short-write
    sigpipe stale-event stop-cuts-reply tasks-lost-at-quit
    timer-outlives-connection'
for patch in tests/bugs/*.patch; do
    bug=$(basename "$patch" .patch)
    use_step "$(sed -n 's/^Step: step0\(.\).*/\1/p' "$patch")"
    failing plain "$(sed -n 's/^Test: //p' "$patch")" 'came:     something else'
    most=80
    ! echo "$grave" | tr -s ' ' '\n' | grep -qxF "$bug" || most=70
    if ! holds "$(total) <= $most"; then
        tests/bugs/bug.sh "$bug" >/dev/null
        san=$(sed -n 's/^Sanitizer: //p' "$patch")
        cat "build/bugs/$bug/results.tsv" >>"$work/${san:-plain}.tsv"
    fi
    expect "$bug earns at most $most" holds "$(total) <= $most"
done
echo 'the rule holds, also over the gallery'
