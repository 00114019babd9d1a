# Usage: TEST_OUT=DIRECTORY awk -f explain.awk PLAN RESULTS
# Prints the runner's results in the order of the plan. In each message, the addresses that stack.c
# printed become functions and lines.
BEGIN {
    FS = OFS = "\t"
    FRAMES_SHOWN = 3
    INDENT = "          "
}

NR == FNR {
    planned[++plan_size] = $1 SUBSEP $2
    next
}

# Sets field[] from a line of stack.c's. The code under test could have printed it, hence the care.
function is_stack(line) {
    return match(line, /@stack\|[a-z]+\|[^|]*\|[a-z0-9_]+\|[ 0-9a-f]*$/) &&
        split(substr(line, RSTART), field, "|")
}

{
    result[$1, $2] = $0
    for (i = split($7, lines, /\\n/); i > 0; i--)
        if (is_stack(lines[i]))
            addresses[field[4]] = addresses[field[4]] field[5]
}

# Fills frames[program, address] with the stage's own "FUNCTION|FILE:LINE;", the innermost first.
function look_up(program,    command, list, i, seen, file, address, name, place) {
    command = "addr2line -afi -e \"$TEST_OUT/" program "\" >\"$TEST_OUT/symbols\" 2>&1"
    for (i = split(addresses[program], list, " "); i > 0; i--)
        if (!seen[list[i]]++)
            print list[i] | command
    close(command)
    file = ENVIRON["TEST_OUT"] "/symbols"
    while ((getline name <file) > 0) {
        if (sub(/^0x0*/, "", name)) {
            address = name
        } else if ((getline place <file) > 0 && place ~ /^[^\/?].*:[0-9]/ && place !~ /tests\//) {
            gsub(/^(\.\/)+| \(discriminator.*/, "", place)
            frames[program, address] = frames[program, address] name "|" place ";"
        }
    }
    close(file)
}

# The first frames of the stack in field[], as lines of a message.
function stack(heading,    list, found, count, i, all, text) {
    count = split(field[5], list, " ")
    for (i = 1; i <= count; i++)
        all = all frames[field[4], list[i]]
    count = split(all, found, ";") - 1
    for (i = 1; i <= count && i <= FRAMES_SHOWN; i++) {
        sub(/\|/, ", at ", found[i])
        text = text (i == 1 ? heading "in " : INDENT "called by ") found[i] "\\n"
    }
    return text
}

# This also splits at a backslash that an n follows, which the joining then mends.
function explain(message,    lines, count, i, text) {
    count = split(message, lines, /\\n/)
    for (i = 1; i <= count; i++) {
        if (!is_stack(lines[i]))
            text = text lines[i] (i < count ? "\\n" : "")
        else if (field[2] == "stands")
            text = text stack("thread:   " field[3] " stands ")
        else
            text = text stack("crashed:  ")
    }
    return text
}

END {
    for (program in addresses)
        if (addresses[program] != "")
            look_up(program)
    for (run = 1; run <= plan_size; run++) {
        if (!(planned[run] in result))
            continue
        $0 = result[planned[run]]
        if ($4 == "fail")
            $7 = explain($7)
        print
    }
}
