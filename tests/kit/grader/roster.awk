# Usage: awk -f roster.awk ENTRIES [submission_metadata.yml]
# Says whose each entry of a class's folder is. A line of ENTRIES is d or f, a space, and its name.
# Prints, with \037 between them: student, order, name, id, entry, its path in the student's work, and
# a remark. Of one student's entries, that with the highest order is the main one.
function emit(path) {
    printf "%s\037%020.0f\037%s\037%s\037%s\037%s\037%s\n", id == "" ? name : id, order, name, id, entry, path, remark
}

# NAME_[LATE_]USER_UPLOAD_FILE, where the name may be "anon", or NAME_[LATE_]USER_text.html.
function is_canvas(    part, count) {
    if (!match(entry, /^(LATE_)?anon_[A-Za-z0-9]+_[0-9]+_|^[^ ._]+(_[^ ._0-9]+)*_[0-9]+_([0-9]+_|(text|link)\.)/))
        return 0
    file = substr(entry, RLENGTH + 1)
    count = split(name = substr(entry, 1, RLENGTH - 1), part, "_")
    order = part[count] + 0
    id = part[count - 1]
    name = substr(name, 1, length(name) - length(id part[count]) - 2)
    remark = sub(/_(LATE|late)$|^LATE_/, "", name) ? "Canvas marks it as late. " : ""
    return 1
}

FILENAME == ARGV[1] {
    is_folder[entry = substr($0, 3)] = $1 == "d"
    if (!is_canvas())
        next
    canvas_students += !uploads[id]++
    canvas_archives += file ~ /\.(zip|tar|t?gz)$/
    if (file ~ /\.[chCH]$/ && order > last_source[id])
        last_source[id] = order
    next
}

# Gradescope: a submission has one or more submitters. Its history is nested deeper.
{ sub(/\r$/, "") }
/^submission_[0-9]+:/ { entry = substr($1, 1, length($1) - 1) }
/^  :/ { in_submitters = $1 == ":submitters:" }
in_submitters && match($0, /^  [- ] :[a-z]+: */) {
    submission[people += $1 == "-"] = entry
    value = substr($0, RLENGTH + 1)
    gsub(/^['"]|['"]$/, "", value)
    gsub(/''/, "'", value)
    person[people, $1 == "-" ? $2 : $1] = value
}

END {
    for (i = 1; i <= people; i++) {
        delete is_folder[entry = submission[i]]
        name = person[i, ":name:"]
        id = person[i, ":sid:"] == "" ? person[i, ":email:"] : person[i, ":sid:"]
        order = substr(entry, length("submission_") + 1)
        remark = ""
        emit("attempt " order)
    }
    for (entry in is_folder) {
        if (match(entry, /_[0-9]+_assignsubmission_[a-z]+_?/)) { # Moodle: NAME_ID_assignsubmission_file_[FILE]
            name = substr(entry, 1, RSTART - 1)
            id = substr(entry, RSTART + 1, index(substr(entry, RSTART), "_assign") - 2)
            order = entry ~ /_assignsubmission_file/
            remark = ""
            emit(is_folder[entry] ? entry : substr(entry, RSTART + RLENGTH))
        } else if ((canvas_students > 1 || canvas_archives < 2) && is_canvas()) { # not lab_1_2024001_lee.zip and the like
            if (match(file, /-[0-9]+\.[chCH]$|-[0-9]+(\.tar)?\.(zip|gz)$/)) # Canvas numbers a name that it has had
                remark = remark "The latest attempt counts."
            if (file ~ /-[0-9]+\.[chCH]$/)
                file = substr(file, 1, RSTART - 1) substr(file, length(file) - 1)
            emit("attempt " sprintf("%.0f", file ~ /\.[chCH]$|^edition/ ? last_source[id] : order) "/" file)
        } else {
            name = entry
            id = remark = ""
            order = is_folder[entry] ? 2 : tolower(entry) ~ /\.(zip|tar|t?gz|xz|bz2)$/
            if (!is_folder[entry])
                sub(/(\.tar)?\.[^.]*$/, "", name)
            emit(entry)
        }
    }
}
