# shellcheck shell=sh disable=SC2154 # common.sh and one.sh set the variables
# Work of an earlier edition is graded by that release's own kit. Sourced by one.sh.

# shared_lines STEP_DIRECTORY: how many of the work's lines it has, white space apart.
shared_lines() {
    cat "$1"/*.[ch] | tr -d ' \t\r' >"$work/lines"
    cat "$work/source"/*.[ch] | tr -d ' \t\r' | sort -u | grep -acxFf "$work/lines" || true
}

# Sets $edition, and $home to a directory with its steps and tests. A lab names its edition. The
# first edition's did not, and nor does a copy of a step, so those go by their lines. A line or two
# may match by chance.
choose_edition() {
    stamp=$(cat "$work/source/edition.txt" "$work/source/unwritten.h" 2>/dev/null | grep -a -m 1 'oneloop .*edition [0-9]' || true)
    lab=$(echo "$stamp" | sed -n 's/.* lab 0\([1-7]\) .*/\1/p')
    [ "${lab:-$number}" = "$number" ] || refuse "Its edition.txt says that this is lab $lab, not lab $number."
    edition=${EDITION:-$(echo "$stamp" | sed 's/.*edition \([0-9]*\).*/\1/')}
    if [ -z "$edition" ] && [ -d "$step" ] && [ ! -d "$project" ]; then
        most=$(shared_lines "$step")
        for earlier in $(seq $((CURRENT_EDITION - 1)) -1 1); do
            tests/kit/release.sh "$earlier" "$work/$earlier" || refuse "If the work is of this edition, add EDITION=$CURRENT_EDITION."
            lines=$(shared_lines "$work/$earlier/$step")
            [ "$lines" -le $((most + 2)) ] || edition=$earlier most=$lines
        done
    fi
    edition=${edition:-$CURRENT_EDITION} home=$PWD
    [ "$edition" != "$CURRENT_EDITION" ] || return 0
    [ -d "$step" ] || refuse "This lab has no tests for edition $edition."
    home=$work/$edition
    tests/kit/release.sh "$edition" "$home"
}

# An earlier kit runs the work in its own top directory, so each submission gets a new copy of it.
# Leaves the results in $work.
run_earlier_kit() {
    kit=$home
    if [ -n "$EXERCISE$TEST_HIDDEN" ]; then # the first kit has neither, and the second grades its work
        kit=$work/2
        tests/kit/release.sh 2 "$kit"
        sed -i 's|"\\n" unescape(message)$|"\\n" (field[7] ~ /hidden$/ ? "" : unescape(message))|' "$kit/tests/kit/grader/score.awk"
    fi
    # A rubric without ceilings is one that the instructor has kept from an earlier release.
    grep -q ceiling "$place/rubric.txt" || as_typed tests/kit/rubric.txt | grep '[^[:space:]]' >"$kit/tests/kit/rubric.txt"
    # shellcheck disable=SC2016 # for that script to expand
    echo 'ASAN_OPTIONS=$ASAN_OPTIONS:hard_rss_limit_mb=2048 TSAN_OPTIONS=$TSAN_OPTIONS:hard_rss_limit_mb=2048' >>"$kit/tests/support/settings.sh"
    mkdir -p "$kit/build/test" "$place/objects"
    ln -s "$place/objects" "$kit/build/test/objects"
    # shellcheck disable=SC2046 # an exercise takes no argument
    (cd "$kit" && DIR=$work/source CLASS='' HIDDEN=$TEST_HIDDEN EDITION=$edition \
        tests/kit/grade.sh $([ -n "$EXERCISE" ] || echo "$step") 9>&-) >"$work/table"

    remarks=$({ cat "$work/remarks" && echo "Edition $edition's own kit and rule gave this score."; } | printable | tr -d '\\"' | paste -s -d ' ')
    sed '1d; $d' "$work/table" && printf '%s\n' "$remarks"
    mv "$work/source"/results.* "$work"
    first_fields='"extra_data": {"edition": 1, "ceiling": 100}, "output_format": "text", "output": "",'
    sed -i "1s/\"tests\"/$first_fields &/; 0,/\"output\": \"/s//&$(printf %s "$remarks" | sed 's|[/&]|\\&|g') /" "$work/results.json"
    printf ',edition,remarks\n,%s,"%s"\n' "$edition" "$remarks" | paste -d '' "$kit/build/grade/$step/work/row.csv" - >"$work/row.csv"
}
