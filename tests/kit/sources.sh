#!/bin/sh
# Usage: [BLANK=1] [SIDE=1] sources.sh STEP_DIRECTORY SOLVED DIRECTORY ANSWERS [MORE]
# Writes a lab's C files into the directory: the step's, with all after the first SOLVED checkpoints
# and MORE functions left to write; or with BLANK, only the public headers, stubs and the plumbing.
# What it takes out is added to the file ANSWERS; see blank.awk.
set -eu
step=$1 solved=$2
export OUT="$3" ANSWERS="$4" LC_ALL=C
number=$(echo "$step" | cut -c 5-6)

mkdir -p "$OUT"
names=$(tests/kit/lab/checkpoints.sh "$number" | sed -n "$((solved + 1)),\$p" | cut -f 3 | tr '\n' ' ' |
    cut -d ' ' -f "$((${5:-0} + 1))-")
awk -v names="$names" -v blank="${BLANK:-0}" -v hints="tests/kit/hints/$number.txt" \
    -f tests/kit/lab/items.awk -f tests/kit/blank.awk "$step"/*.[ch]
cp tests/kit/lab/unwritten.h "$step"/log.[ch] "$step"/options.[ch] "$step"/command_line.[ch] \
    "$step"/process.[ch] "$OUT"
