# Usage: awk -v step=STEP_DIRECTORY -f answers.awk ANSWERS SUPPLIED_SOURCE... PAGE.md
# Prints a page of the book for a lab: without what is for the course only, and with the contract in
# place of each function that the lab leaves to write. ANSWERS is what blank.awk took out.
# With -v blank=1 no listing of a step stays, and a chapter ends before its code.
BEGIN { TELLING_LENGTH = 20 }

function trim(text) {
    gsub(/^ +| +$/, "", text)
    return text
}

NR == FNR {
    split($0, field, "\t")
    key = step "/" field[2] ":" field[3]
    if (field[1] == "contract")
        contract[key] = contract[key] field[4] "\n"
    else if (length(trim(field[4])) >= TELLING_LENGTH)
        telling[trim(field[4])] = key
    next
}

FILENAME !~ /\.md$/ {
    supplied = supplied $0 "\n"
    next
}

# A line that the lab's own sources have too gives nothing away.
FNR == 1 {
    for (line in telling)
        if (index(supplied, line))
            delete telling[line]
}

function stand_in(key) {
    if (shown[key]++)
        return "/* A part of " substr(key, index(key, ":") + 1) ", which is yours to write. */\n"
    return contract[key] "    /* Yours to write. */\n}\n"
}

# Whole items of a listing: each of the lab's functions goes, with the comment above it.
function without_functions(    i, name, comment, text) {
    for (i = 1; i <= fence_size; i++) {
        if (fence[i] ~ /^(\/\*| \*)/) {
            comment = comment fence[i] "\n"
            continue
        }
        name = fence[i]
        sub(/\(.*/, "", name)
        sub(/.*[ *]/, "", name)
        if (fence[i] ~ /^[a-z].*[^;]$/ && (listed ":" name) in contract) {
            while (i < fence_size && fence[i] != "}")
                i++
            text = text stand_in(listed ":" name)
        } else {
            text = text comment fence[i] "\n"
        }
        comment = ""
    }
    return text comment
}

# A listing of some lines: it goes if they are from one of the lab's functions.
function without_range(    i, text) {
    if ((listed ":" range) in contract)
        return stand_in(listed ":" range)
    text = without_functions()
    for (i = 1; i <= fence_size; i++)
        if (trim(fence[i]) in telling && index(text, fence[i]) &&
            index(telling[trim(fence[i])], listed ":") == 1)
            return stand_in(telling[trim(fence[i])])
    return text
}

# Patches, transcripts and prose may quote a line of an answer too.
function put(text,    line, at) {
    for (line in telling)
        while ((at = index(text, line)) > 0)
            text = substr(text, 1, at - 1) "..." substr(text, at + length(line))
    gsub(step "/server", "./server", text)
    printf "%s", text
}

listed != "" && $0 == "```c" {
    for (fence_size = 0; getline > 0 && $0 != "```";)
        fence[++fence_size] = $0
    if (blank && listed ~ /^step/ && !course_only)
        put("*(A blank lab leaves this listing of our code out.)*\n")
    else if (!course_only)
        put("```c\n" (range == "" ? without_functions() : without_range()) "```\n")
    listed = ""
    next
}

blank && /^## / && (invited || /^## The code/) { exit }

/^<!-- course only -->/ { course_only = 1 }
/^<!-- end -->/ { course_only = 0 }
/^> \*\*Diff\.\*\*/ { in_diff = 1 }
!/^>/ { in_diff = 0 }

/^<!-- listing / {
    listed = $3
    sub(/:$/, "", listed)
    range = / from "/ ? $4 : ""
}

!course_only && !in_diff && !/^<!--.*-->$/ { put($0 "\n") }

/^## Write it yourself/ {
    invited = 1
    print "\nNow is the time: run `make next` in the lab. The rest of the chapter " \
        (blank ? "is about our code, and is in the book." : "is best read afterwards.")
}
