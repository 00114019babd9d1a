# Usage: awk -v lab=NN -f items.awk -f aside.awk COMPILER_OUTPUT, in the directory that has merged/.
# Takes the items that do not compile out of the way: a function's body, or else the whole item, goes
# under "#if 0". Errors in headers come first, and then those outside functions, since each of these
# may cause the others. Fails if there is nothing that it can do.
function item_at(place,    part, path, i) {
    split(place, part, ":")
    sub(/^(\.\/)+/, "", part[1])
    if (part[1] ~ /\//)
        return 0
    if (!((path = "merged/" part[1]) in size)) {
        read_items(path)
        read_items("next/" part[1])
    }
    error_line = part[2] + 0
    for (i = 1; i <= size[path]; i++)
        if (first[item[path, i]] <= error_line && error_line <= last[item[path, i]])
            return kind[item[path, i]] == "directive" ? 0 : item[path, i]
    return 0
}

function is_handed_out(id) {
    return ("next/" file[id], key[id]) in keyed
}

function blame(id) {
    blamed[errors] = id
    line_of[errors] = error_line
}

/^[^:]+:[0-9]+:[0-9]+: (fatal )?error: / {
    message[++errors] = substr($0, index($0, "error: ") + 7)
    sub(/ \[-W.*|; did you mean.*/, "", message[errors])
    blame(item_at($0))
}

# Of two declarations that clash, the handout's is the one to keep.
/: note: (previous|originally)/ && (id = item_at($0)) && !is_handed_out(id) { blame(id) }
/: note: in expansion of macro/ && !blamed[errors] { blame(item_at($0)) }

function without_line(id, number, reason,    lines, count, i, out) {
    count = split(text[id], lines, "\n")
    for (i = 1; i < count; i++)
        out = out (first[id] + i - 1 == number ? set_aside(lines[i] "\n", reason) : lines[i] "\n")
    return out
}

function mended(id, error,    reason, body) {
    reason = "In lab " lab " this does not compile: " message[error]
    if (kind[id] == "type" && line_of[error] > first[id] && line_of[error] < last[id])
        return without_line(id, line_of[error], reason)
    if (kind[id] != "function" || bare[id] ~ /\{[ \t\n]*unwritten\([^;]*;[ \t\n]*\}[ \t\n]*$/)
        return file[id] ~ /\.h$/ && is_handed_out(id) ? text[id] : set_aside(text[id], reason)
    body = substr(text[id], index(bare[id], "{") + 1, match(bare[id], /\}[ \t\n]*$/) - index(bare[id], "{") - 1)
    sub(/^[ \t]*\n/, "", body)
    sub(/    \/\* TO REVISE([^*]|\*+[^*\/])*\*+\/\n/, "", body)
    sub(/[ \t\n]*$/, "\n", body)
    needs_stub[file[id]] = 1
    return signature(id) " {\n    /* TODO: bring the code below up to date, and put it in place of this call. */\n" \
        unwritten_call(id) set_aside(body, reason) "}\n"
}

function rewrite(each,    path, i, id, out) {
    path = "merged/" each
    for (i = 1; i <= size[path]; i++) {
        id = item[path, i]
        if (needs_stub[each] && kind[id] !~ /comment|directive|include/ && !((path, "include unwritten.h") in keyed))
            keyed[path, "include unwritten.h"] = out = out "\n#include \"unwritten.h\"\n"
        out = out whole_item(id)
    }
    printf "%s", out >path
    close(path)
}

END {
    for (rank = 0; rank < 4 && !mends; rank++)
        for (error = 1; error <= errors; error++) {
            id = blamed[error]
            if (!id || seen[id] || rank != 2 * (file[id] ~ /\.c$/) + (kind[id] == "function"))
                continue
            seen[id] = 1
            if ((new = mended(id, error)) != text[id]) {
                text[id] = new
                mends = to_rewrite[file[id]] = 1
            }
        }
    for (each in to_rewrite)
        rewrite(each)
    exit !mends
}
