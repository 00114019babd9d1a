# Reads the first two files, rubric.txt and grave.txt, for the step that -v step=N names.
BEGIN { ceilings["ceiling"] = 80; ceilings["grave_ceiling"] = 70 } # an earlier release's rubric has neither

function reject(why) {
    print "tests/kit/rubric.txt: " why >"/dev/stderr"
    exit rejected = 2
}

FILENAME == ARGV[1] && $1 in ceilings && NF < 9 {
    if (NF != 2 || $2 !~ /^[0-9]+(\.[0-9]+)?$/ || $2 > 100)
        reject("\"" $0 "\" should give one number from 0 to 100")
    ceilings[$1] = $2 + 0
    next
}

FILENAME == ARGV[1] && NF > 0 {
    if (NF < 9 || $1 !~ /^[!-~]+$/)
        reject("\"" $0 "\" should be a topic, points for seven steps, and suites, between spaces")
    for (i = 2; i <= 8; i++)
        if ($i !~ /^[0-9]+(\.[0-9]+)?$/)
            reject("the topic " $1 " has \"" $i "\" where its points for step " i - 1 " should be")
    if ($1 in points || $1 ~ /^(name|id|(max_|graded_)?score|note|ceiling|edition|remarks|unlisted)$/)
        reject("the topic " $1 " comes twice, or is named like a column of grades.csv")
    points[$1] = $(step + 1) + 0
    for (i = 9; i <= NF; i++) {
        if ($i !~ /^(SAN=(address|thread)|[A-Za-z_][A-Za-z0-9_]*)$/)
            reject("the topic " $1 " has \"" $i "\" where a suite should be")
        if ($i in topic_of)
            reject($i " is in two topics, " topic_of[$i] " and " $1)
        topic_of[$i] = $1
        if ($i ~ /^SAN=/)
            sanitizer_of[$1] = substr($i, 5)
        else if (points[$1] > 0)
            names = names $i "\n"
    }
    if (points[$1] > 0)
        topics[++topic_count] = $1
    possible += points[$1]
}

FILENAME == ARGV[2] {
    for (i = NF == 1 ? 1 : 2; i <= NF; i++) {
        is_grave[name = NF == 1 ? $1 : $1 "/" $i] = 1
        names = names name "\n"
    }
}

FILENAME == ARGV[1] || FILENAME == ARGV[2] { next }

END {
    if (rejected)
        exit 2
    if (possible == 0)
        reject("no topic has points for step " step)
    if (ceilings["grave_ceiling"] > ceilings["ceiling"])
        reject("grave_ceiling is above ceiling")
}
