# Usage: awk -v lab=N -v blank=0|1 -f items.awk -f merge.awk base/*.[ch] yours/*.[ch] next/*.[ch]
# Merges, item by item, the learner's work (yours) on one handout (base) into the next, and writes
# the result to merged/. The file `changed` lists, as FILE:NAME, the functions that the step changes.
#
# An item that the learner left alone follows the handout. Any other stays as they wrote it, except
# that the handout decides signatures and the public part of a header. Nothing of theirs is dropped:
# what has to go is kept under "#if 0".
BEGIN {
    while ((getline line <"changed") > 0)
        changed[line] = 1
    for (i = 1; i < ARGC; i++) {
        read_items(ARGV[i])
        tree = substr(ARGV[i], 1, index(ARGV[i], "/") - 1)
        has[tree, reading] = files[reading] = 1
        for (j = 1; j <= size[ARGV[i]]; j++)
            if (kind[id = item[ARGV[i], j]] ~ /function|value/)
                defined[tree, is_static(id), key[id]] = id
    }
    for (each in files)
        pair("base/" each, "yours/" each, "next/" each)
    for (each in files) {
        touched = worked_on("base/" each, "yours/" each)
        in_header = each ~ /\.h$/
        if (touched || ("next", each) in has) {
            result = merge("base/" each, "yours/" each, "next/" each)
            if (result !~ /unwritten\(/ && !find("yours/" each, "include unwritten.h"))
                if (!sub(/\n\n#include "unwritten.h"\n\n/, "\n\n", result))
                    sub(/#include "unwritten.h"\n/, "", result)
            printf "%s", result >("merged/" each)
            close("merged/" each)
        }
    }
}

function find(list, wanted) {
    return (list, wanted) in keyed ? keyed[list, wanted] : 0
}

function same(a, b) {
    return a && b && squeezed(text[a]) == squeezed(text[b])
}

function worked_on(base, yours,    i, id, old) {
    for (i = 1; i <= size[yours]; i++) {
        old = find(base, key[id = item[yours, i]])
        if (!same(old, id) || squeezed(comment[old]) != squeezed(comment[id]))
            return 1
    }
    return 0
}

# Finds each of the learner's items in the two handouts: was[] and becomes[]. A definition may be in
# another file there, because the learner moved it or because the step does.
function pair(base, yours, new,    i, id, old, to) {
    for (i = 1; i <= size[yours]; i++) {
        old = find(base, key[id = item[yours, i]])
        to = find(new, key[id])
        if (kind[id] ~ /function|value/ && !is_static(id)) {
            old = old ? old : defined["base", 0, key[id]]
            to = to ? to : defined["next", 0, key[id]]
        } else if (kind[id] == "function" && old && !to && (to = defined["next", 1, key[id]])) {
            to = find("base/" file[to], key[id]) ? 0 : to
        }
        was[id] = old
        if ((becomes[id] = to)) {
            taken_by[to] = id
            moves[id] = file[to] != file[id] && file[old] == file[id]
        }
    }
}

function merged_comment(id,    old, mine, new) {
    old = squeezed(comment[was[id]])
    mine = squeezed(comment[id])
    new = squeezed(comment[becomes[id]])
    if (mine == old)
        return comment[becomes[id]]
    return comment[id] (new == old || new == mine ? "" : comment[becomes[id]])
}

# The learner's function, under the new signature, and marked if the step asks more of it.
function merged_function(id, old, new,    head, note, rest) {
    head = signature(id)
    if (squeezed(signature(old ? old : id)) != squeezed(signature(new))) {
        note = "\n     * It began: " head
        head = signature(new)
    } else if (old && !((file[new] ":" name[new]) in changed)) {
        return text[id]
    }
    note = (bare[new] ~ /unwritten\(/ ? "\n     * tests/lab/headers.diff shows what is new in the contracts." : \
        "\n     * Compare it with ours, in tests/lab/handout/" file[new] ".") note
    gsub(/\*\//, "* /", note)
    rest = substr(text[id], index(bare[id], "{") + 1)
    return head " {\n    /* TO REVISE: lab " lab " asks more of this function. Delete this comment when it is done." \
        note " */" (rest ~ /^\n/ ? "" : "\n") rest
}

# Reads a struct's fields into a list of their own, with one declarator in each. If the list `known`
# is given, a line that begins with a name that it lacks stays whole.
function fields(id, known,    list, inside, i, field, type, parts, count, j) {
    list = "fields of " id
    inside = substr(text[id], match(bare[id], /\{[ \t]*\n/) + RLENGTH)
    sub(/[^\n]*\n$/, "", inside)
    parse(list " as written", inside)
    inside = ""
    for (i = 1; i <= size[list " as written"]; i++) {
        field = item[list " as written", i]
        if ((known != "" && !find(known, key[field])) || bare[field] ~ /\(/ || !match(bare[field], /,[^;{}]*;[ \t\n]*$/)) {
            inside = inside whole_item(field)
            continue
        }
        j = RSTART + match(substr(bare[field], RSTART), /;/) - 1
        match(bare[field], /,[^;{}]*;[ \t\n]*$/)
        inside = inside gap[field] comment[field] substr(text[field], 1, RSTART - 1) substr(text[field], j)
        count = split(substr(bare[field], RSTART + 1, j - RSTART - 1), parts, ",")
        type = substr(bare[field], 1, RSTART - 1)
        sub(/[ *]*(\{.*|[A-Za-z0-9_]+(\[.*)?)$/, "", type)
        for (j = 1; j <= count; j++)
            inside = inside type (parts[j] ~ /^ / ? "" : " ") parts[j] ";\n"
    }
    parse(list, inside)
    return list
}

function has_fields(id) {
    return bare[id] ~ /^[^{]*(struct|union)[^{]*\{[ \t]*\n.*\n[ \t]*\}[^\n]*\n$/
}

function merged_struct(id, old, new,    base, yours, following, end) {
    base = has_fields(old) ? fields(old) : "nothing"
    yours = fields(id, base)
    following = fields(new)
    pair(base, yours, following)
    end = text[id]
    sub(/.*\n[ \t]*\}/, "}", end)
    return substr(text[id], 1, match(bare[id], /\{[ \t]*\n/) + RLENGTH - 1) merge(base, yours, following) end
}

# An item that the learner's work and the next handout both have.
function merged_item(id,    old, new, above) {
    old = was[id]
    new = becomes[id]
    above = gap[moves[id] ? new : id] merged_comment(id)
    if (blank && key[id] ~ /^type/ && has_fields(id) && has_fields(new) && !same(old, new))
        return above merged_struct(id, old, new)
    if (same(id, old) || same(id, new) || kind[id] == "include")
        return above text[same(id, new) ? id : new]
    if (kind[id] == "function")
        return above merged_function(id, old, new)
    if (same(old, new))
        return above text[id]
    if (kind[id] == "comment")
        return above text[id] text[new]
    if (key[id] ~ /^type/ && has_fields(id) && has_fields(new))
        return above merged_struct(id, old, new)
    if (in_header && !private[new])
        return gap[id] set_aside(text[id], "Lab " lab " declares this as below.") merged_comment(id) text[new]
    return above text[id]
}

# An item of the learner's file that the next handout does not have in that file.
function only_yours(id,    old) {
    old = was[id]
    if (becomes[id])
        return moves[id] ? "" : merged_item(id)
    if (!old)
        return whole_item(id)
    if (blank && key[id] ~ /^field/ && same(id, old) && name[id] != "placeholder")
        return substr(text[id], 1, index(bare[id], ";")) " /* no longer public: no other code sets or reads it */\n"
    if (kind[id] == "include")
        return touched && (!(name[id] in files) || ("next", name[id]) in has) ? whole_item(id) : ""
    if (same(id, old))
        return squeezed(comment[id]) == squeezed(comment[old]) ? "" : gap[id] comment[id]
    if (kind[id] != "function")
        return whole_item(id)
    return gap[id] set_aside(comment[id] text[id], "Lab " lab " has no such function. Use it again, or delete it.")
}

# An item of the next handout that the learner's file does not have. What they deleted stays deleted,
# unless other code must be able to count on it.
function only_next(id, base) {
    if (id in taken_by)
        return moves[taken_by[id]] ? merged_item(taken_by[id]) : ""
    if (key[id] == "field placeholder" || (in_header && kind[id] == "function" && defined["yours", 0, key[id]]))
        return "" # they have fields, or have moved the function out of the header
    if (!find(base, key[id]) || kind[id] == "include" || (kind[id] ~ /function|value/ && !is_static(id)))
        return whole_item(id)
    return in_header && !private[id] && kind[id] != "comment" ? whole_item(id) : ""
}

function keeps_order(base, yours,    i, id, line) {
    for (i = 1; i <= size[yours]; i++)
        if (kind[id = item[yours, i]] !~ /include|comment/ && find(base, key[id])) {
            if (first[was[id]] < line)
                return 0
            line = first[was[id]]
        }
    return 1
}

# Hangs the items that only `list` has before the next one that `other` has too, in three layers:
# a file's first comment, all up to the last include, and the rest.
function hang(list, other, base, before,    i, id, layer, waiting) {
    for (i = 1; i <= size[list] + 1; i++) {
        id = i <= size[list] ? item[list, i] : 0
        if (id && !find(other, key[id])) {
            layer = key[id] == "comment first" ? 1 : 3
            waiting[layer] = waiting[layer] (base == "" ? only_yours(id) : only_next(id, base))
            if (kind[id] == "include") {
                waiting[2] = waiting[2] waiting[3]
                waiting[3] = ""
            }
            continue
        }
        if (base == "" && private[id] && !private[find(other, key[id])]) # it moves to the public part
            continue
        for (layer = 1; layer <= 3; layer++) {
            before[key[id], layer] = before[key[id], layer] waiting[layer]
            waiting[layer] = ""
        }
    }
}

# The items that both have stand in the handout's order, unless the learner chose another.
function merge(base, yours, new,    before, order, i, id, out) {
    hang(yours, new, "", before)
    hang(new, yours, base, before)
    order = keeps_order(base, yours) ? new : yours
    for (i = 1; i <= size[order]; i++)
        if ((id = find(yours, key[item[order, i]])) && find(new, key[id]))
            out = out before[key[id], 1] before[key[id], 2] before[key[id], 3] merged_item(id)
    return out before["", 1] before["", 2] before["", 3]
}
