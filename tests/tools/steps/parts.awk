# Usage: awk -v step=STEP -v changed='FILE...' -v out=DIRECTORY -f items.awk -f parts.awk parts.txt SOURCE...
# Copies each source to out/text/ with the number of its part and a tab before every line, and to
# out/code/ likewise, but without comments and blank lines. Prints the step's parts, one a line:
# number, name, kind, title, files. What no part names goes into a last one, called "other".

function add_file(part, file) {
    if (!listed[part, file]++)
        files[part] = files[part] (files[part] == "" ? "" : " ") file
}

# The line without the comment at its end. mask blanks a literal too, but for its first character.
function code_of(line,    masked) {
    masked = mask(line)
    sub(/[ \t\r]+$/, "", masked)
    masked = substr(line, 1, length(masked))
    return masked ~ /["']$/ ? line : masked
}

# Fills item_at with the name for each line. Comments and blank lines go with the item below them.
function name_lines(path,    i, id, line) {
    read_items(path)
    split("", item_at)
    for (i = 1; i <= size[path]; i++) {
        id = item[path, i]
        while (kind[id] != "comment" && line < last[id])
            item_at[++line] = name[id]
    }
}

FILENAME == ARGV[1] {
    if (/^step/)
        mine = $1 == step
    else if (mine && /^[a-z]/) {
        part_name[++count] = substr($1, 1, index($1 ":", ":") - 1)
        road[count] = $2 == "(side):" ? "side" : "main"
        title[count] = substr($0, index($0, ": ") + 2)
    } else if (mine && /^ /)
        for (i = 1; i <= NF; i++) {
            if ($i !~ /^(Makefile|.*\.[ch]:?)$/)
                named[source, $i] = count
            else if (sub(/:$/, "", $i))
                add_file(count, source = $i)
            else {
                add_file(count, $i)
                rest[$i] = count
            }
        }
    next
}

FNR == 1 {
    close(text_copy)
    close(code_copy)
    text_copy = out "/text/" FILENAME
    code_copy = out "/code/" FILENAME
    source = substr(FILENAME, index(FILENAME, "/") + 1)
    name_lines(FILENAME)
    in_comment = switched_off = 0
}

{
    place = source SUBSEP item_at[FNR]
    seen[place] = 1
    part = place in named ? named[place] : source in rest ? rest[source] : count + 1
    print part "\t" $0 >text_copy
    code = code_of($0)
    if (code != "" && source != "Makefile")
        print part "\t" code >code_copy
}

END {
    for (place in named)
        if (!(place in seen)) {
            split(place, pair, SUBSEP)
            print pair[2] " in " pair[1] >(out "/unknown")
        }
    for (i = 1; i <= split(changed, list, " "); i++)
        if (!(list[i] in rest))
            add_file(count + 1, list[i])
    if ((count + 1) in files) {
        part_name[++count] = "other"
        road[count] = "side"
        title[count] = "Changes that belong to no part"
    }
    for (i = 1; i <= count; i++)
        print i "\t" part_name[i] "\t" road[i] "\t" title[i] "\t" files[i]
}
