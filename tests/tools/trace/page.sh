#!/bin/sh
# Usage: page.sh EVENTS SOURCE_DIRECTORY OUTPUT TITLE [RIGHT_EVENTS]. Writes one page that needs no
# other file: the style, the scripts, the events, and each source file that the events name. A file
# that is not in the directory is looked for from the top of the tree.
set -eu
here=$(dirname "$0")
events=$1 source=$2
export LC_ALL=C

# data KIND: what is on stdin, as text in an element that is not shown.
data() {
    printf '<div hidden class="%s">' "$1"
    sed 's/&/\&amp;/g; s/</\&lt;/g'
    echo '</div>'
}

{
    echo '<!doctype html><html lang="en"><meta charset="utf-8"><title>oneloop trace</title>'
    echo '<meta name="viewport" content="width=device-width, initial-scale=1"><style>'
    cat "$here/page/style.css"
    echo '</style>'
    cat "$here/page/body.html"
    printf %s "$4" | data data-title
    data data-events <"$events"
    awk -F '\t' '$2 != "enter" && $2 != "exit"' "${5:-/dev/null}" | data data-right
    awk -F '\t' '{ place = $2 == "enter" && $5 ~ /:[0-9]+$/ ? $5 : $4 }
        sub(/:[0-9]+$/, "", place) && place ~ /\.[ch]$/ && !seen[place]++ { print place }' "$events" |
        while IFS= read -r file; do
            for path in "$source/$file" "$here/../../../$file"; do
                [ -f "$path" ] || continue
                { printf '%s\n' "$file" && cat "$path"; } | data data-source
                break
            done
        done
    # A page on disk cannot import modules, so they are joined, each after those that it imports.
    echo '<script type="module">'
    for module in events state words story dom lanes loops clients schedule source main; do
        sed '/^import .*;$/d; s/^export //' "$here/page/$module.js"
    done
    echo '</script></html>'
} >"$3"
