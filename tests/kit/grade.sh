#!/bin/sh
# Usage: DIR=SUBMISSION grade.sh STEP_DIRECTORY, from the top of the course or of a lab.
# CLASS=FOLDER may stand in place of DIR, and EXERCISE=NAME in place of the step. This checks the
# arguments, the rubric and the machine; the rest is in grader/. See docs/teaching.md.
set -eu
submission=${DIR:-} class=${CLASS:-} DIR='' EXTRA=''
# shellcheck disable=SC2046 # a list of names
unset LSAN_OPTIONS LIBRARY $(env | grep -ao '^TEST_[A-Z_]*' | grep -vx TEST_PATIENCE)
. tests/support/settings.sh
export EXERCISE="${EXERCISE:-}" EDITION="${EDITION:-}" TIME_LIMIT="${TIME_LIMIT:-}" TEST_HIDDEN=''

if [ "${1:+1}${EXERCISE:+1}" != 1 ] || [ "${submission:+1}${class:+1}" != 1 ]; then
    die "Name a step or an exercise, and either DIR or CLASS, as in: make grade STEP=05 DIR=~/lab5"
fi
folder=$(absolute "$submission$class")
[ -d "$folder" ] || { [ -z "$class" ] && [ -f "$folder" ]; } || die "$folder is not a directory"
case $TIME_LIMIT in
0* | *[!0-9]* | ??????*) die "TIME_LIMIT=$TIME_LIMIT is not a number of seconds from 1 to 99999" ;;
esac
if [ -n "${HIDDEN:-}" ]; then
    TEST_HIDDEN=$(absolute "$HIDDEN")
    grep -qs 'Test(' "$TEST_HIDDEN"/*.c || die "HIDDEN=$TEST_HIDDEN has no *.c file with a Test"
fi
if [ -n "$EXERCISE" ]; then
    number=$(awk -F '\t' '!/^#/ && $1 == ENVIRON["EXERCISE"] { print $2 }' tests/exercises/list.tsv)
    [ -n "$number" ] || die "NAME=$EXERCISE is no exercise. \"make exercise\" lists them."
    set -- step0"$number"_*
fi
tests/support/setup.sh

# Each step has one place to work in, so a second grader for the same step waits its turn.
export GRADE_STEP="$1" GRADE_PLACE="$PWD/build/grade/$1"
. tests/kit/grader/common.sh
mkdir -p "$place"
exec 9>"$place/lock"
flock 9
# shellcheck disable=SC2086 # CC is a list of words
${CC:-cc} -std=c11 -D_GNU_SOURCE tests/kit/grader/confine.c -o "$place/confine"

as_typed tests/kit/rubric.txt >"$place/rubric.txt"
as_typed tests/kit/grave.txt ${TEST_HIDDEN:+"$TEST_HIDDEN/grave.txt"} >"$place/grave.txt"
if [ -n "$EXERCISE" ]; then # its suites, and any hidden ones, share equally what the sanitizers leave
    list_tests "tests/exercises/$EXERCISE"/*.c | cut -d / -f 1 | sort -u | awk -v races=$((number >= 5 ? 10 : 0)) '
        function row(name, n, suite) { print name, n, n, n, n, n, n, n, suite }
        { suites[NR] = $0 }
        END {
            for (i = 1; i <= NR; i++)
                row(suites[i], int((90 - races + i - 1) / NR), suites[i])
            row("memory", 10, "SAN=address")
            row("races", races, "SAN=thread")
        }' >"$place/rubric.txt"
    as_typed tests/kit/rubric.txt | awk '$1 ~ /ceiling$/ && NF < 9' >>"$place/rubric.txt"
fi
[ ! -d "$step" ] || check_names # a lab has only some of the tests
sanitizers=$(report sanitizers)
# shellcheck disable=SC2086 # a list of words
check_machine $sanitizers

[ -z "$class" ] || exec tests/kit/grader/class.sh "$folder"
echo "Grading $folder"
tests/kit/grader/one.sh "$folder" "$(results_of "$folder")" || die "It is not graded."
echo "The details are in $(results_of "$folder").json and .xml."
