#!/bin/sh
# Usage: bugs.sh [NAME=SCORE...]
# Grades bugs of the gallery in full. Each must earn exactly its ceiling, on any machine.
set -eu
. tests/kit/grader_test/common.sh

[ $# -gt 0 ] || set -- stale-event=70 accept-spin=80 sigpipe=70
for pair; do
    bug=${pair%=*}
    step=$(sed -n 's/^Step: //p' "tests/bugs/$bug.patch")
    cp -R "$step" "$scratch/$bug"
    patch --silent -p1 -d "$scratch/$bug" <"tests/bugs/$bug.patch"
    make -s grade STEP="$step" DIR="$scratch/$bug" >/dev/null
    expect_json "$bug" "$bug earns ${pair#*=}" ".score == ${pair#*=}"
    echo "$bug earns ${pair#*=}"
done
