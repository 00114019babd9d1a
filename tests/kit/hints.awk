# Usage: awk -v blank=0|1 -v names='FILE:NAME ...' -v step=DIRECTORY -f lab/items.awk -f hints.awk HINTS
# Prints the hints as a lab gets them: see lab/hint.sh for the kinds of line. The last hint of each
# named function also lists what our body calls and which fields it sets. suspect.awk reads that too.
function uses(id,    code, found, seen, line, list) {
    code = substr(bare[id], index(bare[id], "{"))
    gsub(/(log_[a-z]+|assert)\([^;]*;/, "", code)
    line = "  Ours uses"
    while (match(code, /[A-Za-z0-9_]+\(|[]a-z_](->|\.)[a-z_]+(\[[^]]*\])?( [-+|]?= |\+\+|--)/)) {
        found = substr(code, RSTART, RLENGTH)
        code = substr(code, RSTART + RLENGTH)
        if (!sub(/\($/, "()", found) && match(found, /[>.][a-z_]+/))
            found = "." substr(found, RSTART + 1, RLENGTH - 1)
        if (seen[found]++)
            continue
        if (length(line found) > 120) {
            list = list line "\n"
            line = " "
        }
        line = line " " found ","
    }
    return sub(/,$/, ".", line) ? list line "\n" : ""
}

BEGIN {
    for (i = split(names, list); i > 0; i--) {
        split(list[i], part, ":")
        if (!((path = step "/" part[1]) in size))
            read_items(path)
        ending[part[2]] = uses(keyed[path, "function " part[2]])
    }
}

/^[a-z]/ {
    printf "%s", ending[current]
    current = $1
}

/^[^ ]/ { hidden = /^=/ || (blank && /^\+/) }

!hidden {
    sub(/^\+/, "-")
    print
}

END { printf "%s", ending[current] }
