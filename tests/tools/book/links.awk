# Reports each link or picture of a page whose file or heading does not exist.
# Links to other sites are not followed. Run it after site/html.awk.

# Notes the anchors that GitHub gives to a page's headings.
function read_anchors(path,    line, fenced, anchor, repeats) {
    # With ./ in front, awk opens the file afresh even if it is the page that is being read.
    while ((getline line <("./" path)) > 0) {
        if (line ~ /^ *```/)
            fenced = !fenced
        if (fenced || !sub(/^#+ /, "", line))
            continue
        anchor = slug(line)
        anchors[path, anchor (repeats[anchor] ? "-" repeats[anchor] : "")] = 1
        repeats[anchor]++
    }
    close("./" path)
}

function exists(path) {
    return path !~ /'/ && system("test -e '" path "'") == 0
}

function check(target,    parts, path) {
    if (target ~ /^[a-z]+:/)
        return
    split(target, parts, "#")
    path = FILENAME
    if (parts[1] != "") {
        sub(/[^\/]*$/, "", path)
        path = path parts[1]
    }
    if (!exists(path))
        return fail("dead link: there is no " path)
    if (parts[2] == "" || path !~ /\.md$/)
        return
    read_anchors(path)
    if (!((path, parts[2]) in anchors))
        fail("dead link: " path " has no heading #" parts[2])
}

function fail(message) {
    printf "%s:%d: %s\n", FILENAME, FNR, message
    failed = 1
}

/^ *```/ { fenced = !fenced }

!fenced {
    rest = $0
    gsub(/`[^`]*`/, "", rest)
    while (match(rest, /\]\([^) ]+|(src|href)="[^"]+|^\[[^]]+\]: [^ ]+/)) {
        target = substr(rest, RSTART, RLENGTH)
        rest = substr(rest, RSTART + RLENGTH)
        sub(/^(\]\(|[a-z]+="|.*\]: )/, "", target)
        check(target)
    }
}

END { exit failed }
