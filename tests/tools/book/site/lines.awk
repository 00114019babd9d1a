# Turns a file into numbered lines of HTML; with -v diff=1, a unified diff. Run it after html.awk.

# Lines are highlighted one at a time, so the later lines of a comment have to be recognised here.
function line(attributes, number, text,    language) {
    text = html(text)
    language = path ~ /\.[ch]$/ ? "language-c" : "nohighlight"
    if (language == "language-c" && text ~ /^ *\*( |\/|$)/) {
        language = "nohighlight"
        text = "<span class=\"hljs-comment\">" text "</span>"
    }
    printf "<div %s data-line=\"%s\"><code class=\"%s\">%s&#10;</code></div>\n", attributes, number, language, text
}

!diff { path = FILENAME; line("id=\"L" FNR "\"", FNR, $0); next }

# Inside a hunk, a line that looks like a header is text.
old_left > 0 || new_left > 0 {
    old_left -= /^[- ]/
    new_left -= /^[+ ]/
    if (!/^\\/)
        line("class=\"" (/^-/ ? "removed" : /^\+/ ? "added" : "same") "\"", /^-/ ? "" : new++, substr($0, 2))
    next
}

/^(---|\+\+\+) / && $2 != "/dev/null" { path = $2 }

# Each hunk is headed by a link to the whole file.
/^@@ / {
    old_left = split($2, range, ",") == 2 ? range[2] + 0 : 1
    new_left = split($3, range, ",") == 2 ? range[2] + 0 : 1
    new = range[1] + 0
    printf "<div class=\"hunk\"><a href=\"../%s.html\">%s</a>%s</div>\n", source_page(path), path,
        $2 == "-0,0" ? " (new)" : new == 0 ? " (removed)" : ""
}
