# Usage: awk -f suspect.awk FUNCTIONS HANDED_OUT PASSED BLOCKS RESULTS REPORT
# Prints the functions that are likeliest to cause the reported failure, as FILE:NAME:LINE, the
# likeliest first. The first three files are lists from functions.awk: of the lab now, of its
# handout, and of the lab when its tests last passed. BLOCKS is from blocks.sh.
#
# A block is suspect if the failing tests run it and the passing ones do not (Ochiai's measure), and
# a function is as suspect as its most suspect block. Other evidence multiplies that.
BEGIN {
    FS = "\t"
    SUPPLIED = 0.01 # the learner has not changed it
    CHANGED = 4     # since the tests last passed
    ON_STACK = 4    # of the learner's functions, the first that the report shows
    RAN_LAST = 1.3  # of those, the last that the reported test ran
    UNSEEN = 0.02   # the measure of a function that the reported test is not known to have run
}

FILENAME == ARGV[1] && $5 == "done" {
    weight[id = $2 ":" $1] = CHANGED
    code[id] = $7
    start[id] = $3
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

FILENAME == ARGV[6] && match($0, /[A-Za-z0-9_]+\.[ch]:[0-9]+/) && !/tests\// {
    split(substr($0, RSTART, RLENGTH), place, ":")
    id = holder[place[1], place[2]]
    if (on_stack == "" && weight[id] > SUPPLIED)
        on_stack = id
}

END {
    for (i = split(blocks[reported], list, " "); i > 0; i--) {
        id = holder[list[i]]
        measure = runs["fail", list[i]] / sqrt(failures * (runs["fail", list[i]] + runs["pass", list[i]]))
        if (measure > score[id])
            score[id] = measure
        if (weight[id] > SUPPLIED && time[reported, id] > time[reported, ran_last])
            ran_last = id
    }
    for (id in start)
        if (weight[id] > SUPPLIED && (score[id] || id == on_stack || weight[id] == CHANGED))
            print (score[id] ? score[id] : UNSEEN) * weight[id] * (id == on_stack ? ON_STACK : 1) * \
                (id == ran_last ? RAN_LAST : 1), id ":" start[id] | "sort -k 1,1gr -k 2"
}
