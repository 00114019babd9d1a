#!/bin/sh
# Usage: [FUNCTION=name] hint.sh
# Shows one more hint for the function: by default the one that `make next` last pointed to.
#
# In hints.txt a function's name, or a source file's, stands in the first column, and each of its
# hints begins with "- ". The files come last, with hints on design: a function gets its file's
# in a blank lab, or if it has none. The course's copy has two more kinds of line. "+ " begins a hint
# about our private parts, which a blank lab lacks, and "= " a line of the contract for a stub.
set -eu
# shellcheck source=tests/kit/lab/common.sh
. tests/lab/common.sh
mkdir -p $state

if [ -n "${FUNCTION:-}" ]; then
    place=$({ to_do | cut -d : -f 2- && list_functions ./*.[ch] | awk -F '\t' '{ print $2 ":" $1 }'; } |
        awk -F : '$2 == ENVIRON["FUNCTION"]' | head -n 1)
    [ -n "$place" ] || die "This lab has no function \"$FUNCTION\"."
else
    place=$({ cat $state/at_hand 2>/dev/null || to_do | cut -d : -f 2-; } | head -n 1)
fi
if [ -z "$place" ]; then
    echo 'No one function is at hand. Run "make next", or name one: make hint FUNCTION=name'
    exit
fi

name=$(echo "$place" | cut -d : -f 2)
file=$(echo "$place" | sed 's/\.[ch]:.*/.c/')
echo "$name" >>$state/hints
awk -v name="$name" -v file="$file" -v blank="$blank" -v wanted="$(grep -cxF -- "$name" $state/hints)" '
    /^[a-z]/ { here = $1 == name || ($1 == file && (blank || !count)) }
    here && sub(/^- /, count + 1 ". ") { count++ }
    here && /^[ 0-9]/ && count <= wanted { sub(/^ +/, "   "); text = text $0 "\n" }
    END {
        if (!count)
            print "There is no hint for " name ". Its comment, and its header, say what it must do."
        else if (wanted < count)
            printf "%s, hint %d of %d:\n\n%s\nFor the next, run \"make hint\" again.\n", name, wanted, count, text
        else
            printf "%s, all %d hints:\n\n%s\nIf you are still stuck, see docs/debugging.md.\n", name, count, text
    }' tests/lab/hints.txt
