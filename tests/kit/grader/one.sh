#!/bin/sh
# Usage: one.sh SUBMISSION RESULTS
# Grades a folder or an archive: writes RESULTS.json and .xml, prints its table, and leaves its row of
# the class's table in $work. If it fails, the work is not graded, and stderr begins with the cause.
set -eu
export LC_ALL=C
. tests/kit/grader/common.sh
. tests/kit/grader/edition.sh
. tests/kit/grader/runs.sh
submission=$1 results=$2
project=tests/exercises/$EXERCISE/solution # only an exercise that begins with an empty file has one

# files_to_write HOME: the files in which that edition's lab leaves functions to write.
files_to_write() {
    [ -n "$EXERCISE" ] || as_typed "$1/tests/kit/labs.txt" | awk -v lab="0$number" '$1 == lab && NF > 2 && $2 ~ /\.c$/ && !seen[$2]++ { print $2 }'
}

# prepare SCRIPT ARGUMENTS...: these unpack and compile what a student made, so they too are confined.
prepare() {
    confined 120 '' "$@" >>"$work/remarks" || case $? in
    124) refuse 'Its files could not be unpacked and sorted within 120 seconds.' ;;
    *) exit 2 ;;
    esac
}

# Runs today's tests, and writes the results in $work.
run_tests() {
    solution=$PWD/$step tester=tests/run.sh tests=''
    if [ -n "$EXERCISE" ]; then
        solution=$PWD/$project tester=tests/exercises/exercise.sh tests=$(awk 'NF == 9 && $9 !~ /^SAN=/ { print $9 "/*" }' "$place/rubric.txt")
    fi
    if [ -n "$EXERCISE" ] && [ ! -d "$project" ]; then
        solution=$work/solution
        cp -R "$step" "$solution"
        patch --silent --batch -p1 -d "$solution" <"tests/exercises/$EXERCISE/solution.patch" >&2 ||
            refuse "The solution of $EXERCISE does not fit the course's $step."
    fi
    run_plain "$tests"
    for sanitizer in $(has_stopped "$work/plain.tsv" || report sanitizers); do
        run_sanitized "$sanitizer"
    done
}

rm -rf "$work"
mkdir -p "$work"
rm -f "$results.json" "$results.xml"
[ -w "$(dirname "$results")" ] || refuse "Its results cannot be written to $(dirname "$results")."

telling=$(files_to_write .) # the files by which the work is told from other folders
[ -z "$EXERCISE" ] || [ -d "$project" ] || telling=$(basename -a "$step"/*.c)
# shellcheck disable=SC2086 # a list of names
prepare tests/kit/grader/find.sh "$submission" ${telling:-main.c}
edition=$CURRENT_EDITION unwritten=0
if [ -z "$(ls "$work/source")" ]; then
    no_result has_main 'Nothing was handed in: there is no main.c, nor any other file.' >"$work/plain.tsv"
else
    choose_edition
    [ ! -d "$project" ] || (cd "$home" && tests/tools/package/library.sh "$work/include/oneloop")
    # shellcheck disable=SC2046 # a list of names
    prepare tests/kit/grader/mend.sh "$home" $(files_to_write "$home")
    unwritten=$(count_unwritten)
    if [ "$edition" = "$CURRENT_EDITION" ]; then run_tests; else run_earlier_kit; fi
fi

if [ "$edition" = "$CURRENT_EDITION" ]; then
    printable <"$work/remarks" >"$work/remarks.txt"
    set -- edition="$edition" unwritten="$unwritten" "$work/plain.tsv"
    for file in address.tsv thread.tsv remarks.txt; do
        [ ! -f "$work/$file" ] || set -- "$@" "$work/$file"
    done
    report json "$@" >"$work/results.json"
    report xml "$@" >"$work/results.xml"
    report csv "$@" >"$work/row.csv"
    report table "$@"
fi
cp "$work/results.json" "$results.json"
cp "$work/results.xml" "$results.xml"
