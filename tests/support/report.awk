# Prints the failures and skips in one stage's results, which come with the most basic test first.
# Failures with one cause are told once, and only the first few causes are explained.
# With -v only_first=1 it explains one failure, and says nothing of the rest.
BEGIN { FS = "\t"; EXPLAINED = only_first ? 1 : 3; NAMED = 6; LOG_LINES = 5; REPORT_LINES = 16 }

function lines_of(message, lines,    parts, count, i, text) {
    count = split(message, parts, /\\\\/)
    for (i = 1; i <= count; i++) {
        gsub(/\\n/, "\n", parts[i])
        text = text (i > 1 ? "\\" : "") parts[i]
    }
    return split(text, lines, "\n")
}

# The first line of the message that matches.
function find(message, pattern,    lines, count, i) {
    count = lines_of(message, lines)
    for (i = 1; i <= count; i++)
        if (lines[i] ~ pattern)
            return lines[i]
    return ""
}

function is_own_frame(line) {
    return line ~ /\.[ch]:[0-9]/ && line !~ /tests\/support\/|sanitizer|\.\.\/|\/nptl\//
}

# Two failures have one cause if they crash at one line, or fail one check in the same way.
function cause_of(message,    lines, count, i, cause) {
    count = message ~ /Sanitizer|runtime error:/ ? lines_of(message, lines) : 0
    for (i = 1; i <= count; i++)
        if (lines[i] ~ /^ *#[0-9]/ && is_own_frame(lines[i]) && match(lines[i], /[^ ]+:[0-9]+/))
            return substr(lines[i], RSTART, RLENGTH)
    if ((cause = find(message, "^crashed:")) != "")
        return cause
    cause = find(message, "^expected:") find(message, "^came:")
    gsub(/[0-9]+/, "", cause)
    cause = cause find(message, "^at:") find(message, "^thread:")
    return cause ~ /(at|thread): / ? cause : $2
}

# Prints output that has no label. Of a sanitizer's or a compiler's report that is the start, with
# only the frames that have a source here; of anything else, the end.
function print_output(lines, first, last, is_report,    i, shown, depth) {
    for (i = first; i <= last; i++)
        is_report = is_report || lines[i] ~ /Sanitizer|runtime error:/
    if (!is_report && last - first >= LOG_LINES) {
        print "    [...]"
        first = last - LOG_LINES + 1
    }
    for (i = first; i <= last && lines[i] !~ /^SUMMARY: /; i++) {
        depth = lines[i] ~ /^ *#[0-9]/ ? depth + is_own_frame(lines[i]) : 0
        if (lines[i] ~ /^=*$/ || (lines[i] ~ /^ *#[0-9]/ && (depth > 3 || !is_own_frame(lines[i]))))
            continue
        if (++shown > REPORT_LINES * (only_first ? 1 : 2)) {
            print "    [...]"
            return
        }
        sub(/ 0x[0-9a-f]+ in /, " ", lines[i])
        sub(/ at pc 0x.*/, "", lines[i])
        sub(/ \/.*\/tests\//, " tests/", lines[i])
        print "    " lines[i]
    }
}

function print_failure(test,    lines, count, i, first) {
    printf "\nFAIL %s %s (%s)\n", stage, test, modes[test]
    count = lines_of(message[test], lines)
    first = 1
    for (i = 1; i <= count; i++) {
        if (lines[i] !~ LABELLED)
            continue
        print_output(lines, first, i - 1, test ~ /^build\//)
        first = i + 1
        print "    " lines[i]
    }
    print_output(lines, first, count - (lines[count] == ""), test ~ /^build\//)
    if (program[test] != "-")
        print "    again:    " program[test] " " test " " first_mode[test]
}

# Takes names with a space before each.
function print_names(heading, names,    list, count, i) {
    count = split(names, list, " ")
    for (i = 1; i <= count && i <= NAMED; i++)
        print (i == 1 ? heading : "              ") list[i] \
            (i == NAMED && count > NAMED ? ", and " count - NAMED " more" : "")
}

BEGIN {
    LABELLED = "^((did|expected|came|at|when|server|crashed|thread|its log" \
        "|schedule|watch):|          called by |  [|])"
}

$5 == "pass" { next }

$8 ~ /^not run: / { given_up += $8 ~ /too many/; next }

$2 in modes { modes[$2] = modes[$2] ", " $3; next }

{
    stage = $1
    modes[$2] = first_mode[$2] = $3
    message[$2] = $8
    program[$2] = $7
    if ($5 == "skip") {
        skipped[++skip_count] = $2
    } else if (match($8, /[A-Za-z0-9_]+ is not written yet/)) {
        name = substr($8, RSTART, RLENGTH)
        sub(/^n/, substr($8, RSTART - 1, 1) == "\\" ? "" : "n", name) # the n of a \n before it
        if (!waiting[name]++)
            unwritten[++unwritten_count] = name
    } else if (unwritten_count && $8 ~ /killed by SIGABRT/ && $8 !~ /\\n(crashed|its log):/) {
        waiting[name]++ # the test gave the server no stderr to say it on
    } else if ((cause = cause_of($8)) in first_with) {
        also[first_with[cause]] = also[first_with[cause]] " " $2
    } else {
        first_with[cause] = $2
        failed[++failure_count] = $2
    }
}

# A whole server says nothing new while one of its modules fails.
END {
    for (i = 1; i <= failure_count; i++) {
        test = failed[i]
        if (i > EXPLAINED || (program[failed[1]] ~ /\/unit$/ && program[test] !~ /\/unit$/)) {
            others = others " " test also[test]
            continue
        }
        print_failure(test)
        if (!only_first)
            print_names("    likewise: ", also[test])
    }
    if (only_first)
        exit
    if (others != "") {
        print "\nMend the first failure first. To have another explained, add FILTER=suite/name."
        print_names("    failed:   ", others)
    }
    if (failure_count)
        print ""
    for (i = 1; i <= unwritten_count; i++)
        print unwritten[i] ": " waiting[unwritten[i]] \
            (waiting[unwritten[i]] == 1 ? " test waits" : " tests wait") " for it"
    for (i = 1; i <= skip_count; i++) {
        lines_of(message[skipped[i]], lines)
        printf "SKIP %s %s (%s): %s\n", stage, skipped[i], modes[skipped[i]], lines[1]
    }
    if (given_up)
        print given_up " runs were left out and count as failed, because so many others had hung."
}
