# Usage: awk -f suspect.awk FUNCTIONS HANDED_OUT PASSED BLOCKS RESULTS REPORT WARNINGS
# Prints the functions that are likeliest to cause the reported failure, as FILE:NAME:LINE, the
# likeliest first. The first three files are lists from functions.awk: of the lab now, of its
# handout, and of the lab when a checkpoint last passed. BLOCKS is from blocks.sh.
#
# A block is suspect if the failing tests run it and the passing ones do not (the DStar measure), and
# a function is as suspect as its most suspect block. Other evidence multiplies that, by weights that
# were fitted to the mistakes of labs_test.sh.
BEGIN {
    FS = "\t"
    SUPPLIED = 0.01 # the learner has not changed it
    CHANGED = 10    # since a checkpoint last passed
    WARNED = 8      # by the compiler
    ON_STACK = 2    # of the learner's functions, the first in a stack of a crash or a sanitizer's report
    RAN_LAST = 2    # of those, the last that the reported test ran
    HELPER = 1.3    # a static function's fault shows in its caller's result
    UNSEEN = 0.02   # the measure of a function that the reported test is not known to have run
}

# The function at the first FILE:LINE in the line.
function mentioned(    place) {
    if (!match($0, /[A-Za-z0-9_]+\.[ch]:[0-9]+/) || /tests\//)
        return ""
    split(substr($0, RSTART, RLENGTH), place, ":")
    return holder[place[1], place[2]]
}

FILENAME == ARGV[1] && $5 == "done" {
    weight[id = $2 ":" $1] = CHANGED
    code[id] = $7
    start[id] = $3
    helper[id] = $6 == "static"
    for (line = $3; line <= $4; line++)
        holder[$2, line] = id
}

FILENAME == ARGV[2] && code[$2 ":" $1] == $7 { weight[$2 ":" $1] = SUPPLIED }
FILENAME == ARGV[3] && code[$2 ":" $1] == $7 && weight[$2 ":" $1] == CHANGED { weight[$2 ":" $1] = 1 }

FILENAME == ARGV[4] && ($2, $3) in holder {
    blocks[$1] = blocks[$1] " " $2 SUBSEP $3
    if ($4 > time[$1, holder[$2, $3]])
        time[$1, holder[$2, $3]] = $4
}

FILENAME == ARGV[5] && $5 ~ /pass|fail/ && $8 !~ /^not run: / {
    run = $2 "." $3
    sub(/\//, ".", run)
    split("", counted)
    for (i = split(blocks[run], list, " "); i > 0; i--)
        if (!counted[list[i]]++)
            runs[$5, list[i]]++
    failures += $5 == "fail"
}

FILENAME == ARGV[6] && /^FAIL / {
    split($0, word, /[ (),]+/)
    reported = word[3] "." word[4]
    sub(/\//, ".", reported)
}

# Where a thread stands in a hang says little: it waits for what another function has left undone.
FILENAME == ARGV[6] && /Sanitizer|runtime error|crashed:|(allocated|freed) by/ { new_stack = 1 }
FILENAME == ARGV[6] && new_stack && weight[id = mentioned()] > SUPPLIED {
    on_stack[id] = 1
    new_stack = 0
}

# A test of schedules notes no blocks, but shows its last steps.
FILENAME == ARGV[6] && /^ +[|] / && (id = mentioned()) != "" { score[id] = /FAILS HERE/ ? 3 : 1 }

FILENAME == ARGV[7] { warned[mentioned()] = 1 }

END {
    for (i = split(blocks[reported], list, " "); i > 0; i--) {
        id = holder[list[i]]
        failed = runs["fail", list[i]]
        measure = failed * failed / (runs["pass", list[i]] + failures - failed + 0.5)
        if (measure > score[id])
            score[id] = measure
        if (weight[id] > SUPPLIED && time[reported, id] > time[reported, ran_last])
            ran_last = id
    }
    for (id in start)
        if (weight[id] > SUPPLIED && (score[id] || on_stack[id] || weight[id] == CHANGED))
            print (score[id] + UNSEEN) * weight[id] * (on_stack[id] ? ON_STACK : 1) * (warned[id] ? WARNED : 1) * \
                (id == ran_last ? RAN_LAST : 1) * (helper[id] ? HELPER : 1), id ":" start[id] | "sort -k 1,1gr -k 2"
}
