# Usage: awk -v step=STEP_DIRECTORY -f links.awk TARGETS PAGE.md
# Prints a page with its links fitted to a lab. TARGETS lists the lab's files as seen from docs/, and
# each heading as PAGE.md#ANCHOR. Of a link to anything else, only the text stays.
NR == FNR {
    targets[$0] = 1
    next
}

function fit(text, target,    page) {
    sub("^\\.\\./" step "/", "../", target)
    page = FILENAME
    sub(/.*\//, "", page)
    if (target ~ /^https?:/ || (target ~ /^#/ ? page target : target) in targets)
        return "[" text "](" target ")"
    return text
}

/^ *```/ { fenced = !fenced }

# The text of a link may have begun on the line before, so a paragraph is taken whole.
!fenced && !/^ *```/ && $0 != "" {
    rest = rest $0 "\n"
    next
}

function put_paragraph(    start, size, link) {
    while (match(rest, /\[([^][]|\[[^][]*\])*\]\([^) ]+\)/)) {
        start = RSTART
        size = RLENGTH
        link = substr(rest, start + 1, size - 2)
        match(link, /\]\([^) ]+$/)
        printf "%s%s", substr(rest, 1, start - 1),
            fit(substr(link, 1, RSTART - 1), substr(link, RSTART + 2))
        rest = substr(rest, start + size)
    }
    printf "%s", rest
    rest = ""
}

{
    put_paragraph()
    print
}

END { put_paragraph() }
