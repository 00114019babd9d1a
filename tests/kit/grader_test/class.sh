#!/bin/sh
# Classes as they are exported, and grades.csv over several runs. A stub stands for the suite.
set -eu
. tests/kit/grader_test/common.sh
# shellcheck disable=SC2016 # the stub expands them
use_copy 'grep -q WRONG "$DIR/main.c" && result=fail || result=pass
printf -- "-\techo/%s\tdefault\t1\t%s\t0\t-\t\n" a pass b "$result" >"$RESULTS" && echo "total: "'
class=$scratch/class
submit right && submit wrong && echo '// WRONG' >>"$scratch/wrong/main.c"
(
    mkdir "$class" && cd "$class"
    for file in address.c socket.c unwritten.h; do cp ../right/$file smithjo_1002_50010_$file; done
    cp ../wrong/main.c smithjo_1002_50011_main.c && cp ../right/main.c smithjo_1002_100000_main-1.c
    tar -czf leeal_1003_9_first.tar.gz -C ../right . && tar -czf leeal_LATE_1003_10_handin.tar-2.gz -C ../wrong .
    touch kimsu_1004_7_report.pdf 'Zoë Ng_77_assignsubmission_onlinetext_onlinetext.html' Thumbs.db
    for name in 'Zoë Ng_77_assignsubmission_file_' submission_5 '=1+1' mar1; do cp -R ../right "$name"; done
    cp -R ../wrong submission_4
    printf '%s\n' submission_5: '  :submitters:' "  - :name: 'O''Hara, \"Jo\"'" "    :sid: '007'" '  - :name: Bo' '    :email: bo@x' \
        '  :history:' '  - :submitters:' '    - :name: Nobody' submission_4: '  :submitters:' '  - :name: Bo' '    :email: bo@x' >submission_metadata.yml
)

grade() {
    make -s grade STEP=1 CLASS="$class" >"$scratch/log" 2>&1
}

# has_rows PATTERNS...: grades.csv has a heading, and just those rows.
has_rows() {
    for row; do grep -q "^$row\$" "$class/grades.csv" || { cat "$class/grades.csv" && echo "lacks $row" && return 1; } >&2; done
    test "$(grep -c , "$class/grades.csv")" -eq $(($# + 1))
}

expect "an upload without code fails the run" refused 'It holds report.pdf' grade
set -- "'=1+1,100.00,.*" "'mar1,100.00,.*" 'Bo,100.00,.*latest attempt.*,bo@x,100.00' "\"O'Hara, \"\"Jo\"\"\",100.00,.*,'007,100.00"
expect "each student has one row" has_rows "$@" 'smithjo,100.00,.*latest attempt.*,1002,100.00' 'Zoë Ng,100.00,.*,77,100.00' \
    'leeal,50.00,.*latest attempt.*late\..*,1003,50.00' 'kimsu,,,not graded,.*,1004,'
expect "Excel is told that it is UTF-8" grep -q "^$(printf '\357\273\277')name,score,max_score,note,echo," "$class/grades.csv"
expect "the run ends with the tests that failed most" grep -qx ' *1 echo/b' "$scratch/log"

# A spreadsheet saves it with two scores, a name and a new column; a late submission comes, and an early one changes.
sed -i -E 's/^kimsu,/Su Kim,0/; s/^leeal,50.00(.*)/leeal,62.5\1,"appeal\ngranted"/; 1s/$/,why/; 1s/,score/,Score/; s/\.00//g
    s/,( ["A-Za-z])/@@\1/g; s/,/;/g; s/@@/,/g; s/62.5/62,5/; s/$/\r/' "$class/grades.csv"
cp -R "$scratch/right" "$class/late" && cp "$scratch/wrong/main.c" "$class"/Zo*_file_
for kept in 6 8; do
    expect "a second run succeeds" grade
    expect "finished marks are kept" test "$(grep -c 'as before' "$scratch/log")" = $kept
    expect "so are the edits" has_rows "$1," "$2," "$3," "$4," 'smithjo,100.00,.*' 'Zoë Ng,50.00,.*' 'late,100.00,.*' \
        'leeal,62.5,.*,50.00,"appeal' 'Su Kim,0,.*'
done
printf 'Zo\353,1\n' >>"$class/grades.csv"
expect "a table that cannot be read is not replaced" refused 'not UTF-8' grade
printf 'name,score,max_score,note,echo\n"late",95,100,,90.00\n"gone",1.00,100,,1.00\n' >"$class/grades.csv" && rm -r "$class/.grading"
expect "an earlier release's table opens" refused 'Kept the score 95' grade
expect "with all its rows" grep -q '^gone,1.00,' "$class/grades.csv"
echo 'a class has a row for each student, and keeps its edits'
