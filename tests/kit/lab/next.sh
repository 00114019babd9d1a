#!/bin/sh
# Usage: next.sh STEP_DIRECTORY
# Shows the progress through the checkpoints, and then one thing: the most basic test that fails, or
# else the next function to write.
set -eu
# shellcheck source=tests/kit/lab/common.sh
. tests/lab/common.sh
step=$1
last=$(wc -l <"$checkpoints")
mkdir -p $state
list_functions ./*.[ch] >$state/functions
todo=$(to_do)
at_hand=$(echo "$todo" | head -n 1)
now=${at_hand%%:*}
: "${now:=$((last + 1))}"

# Whether this machine can build and run a program under that sanitizer. A yes is remembered.
# shellcheck disable=SC2086 # CC is a list of words
has_sanitizer() {
    probe="$state/$1-$(echo "${CC:-cc}" | cksum | cut -d ' ' -f 1)"
    [ ! -f "$probe.works" ] || return 0
    echo 'int main(void) { return 0; }' | ${CC:-cc} -fsanitize="$1" -x c - -o "$probe" 2>/dev/null &&
        { setarch -R "$probe" || timeout 5 "$probe"; } 2>/dev/null && touch "$probe.works"
}

# passes SANITIZER FILTER: runs those tests. If one fails, and not because it reached a function that
# is still to do, $state/report explains it.
# shellcheck disable=SC2086
passes() {
    sanitizer=$1
    rm -rf $state/raw.tsv $state/coverage
    mkdir $state/coverage
    : >$state/blocks
    record='' recorder=''
    if [ "$1" != thread ]; then
        [ -f $state/coverage.o ] || ${CC:-cc} -O2 -D_GNU_SOURCE -c tests/lab/coverage.c -o $state/coverage.o
        record='-O0 -fsanitize-coverage=trace-pc' recorder="-no-pie $state/coverage.o"
    fi
    DIR=. SAN=$1 FILTER=$2 MODE='' EXTRA='' RESULTS=$state/raw.tsv TEST_ONE_HANG=1 TEST_MODULE_FLAGS=$record \
        LDFLAGS="${LDFLAGS:-} $recorder" LAB_COVERAGE=$PWD/$state/coverage tests/run.sh "$step" >$state/log 2>&1 || true
    grep -q '^total: ' $state/log || die "$(cat $state/log)"
    program=$(awk -F '\t' '$5 == "fail" && $7 != "-" { print $7; exit }' $state/raw.tsv)
    [ -z "$program" ] || tests/lab/blocks.sh $state/coverage "${program%/*}" >$state/blocks
    awk -f tests/lab/waits.awk $checkpoints $state/functions $state/blocks $state/raw.tsv |
        tee -a $state/all.tsv >$state/results.tsv
    awk -F '\t' '$5 != "wait"' $state/results.tsv | awk -v only_first=1 -f tests/support/report.awk >$state/report
    [ ! -s $state/report ]
}

is_begun() {
    [ "$(echo "$todo" | grep -c "^$now:")" -lt "$(sed -n "${now}p" "$checkpoints" | cut -f 3 | wc -w)" ] &&
        ! echo "$todo" | grep -q "^$now:.*:revise"
}

# The tests of each checkpoint that is finished, and of the one at hand once it is begun. They are
# quick, so a hang need not wait long. The scheduler that chooses the order of threads takes the
# place of a sanitizer, so its tests run apart.
checkpoints_pass() {
    filters=$(head -n "$upto" "$checkpoints" | cut -f 2 | tr , '\n' | sort -u)
    plain=$(echo "$filters" | grep -v '^interleave' | paste -s -d ,)
    scheduled=$(echo "$filters" | grep '^interleave' | paste -s -d ,)
    (
        [ -n "${TEST_PATIENCE:-}" ] || export TEST_PATIENCE=2 TEST_HURRY=1
        [ -z "$plain" ] || passes "$(! has_sanitizer address,undefined || echo address)" "$plain" || exit
        [ -z "$scheduled" ] || passes '' "$scheduled"
    ) || { [ $? -eq 1 ] || exit 2; return 1; }
}

# The whole suite takes long, so the test that failed last time goes first.
suite_passes() {
    if [ -s $state/failed ]; then
        read -r test sanitizer <$state/failed
        passes "$sanitizer" "${test%%/*}/*" || return
    fi
    echo 'The checkpoints pass. Now all the tests, plainly and under the sanitizers: this takes longer.'
    passes '' '' || return
    for sanitizer in address thread; do
        if [ $sanitizer = thread ] && [ "$number" -lt 5 ]; then
            continue
        elif has_sanitizer $sanitizer; then
            passes $sanitizer '' || return
        else
            echo "This machine cannot run the tests under SAN=$sanitizer, which a grade does."
        fi
    done
}

# The checkpoints whose FILTER has a test that waits or fails, by number.
open_checkpoints() {
    awk -F '\t' '
        NR == FNR { gsub(/\*/, ".*", $2); gsub(/,/, "|", $2); filter[$1] = "^(" $2 ")$"; next }
        $5 ~ /wait|fail/ { for (i in filter) if ($2 ~ filter[i]) print i }' "$checkpoints" $state/all.tsv | sort -nu
}

