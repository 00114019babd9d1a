# Usage: awk -f suspect.awk FUNCTIONS HANDED_OUT PASSED LAST HINTS BLOCKS RESULTS REPORT WARNINGS
# Prints the functions that are likeliest to cause the reported failure, as FILE:NAME:LINE, the
# likeliest first. The first four files are lists from functions.awk: of the lab now, of its handout,
# of the lab when a checkpoint last passed, and when no test last failed. BLOCKS is from blocks.sh.
#
# A block is suspect if the failing tests run it and the passing ones do not (the DStar measure), and
# a function is as suspect as its most suspect block. Other evidence multiplies that, by weights that
# were fitted to the mistakes of labs_test.sh.
BEGIN {
    FS = "\t"
    CHANGED = 50   # since a checkpoint last passed
    RECENT = 2.4   # since no test last failed
    WARNED = 40    # by the compiler
    OMITS = 25     # a call or an assignment that its last hint lists. No block shows what is missing
    ENDED = 3      # the reported test: it ran last, or it began a failure that its callers passed on
    HELPER = 2     # a static function's fault shows in its caller's result
    ON_STACK = 1.5 # the first of the learner's functions in a stack of a crash or a sanitizer's report
    UNSEEN = 0.02  # the measure of a function that no failing test is known to have run
}

# The function at the first FILE:LINE in the line.
function mentioned(    place) {
    if (!match($0, /[A-Za-z0-9_]+\.[ch]:[0-9]+/) || /tests\//)
        return ""
    split(substr($0, RSTART, RLENGTH), place, ":")
    return holder[place[1], place[2]]
}

# How the files of coverage name a run of a test.
function run_of(test, mode) {
    sub(/\//, ".", test)
    return test "." mode
}

function returns_failure(block,    place, line, count) {
    split(block, place, SUBSEP)
    for (count = 0; count < place[2] + 0; count++)
        getline line <place[1]
    close(place[1])
    return line ~ /return (false|-1|NULL);/
}

FILENAME == ARGV[1] && $5 == "done" {
    code[id = $2 ":" $1] = $7
    start[id] = $3
    helper[id] = $6 == "static"
    for (line = $3; line <= $4; line++)
        holder[$2, line] = id
}

FILENAME == ARGV[2] && code[$2 ":" $1] == $7 { delete start[$2 ":" $1] } # not the learner's work
FILENAME == ARGV[3] && code[$2 ":" $1] == $7 { passed[$2 ":" $1] = 1 }
FILENAME == ARGV[4] && code[$2 ":" $1] == $7 { older[$2 ":" $1] = 1 }

FILENAME == ARGV[5] && /^[a-z]/ { hinted = $1; listing = 0 }
FILENAME == ARGV[5] && (listing += sub(/^  Ours uses/, "")) { uses[hinted] = uses[hinted] $0 }

FILENAME == ARGV[6] && holder[$2, $3] in start {
    if (!(($1, $2, $3) in time))
        blocks[$1] = blocks[$1] " " $2 SUBSEP $3
    if ($4 > time[$1, $2, $3])
        time[$1, $2, $3] = $4
}

FILENAME == ARGV[7] && $8 !~ /^not run: / {
    for (i = split(blocks[run_of($2, $3)], list, " "); i > 0; i--)
        runs[$5, list[i]]++
    failures += $5 == "fail"
}

FILENAME == ARGV[8] && /^FAIL / {
    split($0, word, /[ (),]+/)
    reported = run_of(word[3], word[4])
}

FILENAME == ARGV[8] {
    call_failed = call_failed || (wanted_success && /^ +came: +false$/)
    wanted_success = /^ +expected: [^!]*$/
}

# Where a thread stands in a hang says little: it waits for what another function has left undone.
FILENAME == ARGV[8] && /Sanitizer|runtime error|crashed:|(allocated|freed) by/ { new_stack = 1 }
FILENAME == ARGV[8] && new_stack && (id = mentioned()) in start {
    on_stack[id] = 1
    new_stack = 0
}

# A test of schedules notes no blocks, but shows its last steps.
FILENAME == ARGV[8] && /^ +[|] / && (id = mentioned()) != "" { score[id] = /FAILS HERE/ ? 3 : 1 }

FILENAME == ARGV[9] { warned[mentioned()] = 1 }

# The code has no spaces.
function omits(id,    list, i, field) {
    for (i = split(uses[substr(id, index(id, ":") + 1)], list, " "); i > 0; i--) {
        sub(/[,.]$/, "", list[i])
        field = substr(list[i], 2)
        if (sub(/\)$/, "", list[i]) && !index(code[id], list[i]))
            return 1
        if (list[i] ~ /^\./ && code[id] !~ field "(\\[[^]]*\\])?([-+|]?=[^=]|\\+\\+|--)|(\\+\\+|--)[a-z_>.-]*" field)
            return 1
    }
    return 0
}

function ended_it(    list, i, first, last) {
    for (i = split(blocks[reported], list, " "); i > 0; i--) {
        if (last == "" || time[reported, list[i]] > time[reported, last])
            last = list[i]
        if (call_failed && !passed[holder[list[i]]] && returns_failure(list[i]) &&
            (first == "" || time[reported, list[i]] < time[reported, first]))
            first = list[i]
    }
    return holder[first != "" ? first : last]
}

END {
    # A test that waits has passed its checks so far.
    for (block in holder) {
        failed = runs["fail", block]
        measure = failed * failed / (runs["pass", block] + runs["wait", block] / 2 + failures - failed + 0.5)
        if (measure > score[holder[block]])
            score[holder[block]] = measure
    }
    ended = ended_it()
    for (id in start) {
        weight = passed[id] ? 1 : CHANGED * (omits(id) ? OMITS : 1)
        weight *= (older[id] ? 1 : RECENT) * (warned[id] ? WARNED : 1) * (id == ended ? ENDED : 1)
        weight *= (helper[id] ? HELPER : 1) * (on_stack[id] ? ON_STACK : 1) * (score[id] + UNSEEN)
        if (weight >= 1 || on_stack[id]) # with less evidence, a name would only mislead
            print weight, id ":" start[id] | "sort -k 1,1gr -k 2"
    }
}
