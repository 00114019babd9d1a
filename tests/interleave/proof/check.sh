#!/bin/sh
# Usage: check.sh PATCH
# Applies a patch to a copy of its step, and runs the scenarios in its field Test. Succeeds if their
# result has the text of its field Outcome. The copy and the output stay in build/interleave/.
set -eu
patch=$1
field() {
    sed -n "s/^$1: //p" "$patch"
}
name=$(basename "$patch" .patch) step=$(field Step) outcome=$(field Outcome)
copy=build/interleave/$name
rm -rf "$copy"
mkdir -p "$copy"
(cd "$step" && find . -name '*.[ch]' -exec cp --parents -t "../$copy" {} +)
patch --silent --batch --fuzz=0 -p1 -d "$copy" <"$patch"

DIR=$copy FILTER=$(field Test) SCHEDULES=20000 tests/interleave/run.sh "$step" >"$copy.log" 2>&1 || true
result=$(grep -m 1 -E '^( *came:|SKIP|total:) ' "$copy.log") || true
case $result in
*"${outcome:=came:}"*) printf '%-26s %.100s\n' "$name" "${result#*came:     }" ;;
*) cat "$copy.log" && echo "$name should end with: $outcome" && exit 1 ;;
esac
