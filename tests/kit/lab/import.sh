#!/bin/sh
# Usage: FROM=EARLIER_LAB [OURS='MODULE...'] import.sh [EARLIER_STEP], at the top of a new lab.
# Merges the learner's work from the lab before into this one; merge.awk has the rules. It only reads
# FROM. For the modules in OURS, our code takes the place of theirs.
set -eu
# shellcheck source=tests/kit/lab/common.sh
. tests/lab/common.sh
tools=$PWD/tests/lab before=${1:-}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir "$work/base" "$work/yours" "$work/next" "$work/merged"

# compiles DIRECTORY [FLAGS]: the errors go to $work/errors.
compiles() (
    cd "$1"
    # shellcheck disable=SC2086 # these are lists of words
    ${CC:-cc} -std=c11 -D_GNU_SOURCE -fsyntax-only -Werror=implicit-function-declaration ${2:-} ./*.c 2>"$work/errors"
)

read_earlier_lab() {
    from=$(absolute "$FROM")
    [ -f "$from/main.c" ] || die "FROM=$from is not a lab: it has no main.c"
    [ -d "$from/$handout" ] || die "FROM=$from has no $handout, which tells your code from ours.
A lab of release 0.2 or earlier never had one. Begin this lab without FROM, and copy in what you want to keep."
    [ -f "$from/edition.txt" ] || die "FROM=$from has lost its edition.txt"
    earlier=$(stamp "$from")
    [ "${earlier%% *}" = "0$((${number#0} - 1))" ] || die "FROM=$from is lab ${earlier%% *}, and not the one before lab $number"
    [ "${earlier#* }" = "$kind" ] || die "FROM=$from is a ${earlier#* } lab, and this one is $kind: both must be of one kind"
    compiles "$from" || die "FROM=$from does not compile. Mend that first:
$(grep -m 3 error "$work/errors")"
    cp "$from/$handout"/*.[ch] "$work/base"
    cp -L "$from"/*.[ch] "$work/yours"
    chmod u+w "$work"/*/*
}

# A module is NAME.h, NAME.c, and each NAME_*.c that has no header. In a guided lab it goes back to
# what was handed out. In a blank one, it becomes ours of the step before, as if they had written that.
take_ours() {
    [ -f "$work/base/$1.h" ] ||
        die "OURS=$1 is no module of the earlier lab. It has: $(basename -s .h "$work"/base/*.h | grep -vx unwritten | paste -s -d ' ')"
    [ "$blank" = 0 ] || [ -n "$before" ] ||
        die "A blank lab holds none of our code. In the course, run: make lab STEP=$number DIR=... FROM=... OURS=$1"
    [ "$blank" = 1 ] && ours=$before || ours=$work/base
    for path in "$work/yours/$1"_*.c; do
        [ -f "${path%c}h" ] || rm -f "$path"
    done
    for path in "$ours/$1".[ch] "$ours/$1"_*.c; do
        [ ! -f "$path" ] || { [ "${path%.?}" != "$ours/$1" ] && [ -f "${path%c}h" ]; } || cp "$path" "$work/yours"
    done
}

[ "$number" != 01 ] || die 'Lab 1 is the first, so there is nothing to import.'
[ -n "${FROM:-}" ] || die 'Name your last lab, as in: make import FROM=~/lab5'
for file in "$handout"/*.[ch]; do
    tr -d '\r' <"${file##*/}" | cmp -s - "$file" ||
        die "This lab's ${file##*/} has changed, and importing never overwrites work. Import into a new copy of the lab."
done
cp "$handout"/*.[ch] "$work/next"
cp "$tools/changed.txt" "$work/changed"
read_earlier_lab
for module in $(echo "${OURS:-}" | tr , ' '); do
    take_ours "${module%.[ch]}"
done

(cd "$work" && awk -v lab="${number#0}" -v blank="$blank" \
    -f "$tools/items.awk" -f "$tools/merge.awk" base/* yours/* next/*)
for file in "$work"/merged/*; do
    [ -f "$handout/${file##*/}" ] || [ ! -e "${file##*/}" ] ||
        die "Both labs have a ${file##*/} of yours, and importing never overwrites work"
done

# The learner's other files and folders come too, and may be needed to compile.
find "$from/" -mindepth 1 -maxdepth 1 ! -name '*.[ch]' ! -name build ! -name server \
    ! -name 'results.*' ! -name handin.tar.gz ! -samefile . \( ! -name .git -o -type d \) \
    -exec sh -c 'for path; do [ -e "${path##*/}" ] || cp -R "$path" .; done' sh {} +
export CPATH="$PWD${CPATH:+:$CPATH}"
rounds=0
until compiles "$work/merged" '-Werror=return-type -Werror=int-conversion -Werror=incompatible-pointer-types'; do
    if [ $((rounds += 1)) -gt 20 ] ||
        ! (cd "$work" && awk -v lab="${number#0}" -f "$tools/items.awk" -f "$tools/aside.awk" errors); then
        echo 'Your work and the new code clash in a way that you must settle. "make" shows where.' >&2
        break
    fi
done
cp "$work"/merged/* .
plan_checkpoints
(cd "$work" && diff -u -x '*.c' base next | grep -v '^Only in \|^diff ' | cut -f 1) >"$tools/headers.diff" || true
echo "Your work from $from is in this lab. tests/lab/headers.diff shows what is new in the headers that you had."
