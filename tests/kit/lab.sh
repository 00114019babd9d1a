#!/bin/sh
# Usage: DIR=NEW_DIRECTORY [BLANK=1] [FROM=LAB [OURS=MODULE]] [SIDE=1] [SOLVED=N] lab.sh STEP_DIRECTORY
# Writes a lab: the step and its chapter without the code that is the learner's to write, and the
# tools that test, trace and grade it. docs/labs.md explains the variables.
set -eu
target=${DIR:-} DIR=
. tests/support/settings.sh
export LC_ALL=C

if [ $# -ne 1 ] || [ -z "$target" ]; then
    die "Name a step and a new directory, as in: make lab STEP=05 DIR=~/lab5"
fi
target=$(absolute "$target")
if [ -e "$target" ] && [ -z "$(find "$target" -maxdepth 0 -type d -empty)" ]; then
    die "DIR=$target is not an empty directory, and a lab never overwrites work"
fi
if [ -n "${FROM:=}" ]; then
    FROM=$(absolute "$FROM")
    case $target in "$FROM"/*) die "DIR=$target is inside FROM, which must stay as it is" ;; esac
    ! grep -qs ' blank' "$FROM/edition.txt" || : "${BLANK:=1}"
fi
for setting in "BLANK=${BLANK:=0}" "SIDE=${SIDE:=0}"; do
    case ${setting#*=} in 0 | 1) ;; *) die "$setting is neither 1 nor 0" ;; esac
done
export BLANK SIDE FROM

step=$1
number=$(echo "$step" | cut -c 5-6)
before=$(echo "step0$((${number#0} - 1))"_*)

# The lab is put together elsewhere, so that a failure leaves no half of one behind.
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
lab=$scratch/lab
tools=$lab/tests/lab
mkdir -p "$tools"

list_functions() {
    awk -f tests/kit/lab/items.awk -f tests/kit/lab/functions.awk "$@"
}

check_labs_txt() {
    list_functions "$step"/*.[ch] | awk -v lab="$number" -v step="$step" '
        function refuse(what) { print "tests/kit/labs.txt, line " FNR ": " what; failed = 1 }
        NR == FNR { has[$2] = has[$2, $1] = 1; next }
        { sub(/\r$/, ""); sub(/^\357\273\277/, "") }
        NF == 0 || $1 ~ /^#/ { next }
        $1 !~ /^0[1-7]$/ { refuse("\"" $1 "\" is no lab: they are 01 to 07"); next }
        $1 != lab || $2 == "test" || $2 == "optional" { next }
        !($2 in has) { refuse(step " has no file \"" $2 "\""); next }
        { for (i = 3; i <= NF; i++) if (!(($2, $i) in has)) refuse($2 " has no function " $i) }
        END { exit 2 * failed }' - tests/kit/labs.txt >&2
}

fill_in() {
    sed "s|@NUMBER@|$number|g; s|@STEP@|$step|g; s|@CHAPTER@|docs/${step#step}|g" "tests/kit/lab/$1"
}

copy_tools() {
    # shellcheck disable=SC2046 # the list has a path a line, and none has a space
    cp -R --parents tests/run.sh tests/support tests/blackbox tests/unit tests/interleave \
        tests/tools/trace $(cat tests/kit/grader_files.txt) "$lab"
    cp tests/kit/labs.txt "$lab/tests/kit"
    rm -rf "$lab/tests/support/selfcheck" "$lab/tests/interleave/proof" "$lab"/tests/tools/trace/*_test.*
    cp tests/kit/lab/*.sh tests/kit/lab/*.awk tests/kit/lab/*.c "$tools"
    names=$([ "$BLANK" = 1 ] || SIDE=1 tests/kit/lab/checkpoints.sh "$number" | cut -f 3 | tr '\n' ' ')
    awk -v blank="$BLANK" -v names="$names" -v step="$step" -f tests/kit/lab/items.awk -f tests/kit/hints.awk \
        "tests/kit/hints/$number.txt" >"$tools/hints.txt"
    if [ -d "$step/examples" ]; then
        (cd "$step" && find examples -name '*.[ch]' -exec cp --parents -t "$lab" {} +)
        cp -R --parents tests/examples "$lab"
    fi
}

# Lists for import.sh the functions that this step changes. In a blank lab only contracts count.
compare_steps() {
    [ -d "$before" ] || return 0
    old=$before new=$step
    if [ "$BLANK" = 1 ]; then
        old=$scratch/before new=$tools/handout
        tests/kit/sources.sh "$before" 0 "$old" /dev/null
    fi
    list_functions "$old"/*.[ch] | cut -f 1,7,8 >"$scratch/old"
    {
        list_functions "$new"/*.[ch] |
            awk -F '\t' 'NR == FNR { old[$0]; next } !(($1 FS $7 FS $8) in old) { print $2 ":" $1 }' "$scratch/old" -
        [ "$BLANK" = 1 ] || tests/kit/lab/checkpoints.sh "$number" | cut -f 3 | tr ' ' '\n'
    } >"$tools/changed.txt"
}

check_labs_txt
count=$(tests/kit/lab/checkpoints.sh "$number" | wc -l)
[ "$count" -gt 0 ] || die "tests/kit/labs.txt names no function for lab $number"
: "${SOLVED:=0}"
seq 0 "$count" | grep -qxF -- "$SOLVED" ||
    die "SOLVED=$SOLVED is not a number of checkpoints from 0 to $count"
[ "$SOLVED" = 0 ] || [ "$BLANK$FROM" = 0 ] || die "SOLVED is for a guided lab without FROM"
[ -z "${OURS:-}" ] || [ -n "$FROM" ] || die "OURS replaces a module of your earlier lab, so it needs FROM"

copy_tools
tests/kit/sources.sh "$step" 0 "$tools/handout" "$scratch/answers"
cp "$tools"/handout/* "$lab"
compare_steps
fill_in README.md >"$lab/README.md"
tests/kit/pages/pages.sh "$step" "$lab" "$scratch/answers"
{ sed '/^test:/,/^$/d' "$step/Makefile" && fill_in rules.make; } >"$lab/Makefile"
[ "$number" != 07 ] || cat tests/kit/lab/program.make >>"$lab/Makefile"
echo "oneloop $(sed -n 's/^VERSION := //p' Makefile) lab $number edition 3$([ "$BLANK" = 0 ] || echo ' blank')" >"$lab/edition.txt"
printf '%s\n' /build/ /server '/examples/*_server' /results.json /results.xml /handin.tar.gz >"$lab/.gitignore"
echo '* text=auto eol=lf' >"$lab/.gitattributes"
# shellcheck source=/dev/null
(cd "$lab" && . tests/lab/common.sh && plan_checkpoints)

if [ "$SOLVED" != 0 ]; then
    tests/kit/sources.sh "$step" "$SOLVED" "$tools/handout" /dev/null
    cp "$tools"/handout/* "$lab"
fi
[ -z "$FROM" ] || (course=$PWD && cd "$lab" && tests/lab/import.sh "$course/$before")

mkdir -p "$target"
cp -R "$lab/." "$target"
echo "Lab $number is in $target. Begin with its README.md."
