# Lists the headings of pages as PAGE.md#ANCHOR, with the anchors that a forge gives them.
function anchor(heading,    repeats) {
    sub(/^#+ /, "", heading)
    gsub(/\]\([^)]*\)/, "", heading)
    heading = tolower(heading)
    gsub(/[^a-z0-9 _-]/, "", heading)
    gsub(/ /, "-", heading)
    repeats = anchors[FILENAME, heading]++
    return heading (repeats ? "-" repeats : "")
}

/^ *```/ { fenced = !fenced }
!fenced && /^#+ / { print FILENAME "#" anchor($0) }
