# Usage: awk -f table.awk ROWS EARLIER_ROWS GRADES_CSV
# Prints the class's table. In the first two files each row follows its own heading. A cell of
# GRADES_CSV stays if it is not what the grader gave earlier, and so do added columns and rows.
BEGIN { NEW = ARGV[1]; EARLIER = ARGV[2]; EDITED = ARGV[3] }

function reject(why) {
    print "grades.csv " why ". It is left as it is; mend it, or move it away." >"/dev/stderr"
    exit status = 2
}

function split_csv(text, cells,    count) {
    split("", cells)
    for (text = text separator; text != ""; text = substr(text, size + 1)) {
        size = match(text, "^\"([^\"]|\"\")*\"" separator) ? RLENGTH : index(text, separator)
        cells[++count] = RSTART ? substr(text, 2, size - 3) : substr(text, 1, size - 1)
        gsub(/""/, "\"", cells[count])
    }
    return count
}

# A spreadsheet saves 87.50 as 87.5 or 87,5, and may drop an apostrophe.
function plain(text) {
    gsub(/^[ ']+| +$/, "", text)
    if (text !~ /^[0-9]+[.,][0-9]+$/)
        return text
    sub(/,/, ".", text)
    return text + 0 ""
}

function read_row(    cells, count, i, name, row, key) {
    count = split_csv(record, cells)
    for (i = 1; i <= count; i++)
        if (cells[i] != "") {
            name = heading[i] != "" ? heading[i] : "column " i
            row[name] = (name == "remarks" && row[name] != "" ? row[name] " " : "") cells[i]
            if (FILENAME == EDITED && !is_column[name]++)
                columns[++column_count] = name
        }
    key = plain(row["id"]) # unless the instructor has given one to a student who had none
    if (key == "" || FILENAME == EDITED && !has[NEW, key] && has[NEW, plain(row["name"])])
        key = plain(row["name"])
    if (key == "" && (FILENAME != EDITED || record ~ /^[,;\t "]*$/))
        return
    key = key == "" ? "line " FNR : key
    if (has[FILENAME, key]++)
        reject("has two rows for " key)
    if (FILENAME != EARLIER && !is_listed[key]++)
        keys[++key_count] = key
    if (FILENAME != EDITED)
        row["graded_score"] = row["score"]
    for (name in row)
        cell[FILENAME, key, name] = row[name]
}

{ record = record $0 }
gsub(/"/, "&", record) % 2 { record = record "\n"; next }
FNR == 1 || (FILENAME != EDITED && FNR % 2) {
    separator = match(record, /[;\t]/) ? substr(record, RSTART, 1) : ","
    count = split_csv(record, heading)
    for (i = 1; i <= count; i++) {
        usual = tolower(heading[i] = plain(heading[i])) # "Max Score" is max_score
        gsub(/ /, "_", usual)
        if (FILENAME == EDITED && usual in is_column && !is_heading[FILENAME, usual])
            heading[i] = usual
        if (is_heading[FILENAME, heading[i]]++ && FILENAME == EDITED)
            heading[i] = ""
        if (FILENAME == NEW && !is_column[heading[i]]++)
            columns[++column_count] = heading[i]
    }
    if (!is_heading[FILENAME, "name"] || !is_heading[FILENAME, "score"])
        reject("must begin with a row that has the headings name and score")
    record = ""
    next
}
{ read_row(); record = "" }

function choose(key, name,    theirs) {
    theirs = cell[EDITED, key, name]
    if (!has[NEW, key])
        return theirs
    if (theirs == "" || name == "graded_score" || plain(theirs) == plain(cell[has[EARLIER, key] ? EARLIER : NEW, key, name]) ||
        !has[EARLIER, key] && cell[EDITED, key, "note"] == "not graded" && name ~ /^(note|remarks)$/)
        return cell[NEW, key, name]
    if (name == "score")
        print "Kept the score " theirs " that grades.csv had for " cell[NEW, key, "name"] "." >"/dev/stderr"
    return name ~ /score$/ ? plain(theirs) : theirs
}

function print_cell(text, i) {
    gsub(/"/, "\"\"", text)
    printf "%s%s", text ~ /[,;"\n]/ ? "\"" text "\"" : text, i < column_count ? "," : "\n"
}

END {
    if (status != 2 && record != "")
        reject("has a quotation mark that is never closed")
    if (status == 2)
        exit 2
    printf "\357\273\277" # by this mark Excel knows UTF-8
    for (i = 1; i <= column_count; i++)
        print_cell(columns[i], i)
    for (k = 1; k <= key_count; k++) {
        if (!has[NEW, keys[k]] && cell[EDITED, keys[k], "score"] cell[EDITED, keys[k], "note"] == "not graded")
            continue
        for (i = 1; i <= column_count; i++) {
            print_cell(text = choose(keys[k], columns[i]), i)
            missing += has[NEW, keys[k]] && columns[i] == "score" && text == ""
        }
    }
    if (missing)
        print "Not graded: " missing ". Mend the causes above, or enter a score in grades.csv." >"/dev/stderr"
    exit missing > 0
}
