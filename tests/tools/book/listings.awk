# Copies a page, with each listing taken afresh from the source that its comment names.
# Run it from the top of the course, after tests/kit/lab/items.awk.

function fail(message) {
    printf "%s:%d: %s\n", FILENAME, FNR, message >"/dev/stderr"
    failed = 1
}

# Fills source and source_lines, and item_first and item_last under the names that listings use.
# An item includes the comment directly above it. Returns 0 if the file cannot be read.
function read_source(path,    line, i, id, label) {
    split("", item_first)
    source_lines = 0
    while ((getline line <path) > 0)
        source[++source_lines] = line
    close(path)
    if (!(path in size))
        read_items(path)
    # A definition comes after its forward declaration, and so replaces it.
    for (i = 1; i <= size[path]; i++) {
        id = item[path, i]
        label = match(text[id], /^(struct|enum|union) [a-z_0-9]+ \{/) ? substr(text[id], 1, RLENGTH - 2) : name[id]
        item_first[label] = first[id] - gsub(/\n/, "\n", comment[id])
        item_last[label] = last[id]
    }
    return source_lines
}

# The lines first to last of the source, moved left until the first one starts in column 0.
function quote(first, last,    indent, i, line, text) {
    match(source[first], /^ */)
    indent = RLENGTH
    for (i = first; i <= last; i++) {
        line = source[i]
        match(line, /^ */)
        text = text substr(line, 1 + (RLENGTH < indent ? RLENGTH : indent)) "\n"
    }
    return text
}

function find_line(text, first, last,    i) {
    for (i = first; i <= last; i++)
        if (index(source[i], text))
            return i
    fail("no line holds \"" text "\"")
    return 0
}

function known(name) {
    if (!(name in item_first))
        fail("the file has no \"" name "\"")
    return name in item_first
}

# Takes: [NAME] from "TEXT" to "TEXT"
function quote_range(spec,    name, texts, first, last) {
    name = substr(spec, 1, index(spec, "from \"") - 2)
    if (name != "" && !known(name))
        return ""
    split(substr(spec, index(spec, "from \"") + 6), texts, "\" to \"")
    sub(/"$/, "", texts[2])
    last = name == "" ? source_lines : item_last[name]
    first = find_line(texts[1], name == "" ? 1 : item_first[name], last)
    return first ? quote(first, find_line(texts[2], first, last)) : ""
}

# Takes: NAME, NAME, ...
function quote_items(spec,    names, count, i, text) {
    count = split(spec, names, ", ")
    for (i = 1; i <= count; i++) {
        if (!known(names[i]))
            continue
        if (i > 1 && item_first[names[i]] != item_last[names[i - 1]] + 1)
            text = text "\n"
        text = text quote(item_first[names[i]], item_last[names[i]])
    }
    return text
}

function listing(path, spec) {
    if (path !~ /^(step0[1-7]_[a-z_]+|docs\/programs|tests\/exercises)\/[a-z_0-9\/-]+\.[ch]$/ || !read_source(path)) {
        fail(path " is not a source file of a step, of docs/programs or of an exercise")
        return ""
    }
    if (spec == "")
        return quote(1, source_lines)
    return spec ~ /from ".*" to ".*"$/ ? quote_range(spec) : quote_items(spec)
}

# At a listing's comment: reads past the fence below it, and prints a fresh one with its caption.
function replace_listing(    path, spec, code, line) {
    path = $3
    sub(/:$/, "", path)
    spec = $0
    sub(/^<!-- listing [^ ]+ /, "", spec)
    sub(/ ?-->$/, "", spec)
    code = listing(path, spec)
    if ((getline line) <= 0 || line != "```c")
        return fail("a c fence must follow a listing's comment")
    while (line != "```")
        if ((getline line) <= 0)
            return fail("the page ends inside a fence")
    printf "```c\n%s```\n<sub>[%s](%s%s)</sub>\n", code, path, FILENAME ~ /\// ? "../" : "", path
    old_caption = FNR + 1
}

FNR == old_caption && /^<sub>/ { next }

{ print }

fence != "" {
    if ($0 == fence)
        fence = ""
    next
}

/^<!-- listing .* -->$/ { replace_listing() }
/^ *```c *$/ { fail("a c fence with no listing comment; fence other C as cpp") }
match($0, /^ *```+/) { fence = substr($0, 1, RLENGTH) }

END {
    if (fence != "")
        fail("the page ends inside a fence")
    exit failed
}
