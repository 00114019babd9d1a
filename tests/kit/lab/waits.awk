# Usage: awk -f waits.awk CHECKPOINTS FUNCTIONS BLOCKS RESULTS
# Prints the results, with "wait" for each failure of a test that reached a function still to do.
# One that only a side road would revise is no excuse.
BEGIN { FS = OFS = "\t" }

FILENAME == ARGV[1] && $5 == "optional" { side_roads = side_roads " " $3 " " }

FILENAME == ARGV[2] && $5 != "done" && !index(side_roads, " " $2 ":" $1 " ") {
    for (line = $3; line <= $4; line++)
        to_do[$2, line] = 1
}

FILENAME == ARGV[3] && ($2, $3) in to_do { reached[$1] = 1 }

FILENAME == ARGV[4] {
    run = $2 "." $3
    sub(/\//, ".", run)
    if ($5 == "fail" && (run in reached || $8 ~ /is not written yet/))
        $5 = "wait"
    print
}
