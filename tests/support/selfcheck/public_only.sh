#!/bin/sh
# The tests use only the public part of the headers: all of them must compile and link on a blank
# lab's sources, which have no private field, declaration or function.
set -eu
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
for step in step0[1-7]_*; do
    BLANK=1 tests/kit/sources.sh "$step" 0 "$scratch/$step" /dev/null
    [ ! -d "$step/examples" ] || cp -r "$step/examples" "$scratch/$step"
    DIR=$scratch/$step FILTER=no_test CFLAGS='-O0 -w' RESULTS=$scratch/results tests/run.sh "$step" >"$scratch/log" 2>&1 || true
    if [ -s "$scratch/results" ] || ! grep -q '^No test ran' "$scratch/log"; then
        cat "$scratch/log"
        exit 1
    fi
    echo "ok: $step's tests need nothing private"
done
