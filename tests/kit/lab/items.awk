# Cuts C, in any layout, into items: directives, declarations, types, functions and comments that
# stand alone; or the inside of a struct into its fields. Two items on one line count as one.
#
# A list has size[list] items, item[list, i], which keyed[list, key] finds too. An item has:
#   text     its lines; `bare` has the same length, with comments, literals and "#if 0" blanked
#   comment  the comment directly above it, and `gap` the blank lines above that
#   kind     comment, include, directive, declaration, value, type or function
#   name, key, first and last (its lines), file, and private (it stands after a "Private" mark)

function spaces(string) {
    gsub(/./, " ", string)
    return string
}

# What is left of a text when its layout is ignored.
function squeezed(string) {
    gsub(/\n[ \t]*\* |[ \t\n]/, "", string)
    return string
}

function mask(line,    done, token) {
    if (switched_off || (!in_comment && line ~ /^[ \t]*#[ \t]*if[ \t]+0/)) {
        switched_off += (line ~ /^[ \t]*#[ \t]*if/) - (line ~ /^[ \t]*#[ \t]*endif/)
        if (switched_off != 1 || line !~ /^[ \t]*#[ \t]*el/)
            return spaces(line)
        switched_off = 0
        return "#if" spaces(substr(line, 4))
    }
    while (in_comment ? match(line, /\*\//) : match(line, /\/\*|\/\/.*|"([^"\\]|\\.)*"|'([^'\\]|\\.)*'/)) {
        token = substr(line, RSTART, RLENGTH)
        done = done (in_comment ? spaces(substr(line, 1, RSTART - 1)) : substr(line, 1, RSTART - 1))
        done = done (token ~ /^["']/ ? "0" spaces(substr(token, 2)) : spaces(token))
        line = substr(line, RSTART + RLENGTH)
        in_comment = token == "/*"
    }
    return done (in_comment ? spaces(line) : line)
}

# The name that a declarator declares.
function declared(code) {
    gsub(/__attribute__ *\(\(([^()]|\([^()]*\))*\)\)|(_Atomic|_Alignas|[A-Z_]+) *\([^()]*\)[ \n]+/, " ", code)
    sub(/^[^(]*\( *\*/, "", code)
    sub(/[ \t\n]*([[()=;,:{].*)?$/, "", code)
    sub(/.*[^A-Za-z0-9_]/, "", code)
    return code
}

function is_function(code) {
    return code ~ /^[^{=]*\)[ \t\n]*\{/
}

function classify(id,    code, words) {
    code = bare[id]
    if (code ~ /^[ \t]*#/) {
        split(text[id], words, /[ \t\n#(<">]+/)
        kind[id] = words[2] == "include" ? "include" : "directive"
        name[id] = words[2] == "endif" || text[id] ~ GUARD ? words[2] : words[3]
    } else if (is_function(code)) {
        kind[id] = "function"
        sub(/\{.*/, "", code)
        sub(/\)[ \t\n]*$/, ");", code)
        name[id] = declared(code)
    } else if (code ~ /^[^=(]*\{/) {
        kind[id] = "type"
        if (code !~ /\}[ \t\n]*;[ \t\n]*$/)
            sub(/.*\}/, "", code)
        else if (code ~ /^[ \t]*(enum|struct|union)[ \t\n]*\{/)
            sub(/[^{]*\{/, "", code)
        sub(/\}.*/, "", code)
        name[id] = declared(code)
    } else {
        kind[id] = code ~ /=/ ? "value" : "declaration"
        name[id] = declared(code)
    }
}

function add_item(list, lines, code, above, line,    id, count) {
    item[list, ++size[list]] = id = ++items
    text[id] = lines
    bare[id] = code
    comment[id] = above
    gap[id] = blank_lines
    blank_lines = ""
    file[id] = reading
    last[id] = line
    first[id] = line - gsub(/\n/, "", lines) + 1
    if (code != "") {
        classify(id)
    } else {
        kind[id] = "comment"
        name[id] = line == lines_of_first_comment ? "first" : text[id] ~ PRIVATE ? "private" : squeezed(text[id])
        in_private = in_private || text[id] ~ PRIVATE
    }
    private[id] = in_private
    key[id] = (list ~ /^fields/ && code != "" ? "field" : kind[id]) " " name[id]
    if ((count = ++keys[list, key[id]]) > 1)
        key[id] = key[id] " " count
    keyed[list, key[id]] = id
}

function parse(list, source,    lines, count, i, masked, whole, code, above, depth, conditions) {
    PRIVATE = "^[ \t]*/\\* (---- )?Private"
    GUARD = "^#ifndef [A-Za-z0-9_]+[^\n]*\n#define [A-Za-z0-9_]+[ \t]*\n"
    in_comment = switched_off = in_private = lines_of_first_comment = 0
    blank_lines = ""
    count = split(source, lines, "\n") - 1
    for (i = 1; i <= count; i++) {
        masked = mask(lines[i])
        if (whole == "" && masked !~ /[^ \t]/) {
            if (above == "" && lines[i] !~ /[^ \t]/) {
                blank_lines = blank_lines "\n"
                continue
            }
            above = above lines[i] "\n"
            if (in_comment || switched_off)
                continue
            if (!size[list] && list !~ /^fields/ && lines[i + 1] !~ /^\/\// && above !~ /^#/)
                lines_of_first_comment = lines[i + 1] ~ /^(#|[ \t]*$)/ ? i : 0
            if (i == lines_of_first_comment || above ~ PRIVATE || lines[i + 1] !~ /[^ \t]/) {
                add_item(list, above, "", "", i)
                above = ""
            }
            continue
        }
        whole = whole lines[i] "\n"
        code = code masked "\n"
        if (masked ~ /^[ \t]*#/)
            conditions += (masked ~ /# *if/) - (masked ~ /# *endif/ && conditions)
        else
            depth += gsub(/\{/, "{", masked) - gsub(/\}/, "}", masked)
        if (conditions == 1 && reading ~ /\.h$/ && whole ~ GUARD "$" && !((list, "directive ifndef") in keyed))
            conditions = 0
        if (in_comment || conditions || lines[i] ~ /\\$/)
            continue
        if (code ~ /^[ \t]*#/ || (!depth && (masked ~ /;[ \t]*$/ || (masked ~ /\}[ \t]*$/ && is_function(code))))) {
            add_item(list, whole, code, above, i)
            whole = code = above = ""
            depth = 0
        }
    }
    if (above whole != "")
        add_item(list, above whole, "", "", count)
}

# Reads a file into the list that has its path for a name.
function read_items(path,    line, source) {
    while ((getline line <path) > 0) {
        sub(/\r$/, "", line)
        source = source line "\n"
    }
    close(path)
    sub(/^\357\273\277/, "", source)
    reading = path
    sub(/.*\//, "", reading)
    parse(path, source)
}

function is_static(id) {
    return signature(id) ~ /(^|[ \t\n])static[ \t\n]/
}

# A function up to its brace, or a prototype up to its semicolon.
function signature(id,    head) {
    head = substr(text[id], 1, match(bare[id], /[{;]/) - 1)
    sub(/[ \t\n]+$/, "", head)
    return head
}

# A prototype's comment. Several in a row may share one.
function contract_of(id) {
    return comment[id] == "" && gap[id] == "" && kind[id - 1] == "declaration" ? contract_of(id - 1) : comment[id]
}

# The statement that stands in for a function's body. It uses every parameter, and what `more` lists.
function unwritten_call(id, more,    code, parts, count, i, list) {
    code = substr(bare[id], 1, match(bare[id], /[{;]/) - 1)
    code = substr(code, match(code, name[id] "[ \t\n]*\\(") + RLENGTH)
    gsub(/\)[ \t\n]*\([^()]*\)/, ")", code)
    count = split(code, parts, ",")
    for (i = 1; i <= count; i++)
        if (declared(parts[i]) !~ /^(void)?$/)
            list = list ", " declared(parts[i])
    return "    unwritten(__func__" list more ");\n"
}

function whole_item(id) {
    return gap[id] comment[id] text[id]
}

# Code that is kept, but not compiled.
function set_aside(code, reason) {
    gsub(/\*\//, "* /", reason)
    return "#if 0 /* " reason " */\n" code "#endif\n"
}
