# Prepares a page of docs/, to be called `name`, for mdBook. It adds to these files in `work`:
#     links        each file or part of a diff that the page leads to, and a link back
#     scenes       each scene that it plays
#     terms/PAGE   a short section for each term or function that PAGE explains, for the search

function link_back(from) {
    print from, "[" heading "](/" name "#" section ")" >>(work "/links")
}

function index_term(term, page, anchor, text) {
    printf "\n## %s {#%s}\n\n%s\n", term, anchor, text >>(work "/terms/" page)
}

function link_target(target,    path) {
    if (sub(/^README\.md/, "index.md", target) || target !~ /^(\.\.|programs)\//)
        return target
    path = "docs/" target
    gsub(/^docs\/\.\.\/|\/?(#.*)?$/, "", path)
    link_back(path)
    return source_page(path) ".html" (/^<sub>/ ? "#L" listed_line(path) : "")
}

# The line of the file at which the last listing begins.
function listed_line(path,    line, text) {
    while ((getline line <path) > 0)
        text = text "\n" line
    close(path)
    sub(/\n\n.*/, "", listing)
    gsub(/\n */, "\n", listing)
    gsub(/\n */, "\n", text)
    text = substr(text, 1, index(text, listing))
    return gsub(/\n/, "", text)
}

function with_site_links(line,    done, start, size) {
    while (match(line, /\]\([^) ]+\)/)) {
        start = RSTART
        size = RLENGTH
        done = done substr(line, 1, start + 1) link_target(substr(line, start + 2, size - 3)) ")"
        line = substr(line, start + size)
    }
    return done line
}

function with_diff_links(line,    done, command, page) {
    while (match(line, /`make diff STEP=0[1-7]( PART=[a-z][a-z0-9-]*)?`/)) {
        command = page = substr(line, RSTART, RLENGTH)
        done = done substr(line, 1, RSTART - 1)
        line = substr(line, RSTART + RLENGTH)
        gsub(/`|make diff STEP=0/, "", page)
        sub(/^[1-7]/, "diff/&.md", page)
        sub(/ PART=/, "#", page)
        link_back(page)
        done = done "[" command "](" page ")"
    }
    return done line
}

# Takes what follows `make trace`.
function scene_page(settings,    page) {
    if (settings ~ /SCENE=live|DIR=/) {
        printf "%s:%d: the site cannot play SCENE=live or a DIR\n", name, FNR >"/dev/stderr"
        exit 1
    }
    page = settings
    gsub(/[^a-z0-9]+/, "-", page)
    page = "scenes/trace" page ".html"
    print page, settings >>(work "/scenes")
    return page
}

function play(settings,    page) {
    watched = ""
    page = scene_page(settings)
    printf "\n<div class=\"scene\" tabindex=\"-1\"><iframe inert src=\"%s\" title=\"make trace %s\" loading=\"lazy\"></iframe>", page, html(settings)
    printf "<button><span>Use this scene</span></button><a href=\"%s\">Open this scene by itself</a></div>\n\n", page
}

# mdBook gives each <pre><code> a copy button, so only what the reader types is one.
function transcript(    line, more, kind) {
    printf "<div class=\"transcript\"><pre>"
    while ((getline line) > 0 && line != "```") {
        while (line ~ /^\$ .*\\$/ && (getline more) > 0)
            line = line "\n" more
        kind = sub(/^\$ /, "", line) ? "command" : sub(/ ?⏎$/, "", line) ? "typed" : ""
        if (kind != "")
            printf "</pre><pre class=\"%s\"><code class=\"nohighlight\">%s</code></pre><pre>", kind, html(line)
        else
            printf line ~ /^# terminal/ ? "<i>%s</i>&#10;" : "%s&#10;", html(line)
    }
    print "</pre></div>\n"
}

# A scene stands below the quotation that introduces it. So the input must end in a blank line.
watched != "" && !/^>/ { play(watched) }

fence == "" && $0 == "```console" { transcript(); next }

# In an attribute, a diagram's source is neither found nor marked by a search.
fence == "" && $0 == "```mermaid" {
    printf "<div class=\"picture\" data-diagram=\""
    while ((getline line) > 0 && line != "```")
        printf "%s&#10;", html(line)
    print "\"></div>\n"
    next
}

match($0, /^ *```+/) && (fence == "" || $0 == fence) {
    fence = fence == "" ? substr($0, 1, RLENGTH) : ""
    print
    next
}

fence != "" { listing = listing "\n" $0; print; next }

/^#+ / {
    heading = substr($0, length($1) + 2)
    section = slug(heading)
    section = section (repeats[section]++ ? "-" (repeats[section] - 1) : "")
}

/^<!-- listing / {
    listing = ""
    for (i = 4; i < NF && $i != "from"; i++)
        if ($i !~ /^(struct|enum)$/)
            index_term(slug($i), name, section, "From " substr($3, 1, length($3) - 1) ", explained under \"" heading "\"")
}

# A term's row gets an anchor, and a search for the term leads to the section that teaches it.
name == "glossary.md" && split($0, cell, / *\| */) == 5 && split(cell[4], link, /[(#)]/) == 4 {
    index_term(cell[2], link[2], link[3], cell[3])
    $0 = "| <a id=\"" slug(cell[2]) "\" href=\"#" slug(cell[2]) "\">" cell[2] "</a> | " cell[3] " | " cell[4] " |"
}

/^> \*\*Watch\.\*\*/ && match($0, /`make trace [^`]*`/) { watched = substr($0, RSTART + 12, RLENGTH - 13) }

/; `make trace [^`]*`$/ && split($0, cell, /`(make trace )?/) == 3 { sub(/`.*`/, "[&](" scene_page(cell[2]) ")") }

{ print with_diff_links(with_site_links($0)) }
