#!/bin/sh
# Usage: class.sh FOLDER
# Grades each student, and brings grades.csv up to date. FOLDER/.grading keeps each mark, with a
# digest of the work and of what it was graded by, and the rows as the grader last gave them.
set -eu
export LC_ALL=C
. tests/kit/grader/common.sh
folder=$1 saved=$1/.grading between=$(printf '\037')

# Prints text as a CSV field. A spreadsheet would take some for a formula, a date or a truth value,
# or would change a number; an apostrophe in front keeps those as they are.
as_text() {
    month='(jan|feb|ma[ry]|apr|ju[nl]|aug|sept?|oct|nov|dec)(r?uary|ch|il|e|y|ust|ober|ember)?'
    printf '%s\n' "$1" | printable |
        LC_ALL=C.UTF-8 sed -E "/^[1-9][0-9]{0,10}$/! s/^([^[:alpha:]]|(true|false)$|${month}[^a-z]*[0-9])/'&/I; s/\"/\"\"/g; s/.*/\"&\"/"
}

# digest TEXT [FOLDER...]
digest() {
    { printf '%s\n' "$1" && shift && for path; do
        env -C "$path" find . \( -name .git -o -name build \) -prune -o -type f ! -name 'results.*' -exec sha1sum {} + 2>&1
    done; } | sort | sha1sum | cut -d ' ' -f 1
}

# Puts the entries of $student together as one submission, and sets $submission, $main, $name, $id and $remarks.
gather() {
    student=$student awk -F "$between" '$1 "" == ENVIRON["student"]' "$place/roster" >"$place/entries"
    rm -rf "$place/gathered"
    submission=$place/gathered remarks=''
    while IFS=$between read -r _ _ their_name their_id entry path remark; do
        name=$their_name id=$their_id main=$folder/$entry
        [ "${#remark}" -le "${#remarks}" ] || remarks=$remark
        if [ -d "$main" ] && [ "$(wc -l <"$place/entries")" -eq 1 ]; then
            submission=$main
        else
            mkdir -p "$(dirname "$submission/$path")"
            cp -RHT --no-preserve=mode "$main" "$submission/$path" || return
        fi
    done <"$place/entries"
}

# Leaves a heading and a row in $place/row. The members of a group share a mark.
grade() {
    gather || return
    results=$(results_of "$main") mark=$saved/$(digest "$(cut -d "$between" -f 5 "$place/entries")").csv key=$(digest "$course" "$submission")
    if [ "$(head -n 1 "$mark" 2>/dev/null)" = "$key" ] && [ -f "$results.json" ] && [ -f "$results.xml" ]; then
        printf 'as before, '
    else
        tests/kit/grader/one.sh "$submission" "$results" >/dev/null || return
        { echo "$key" && cat "$work/row.csv"; } >"$mark"
    fi
    tail -n 2 "$mark" >"$place/row"
    sed -n 's/.* name="\([^"]*\)"><failure>.*/\1/p' "$results.xml" | sort -u >>"$place/failures"
}

# Prints the new grades.csv. Status 1 means that a student has no score.
table() (
    [ -f "$folder/grades.csv" ] && edited=$folder/grades.csv || edited=/dev/null
    iconv -f UTF-8 -t UTF-8 "$edited" >"$place/edited" 2>/dev/null || refuse "$edited is not UTF-8. Save it as \"CSV UTF-8\"."
    sed -i '1s/^\xef\xbb\xbf//; s/\r$//; s/\r/\n/g' "$place/edited"
    awk -f tests/kit/grader/table.awk "$place/rows" "$saved/rows" "$place/edited"
)

cd "$folder"
[ -z "$(find . -maxdepth 1 -name '*[[:cntrl:]]*')" ] || refuse "A name in $folder has a control character: $(ls -bd ./*[[:cntrl:]]*)"
[ ! -f "$(echo ./*/submission_metadata.yml)" ] || refuse "CLASS must name the export itself: $(dirname "$folder"/*/submission_metadata.yml)"
find -L . -mindepth 1 -maxdepth 1 -regextype egrep ! -iregex \
    '\./(\..*|~\$.*|__MACOSX|Thumbs\.db|desktop\.ini|submission_metadata\.yml|.*\.(csv|xlsx|ods|results\.(json|xml)))' \
    -printf '%y %f\n' >"$place/entries"
cd - >/dev/null
[ -f "$folder/submission_metadata.yml" ] && metadata=$folder/submission_metadata.yml || metadata=/dev/null
awk -f tests/kit/grader/roster.awk "$place/entries" "$metadata" | sort >"$place/roster"
sort -s -t "$between" -k 3,3 "$place/roster" | awk -F "$between" '!seen[$1]++ { print $1 }' >"$place/students"
[ -s "$place/students" ] || refuse "CLASS=$folder has no subfolders and no files; each student needs one"

mkdir -p "$saved"
touch "$saved/rows"
report csv | sed 's/^/name,/; 1s/$/,id,graded_score/; 2s/.*/,/' >"$place/rows"
table >/dev/null 2>"$place/cause" || [ $? -eq 1 ] || refuse "$(cat "$place/cause")"
course=$(digest "$EXERCISE $EDITION $TIME_LIMIT ${CC:-} ${CFLAGS:-} $(cat "$step"/*.[ch])" tests ${TEST_HIDDEN:+"$TEST_HIDDEN"})
count=0
: >"$place/failures"
while IFS= read -r student <&8; do
    printf '[%d/%d] ' $((count += 1)) "$(wc -l <"$place/students")"
    grade 2>"$place/cause" 8<&- || printf 'score,max_score,note,remarks\n,,not graded,%s\n' "$(as_text "$(head -n 1 "$place/cause")")" >"$place/row"
    printf ',name,id,remarks\n,%s,%s,"%s"\n' "$(as_text "$name")" "$(as_text "$id")" "$remarks" | paste -d '' "$place/row" - >>"$place/rows"
    printf '%s: %s\n' "$name" "$(awk -F , 'NR == 2 { print ($1 == "" ? "" : $1 " of " $2 " ") $3 }' "$place/row")" | cat - "$place/cause" | printable
done 8<"$place/students"

status=0
table >"$saved/grades.csv" || status=$?
[ "$status" -le 1 ] || exit 2
mv "$saved/grades.csv" "$folder"
cp "$place/rows" "$saved"
echo "The grades are in $folder/grades.csv, and the details in each student's results.json."
sort "$place/failures" | uniq -c | sort -s -k 1,1nr | sed '1i The tests that the most students failed:
    10q'
exit "$status"
