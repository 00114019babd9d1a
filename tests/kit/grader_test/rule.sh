#!/bin/sh
# The rule and the rubric, on results that are made up.
set -eu
. tests/kit/grader_test/common.sh

# failing RUN TEST MESSAGE: in $work, every test has passed but this one.
failing() {
    rm -f "$work"/*.tsv
    list_tests tests/blackbox/*.c tests/unit/*.c tests/interleave/*.c | sed 's/.*/-\t&\tdefault\t1\tpass\t0\t-\t/' >"$work/plain.tsv"
    printf -- '-\t%s\tdefault\t1\tfail\t0\t-\t%s\n' "$2" "$3" >>"$work/$1.tsv"
}

for n in 1 2 3 4 5 6 7; do
    use_step $n
    failing plain command_line/x 'expected: nothing on stdout\ncame:     "here"'
    expect "every name in rubric.txt and grave.txt exists" check_names
    expect "step $n earns 100, and a debugging printf costs nothing" holds "$(total) == 100"
done
unlisted=$(report table "$work/plain.tsv" | sed -n '/no points/p')
expect "every suite is in tests/kit/rubric.txt: $unlisted" test -z "$unlisted"

# Each case has an edit of the rubric, a failure, and the score or the refusal.
use_step 5
while IFS='|' read -r edit run test message wanted; do
    sed "$edit" tests/kit/rubric.txt | as_typed >"$place/rubric.txt"
    failing "$run" "$test" "$message"
    outcome=$( (check_names && total) 2>&1 || true)
    expect "$edit and $test with \"$message\" in $run give $wanted, not $outcome" expr "$outcome" : "$wanted\$"
done <<'END'
|plain|timers/x|came:     3|80
|plain|timers/x|came:     a crash (SIGSEGV)|70
|plain|timers/x|server:   `server` was killed by SIGPIPE|70
|plain|echo/returns_a_line|came:     other bytes|70
|plain|other/x|came:     3|80
|address|timers/x|came:     3|80
|address|timers/x|came:     more than 2 GiB of memory in use|70
|address|timers/x|==1==ERROR: LeakSanitizer: detected memory leaks|70
|thread|timers/x|WARNING: ThreadSanitizer: data race|70
|plain|command_line/x|expected: on stdout, only listening on a:1\n\ncame:     here\nlistening on a:1\n|100
|plain|command_line/x|expected: on stdout, only listening on a:1\n\ncame:     listening on b:1\n|80
s/^ceiling .*/ceiling 90/; s/$/\r/; 1s/^/\xef\xbb\xbf/|plain|timers/x||90
s/^grave_ceiling .*/grave_ceiling 50/|plain|interleave/x||50
s/^ceiling .*/ceiling 8O/|plain|timers/x||.*"ceiling 8O" should.*
s/^echo  *30/echo thirty/|plain|timers/x||.*echo has "thirty".*
s/ clients backpressure/ clients Backpressure/|plain|timers/x||.*no test is called: Backpressure.*
$a web 1 1 1 1 1 1 1 http|plain|timers/x||.*web has points in step 5, but none of its tests ran
END

for edition in $(tests/kit/release.sh); do
    tests/kit/release.sh "$edition" | tar -xzO tests/kit/rubric.txt | as_typed >"$place/rubric.txt"
    expect "the rubric of edition $edition opens" holds "$(check_names && total) == 80"
done
echo 'the rule holds'