# progress CHECKPOINT: it is at hand. One before it is not done while a test of its own waits or fails.
progress() {
    echo "Lab $number: $(($1 - 1)) of $last checkpoints"
    awk -F '\t' -v now="$1" -v open=" $(open_checkpoints | tr '\n' ' ')" '{
        gsub(/[^ ]*:/, "", $3)
        mark = $1 == now ? "now" : $1 > now ? "" : index(open, " " $1 " ") ? "so far" : "done"
        printf "  %-6s %d. %s%s%s\n", mark, $1, $4, $5 ? " (optional)" : "", $1 == now && $3 != "" ? ": " $3 : ""
    }' "$checkpoints" | fold -s -w 110 | sed 's/^[^ ]/            &/'
}

# Cuts the middle out of what has no room: with the lines around it, all fits in 40.
fit() {
    awk -v room=$((last < 12 ? 33 - last : 21)) '{ lines[NR] = $0 } END {
        for (i = 1; i <= NR; i++)
            if (NR <= room || i < room - 8 || i > NR - 8)
                print lines[i]
            else if (i == room - 8)
                print "    [...]"
    }'
}

say_how_to_go_on() {
    if [ "$number" -eq 7 ]; then
        echo 'The library is yours. To run the examples and the final project on it, see docs/labs.md.'
        return
    fi
    following=$((${number#0} + 1))
    quoted=$(printf %s "$PWD" | sed "/[^A-Za-z0-9_./-]/ { s/'/'\\\\''/g; s/.*/'&'/; }")
    echo "To go on with your own code, run this in the course: make lab STEP=0$following DIR=~/lab$following FROM=$quoted"
    echo "Or in a lab $following that was handed out to you: make import FROM=$quoted"
}

show_function() {
    progress "$now"
    echo "${at_hand#*:}" >$state/at_hand
    echo
    awk -v show="$(echo "$at_hand" | cut -d : -f 2,3)" -f tests/lab/items.awk -f tests/lab/functions.awk ./*.[ch] | fit
    printf '\nThen run "make next" again. Stuck? "make hint" helps, a little each time.\n'
    if sed -n "${now}p" "$checkpoints" | grep -q '	optional$'; then
        echo 'Only side roads are left. No later lab needs them, but "make grade" counts their tests.'
        say_how_to_go_on
    fi
}

# shellcheck disable=SC2086
show_failure() {
    if grep -q '^FAIL [^ ]* build/compiles' $state/report; then
        printf 'Lab %s does not build. Begin with the first error:\n\n' "$number"
        tail -n +3 $state/report
        return
    fi
    [ -f $state/passed ] || touch -d @0 $state/passed
    touch $state/last
    find . -maxdepth 1 -name '*.c' -newer $state/passed -exec ${CC:-cc} -std=c11 -D_GNU_SOURCE -O1 -Wall -Wextra \
        -Wno-unused-function -S -o /dev/null {} \; 2>&1 | sed -n '/ warning: /s|^\./||p' >$state/warnings
    list_functions $handout/*.[ch] | awk -f tests/lab/suspect.awk $state/functions - $state/passed $state/last \
        tests/lab/hints.txt $state/blocks $state/results.tsv $state/report $state/warnings |
        awk 'NR == 1 { top = $1 } NR <= 3 && $1 >= top / 4 { print $2 }' >$state/suspects
    head -n 1 $state/suspects >$state/at_hand
    progress $((upto < 1 ? 1 : upto))
    {
        sed '$d' $state/report
        awk -F : '{ print (NR == 1 ? "    look at:  " : "    or else:  ") $2 ", at " $1 ":" $3 }' $state/suspects
        sed 's/^/    compiler: /; 2q' $state/warnings
        tail -n 1 $state/report
    } | fit
    printf '\nMend that, and run "make next" again. Stuck? "make hint" helps, a little each time.\n'
}

upto=$((now - 1))
! is_begun || upto=$now
rm -f $state/at_hand
: >$state/all.tsv
if ! checkpoints_pass; then
    show_failure
    exit
fi
cp $state/functions $state/last
is_begun || cp $state/functions $state/passed # or else its tests may only have waited
if [ -n "$todo" ]; then
    show_function
elif suite_passes; then
    rm -f $state/failed
    progress $((last + 1))
    printf '\nAll the tests pass. "make grade" gives your points, and "make handin" packs your work.\n'
    say_how_to_go_on
else
    sed -n "/ build\//d; s/^FAIL [^ ]* \([^ ]*\) .*/\1 $sanitizer/p" $state/report >$state/failed
    show_failure
fi
