# Usage: awk [-v show=FILE:NAME] -f items.awk -f functions.awk SOURCE...
# Lists the functions, and whatever else is marked TO REVISE. Between tabs: the name, the file, the
# first and the last line, "write", "revise" or "done", "static" or "extern", the code without its
# layout, and likewise its comments, here and in a header. Or shows what one of them must do.
function state_of(id) {
    if (bare[id] ~ /[^A-Za-z0-9_]unwritten *\( *__func__/)
        return "write"
    return text[id] ~ /\/\* TO REVISE/ ? "revise" : "done"
}

function show_task(id,    task, revise) {
    task = (is_static(id) || index(squeezed(comment[id]), squeezed(contract[name[id]])) ? "" : contract[name[id]])
    task = task comment[id] signature(id) "\n"
    if ((revise = match(text[id], /\/\* (TO REVISE|In lab [0-9] this)([^*]|\*+[^*\/])*\*+\//)))
        task = task "    " substr(text[id], RSTART, RLENGTH) "\n"
    gsub(/[^\n]+/, "    &", task)
    printf "%s %s, at %s:%d:\n\n%s", revise ? "Revise" : "Write", name[id], file[id], first[id], task
}

BEGIN {
    OFS = "\t"
    for (i = 1; i < ARGC; i++)
        read_items(ARGV[i])
    for (id = 1; id <= items; id++)
        if (kind[id] == "declaration" && file[id] ~ /\.h$/)
            contract[name[id]] = contract_of(id)
    for (id = 1; id <= items; id++) {
        if (file[id] == "unwritten.h" || (kind[id] != "function" && (kind[id] != "value" || state_of(id) == "done")))
            continue
        if (show == "")
            print name[id], file[id], first[id], last[id], state_of(id), is_static(id) ? "static" : "extern",
                squeezed(text[id]), squeezed(contract[name[id]] comment[id])
        else if (show == file[id] ":" name[id])
            show_task(id)
    }
}
