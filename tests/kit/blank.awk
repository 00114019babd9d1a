# Usage: awk -v names='FILE:NAME ...' -v hints=FILE -f lab/items.awk -f blank.awk SOURCE...
# Writes a guided lab's sources into the directory $OUT: the named functions are left to write.
# With -v blank=1 in place of names it writes a blank lab's, from the public parts of the headers.
# Each line of a contract, and of a body that is left out, is added to the file $ANSWERS: "contract"
# or "body", the file, the function and the line, between tabs.
BEGIN {
    TODO = "    /* TODO: put your code in place of the call below. */\n"
    UNWRITTEN = "#include \"unwritten.h\"\n"
    for (i = 1; i < ARGC; i++) {
        read_items(ARGV[i])
        path[reading] = ARGV[i]
    }
    for (id = 1; id <= items; id++) {
        if (kind[id] == "declaration" && file[id] ~ /\.h$/)
            contract[name[id]] = contract_of(id)
        if (kind[id] != "comment" && is_static(id))
            statics[file[id], name[id]] = 1
    }
    if (blank)
        write_blank()
    else
        write_guided()
}

function put(target, source) {
    target = ENVIRON["OUT"] "/" target
    printf "%s", source >target
    close(target)
}

function record(what, id, source,    lines, count, i) {
    count = split(source, lines, "\n")
    for (i = 1; i < count; i++)
        print what "\t" file[id] "\t" name[id] "\t" lines[i] >>ENVIRON["ANSWERS"]
}

function body(id) {
    return substr(text[id], index(bare[id], "{") + 2)
}

# The file's static functions and variables that a body uses. A stub names them, or the compiler
# would warn that they are unused.
function helpers(id,    code, words, count, i, seen, list) {
    code = substr(bare[id], index(bare[id], "{"))
    gsub(/(\.|->)[a-z_]+/, " ", code)
    count = split(code, words, /[^A-Za-z0-9_]+/)
    for (i = 1; i <= count; i++)
        if ((file[id], words[i]) in statics && !seen[words[i]]++)
            list = list ", " words[i]
    return list
}

# The hints file gives the contract of a function that has none in the source: see hint.sh.
function read_contracts(    line, current) {
    while ((getline line <hints) > 0)
        if (line ~ /^[a-z]/)
            current = line
        else if (sub(/^= /, "", line))
            task[current] = task[current] (task[current] == "" ? "/* " : "\n * ") line
}

function guided_stub(id,    above) {
    above = (is_static(id) ? "" : contract[name[id]]) (name[id] in task ? task[name[id]] " */\n" : comment[id])
    record("contract", id, above signature(id) " {\n")
    record("body", id, body(id))
    return gap[id] above signature(id) " {\n" TODO unwritten_call(id, helpers(id)) "}\n"
}

function write_guided(    list, i, wanted, each, source, id, stubs) {
    read_contracts()
    for (i = split(names, list, " "); i > 0; i--)
        wanted[list[i]] = 1
    for (each in path) {
        source = ""
        stubs = index(" " names, " " each ":")
        for (i = 1; i <= size[path[each]]; i++) {
            id = item[path[each], i]
            if (stubs && kind[id] !~ /include|comment|directive/) {
                source = source "\n" UNWRITTEN
                stubs = 0
            }
            source = source (kind[id] == "function" && (each ":" name[id]) in wanted ? guided_stub(id) : whole_item(id))
        }
        put(each, source)
    }
}

function is_public(header) {
    return header in path && !private[item[path[header], 1]]
}

# A struct without its private fields. C has no empty struct.
function public_type(id,    at, kept) {
    if (!(at = match(text[id], /\n    \/\* Private/)))
        return text[id]
    kept = substr(text[id], 1, at) "    /* Private. Your own fields go here. */\n"
    return kept (substr(bare[id], 1, at) ~ /;/ ? "" : "    char placeholder;\n") "};\n"
}

function blank_stub(id) {
    return signature(id) " {\n" TODO unwritten_call(id) "}\n"
}

# Definitions for "extern TYPE a, b;".
function blank_values(id,    type, list, count, i, source) {
    type = substr(signature(id), length("extern ") + 1)
    count = split(substr(type, match(type, name[id] "(,|$)")), list, /, */)
    for (i = 1; i <= count; i++)
        source = source "\n" comment[id] substr(type, 1, RSTART - 1) list[i] \
            " = {\n    /* TO REVISE: fill this in, and delete this comment. */\n    0};\n"
    return source
}

function write_module(header,    i, id, public, stubs, inline) {
    for (i = 1; i <= size[path[header]]; i++) {
        id = item[path[header], i]
        if ((private[id] && name[id] != "endif") || (name[id] in path && !is_public(name[id])))
            continue
        if (kind[id] == "function" && !inline++)
            public = public "\n" UNWRITTEN
        public = public gap[id] comment[id] \
            (kind[id] == "function" ? blank_stub(id) : kind[id] == "type" ? public_type(id) : text[id])
        if (kind[id] == "declaration" && bare[id] ~ /^extern/)
            stubs = stubs blank_values(id)
        else if (kind[id] == "declaration" && bare[id] ~ /\(/ && bare[id] !~ /^(typedef|_Static_assert)/)
            stubs = stubs "\n" contract_of(id) blank_stub(id)
    }
    put(header, public)
    if (stubs != "")
        put(substr(header, 1, length(header) - 1) "c", "#include \"" header "\"\n\n" UNWRITTEN stubs)
}

function write_blank(    each, id, overview) {
    for (each in path)
        if (each ~ /\.h$/ && is_public(each))
            write_module(each)
    for (id = 1; id <= items; id++)
        if (kind[id] == "function")
            record("body", id, body(id))
    overview = text[keyed[path["main.c"], "comment first"]]
    sub(/, in the course,/, "", overview)
    if (overview !~ /specification/)
        overview = overview "/* docs/specification.md says what it must do, as seen from outside. */\n"
    put("main.c", UNWRITTEN "\n" overview blank_stub(keyed[path["main.c"], "function main"]))
}
