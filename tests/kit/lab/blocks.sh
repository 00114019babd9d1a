#!/bin/sh
# Usage: blocks.sh COVERAGE PROGRAMS
# Prints what coverage.c has noted in the directory COVERAGE, about the programs in the directory
# PROGRAMS. For each run of a test and each block, between tabs: SUITE.NAME.MODE, the block's file,
# its line, and when it last ran. A sanitizer's own functions, which borrow a line, are left out.
set -eu
programs=$(realpath "$2")
cd "$1"
find . -name '*.*.*' ! -name '*.blackbox' ! -name '*.interleave' | sed 's/.*\.//' | sort -u | while read -r program; do
    set -- *."$program"
    [ -f "$programs/$program" ] || continue
    od -A d -t u4 -w8 -- "$@" | awk 'NF == 3 && $2 && $3 { printf "%d %x %d\n", $1 / 65536 + 1, $2, $3 }' >noted
    cut -d ' ' -f 2 noted | sort -u | addr2line -a -f -p -s -e "$programs/$program" >places
    printf '%s\n' "$@" | awk -v OFS='\t' '
        FILENAME == "places" { gsub(/^0x0*|:$/, "", $1); sub(/:/, OFS, $4); place[$1] = $2 ~ /^_|\./ ? "" : $4; next }
        FILENAME == "noted" { if (place[$2] != "") print run[$1], place[$2], $3; next }
        { sub(/\.[^.]*$/, ""); run[FNR] = $0 }' - places noted
done
