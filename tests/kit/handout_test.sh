#!/bin/sh
# Usage: handout_test.sh STEP_DIRECTORY LAB
# Checks a new lab: it builds without a warning, has hints and no dead link, and gives no answer away.
set -eu
. tests/kit/expect.sh
step=$1 lab=$2
checkpoints=$lab/tests/lab/checkpoints.tsv

# none WHAT COMMAND...: the command prints nothing.
none() {
    what=$1
    shift
    found=$("$@" 2>&1) || true
    expect "$what, but: $found" test -z "$found"
}

# The lines that the step has and the lab's sources have nowhere. This asks nothing of blank.awk.
cat "$lab"/*.[ch] >"$scratch/supplied"
cat "$step"/*.c | sed 's/^ *//' | awk 'NR == FNR { supplied = supplied $0 "\n"; next }
    length($0) >= 20 && !index(supplied, $0)' "$scratch/supplied" - | sort -u >"$scratch/answers"
expect "the lab leaves something to write" test -s "$scratch/answers"
none "no page or hint has a line of an answer" \
    grep -rF -f "$scratch/answers" "$lab/docs" "$lab/README.md" "$lab/tests/lab"
# A test or a tool may share a plain line with an answer, but not three in a row.
# shellcheck disable=SC2016 # that is awk
none "no test or tool has a piece of an answer" find "$lab/tests" -type f -exec awk '
    NR == FNR { answer[$0] = 1; next }
    { sub(/^[-+ ]*/, "") }
    (run = $0 in answer ? run + 1 : 0) == 3 { print FILENAME ":" FNR }' "$scratch/answers" {} +

book=$PWD/tests/tools/book
(cd "$lab" && none "no link is dead" awk -f "$book/site/html.awk" -f "$book/links.awk" README.md docs/*.md)

none "a checkpoint has four functions at most" grep -E '(:[^:]*){5}' "$checkpoints"
cut -f 3 "$checkpoints" | tr ' ' '\n' | while IFS=: read -r file name; do
    make -s -C "$lab" hint FUNCTION="$name" >"$scratch/hint"
    awk -v show="$file:$name" -f tests/kit/lab/items.awk -f tests/kit/lab/functions.awk "$lab"/*.[ch] >"$scratch/task"
    expect "$name has a contract, in the source or in the hints" grep -qF '/*' "$scratch/task"
    expect "$name has two or three hints" grep -q "^$name, hint 1 of [23]:" "$scratch/hint"
done

for compiler in gcc clang; do
    make -s -C "$lab" CC=$compiler CFLAGS="-Werror $(cat .ci/warnings)"
done
