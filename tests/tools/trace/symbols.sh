#!/bin/sh
# Usage: symbols.sh PROGRAM <RAW >EVENTS. Puts names in place of the recorder's numbers. A field
#     @ADDRESS   becomes two, the function and FILE:LINE
#     &ADDRESS   becomes the function
#     :ADDRESS   becomes FILE:LINE
#     %INDEX     becomes the thread's name, from its "name" event
#     *OBJECT    becomes a client's label in the same way, or "-"
# At the end it tells of the tasks that a sleeping thread has not run.
set -eu
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cat >"$work/raw"
tr '\t' '\n' <"$work/raw" | sed -n 's/^[@&:]\([0-9a-f]\{1,16\}\)$/\1/p' | sort -u >"$work/addresses"
addr2line -f -e "$1" <"$work/addresses" >"$work/answers"
paste "$work/addresses" - - <"$work/answers" >"$work/symbols"

awk -F '\t' -v OFS='\t' '
    pass == 1 {
        sub(/ \(discriminator.*/, "", $3)
        sub(/^(\.\/)+/, "", $3)
        sub(/^__wrap_/, "", $2)
        sub(/^\?\?$/, "library_function", $2)
        if ($3 ~ /\?|^\//)
            $3 = "-"
        name["&" $1] = $2
        name[":" $1] = $3
        name["@" $1] = $2 OFS $3
    }
    pass == 2 && $2 == "name" && $1 ~ /^%/ {
        gsub(/[^A-Za-z0-9_.]/, "_", $5)
        name[$1] = taken[$5]++ ? $5 "_" substr($1, 2) : $5
    }
    pass == 2 && $2 == "name" && $1 ~ /^\*/ { name[$1] = $5 }
    pass == 3 && $2 != "name" {
        for (i = 1; i <= NF; i++)
            if ($i in name)
                $i = name[$i]
            else if ($i ~ /^%[0-9]+$/)
                $i = "thread" substr($i, 2)
            else if ($i ~ /^\*[0-9]+$/)
                $i = "-"
        print
        $0 = $0 # an address may have become two fields
    }
    pass == 3 && $2 == "post" && $9 == "tasks" { queued[$7] = $8 }
    pass == 3 && ($2 == "call" || $2 == "drop") { delete queued[$2 == "call" ? $7 : $5] }
    pass == 3 && $2 == "wait" { asleep[$1] = $7 == "asleep" }
    pass == 3 && $2 == "ready" { asleep[$1] = 0 }
    END {
        for (id in queued)
            if (asleep[queued[id]])
                tasks[queued[id]]++
        for (thread in tasks)
            print "-", "left", "-", "-", thread " sleeps with " (tasks[thread] == 1 ? "a task" : tasks[thread] " tasks") " in its queue."
    }' pass=1 "$work/symbols" pass=2 "$work/raw" pass=3 "$work/raw"
