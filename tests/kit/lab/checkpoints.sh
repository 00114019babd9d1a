#!/bin/sh
# Usage: [BLANK=1] [SIDE=1] checkpoints.sh NN [FUNCTIONS]
# Prints that lab's checkpoints from labs.txt, one a line, with tabs between the fields: its number,
# the FILTER for its tests, its functions as FILE:NAME, its title, and "optional" for a side road.
# The functions are those that labs.txt names. Or else FUNCTIONS lists the lab's (see functions.awk),
# and each that is still to do goes to the checkpoint that names it, or failing that its file: in
# this lab, or else in an earlier one.
set -eu
awk -v lab="$1" -v listing="${2:+1}" -v blank="${BLANK:-0}" -v side="${SIDE:-0}" '
    function close_checkpoint(tests, words, kind) {
        filter[count] = tests == "" ? "*" : tests
        title[count] = words == "" ? title[count] : words
        optional[count] = kind == "optional" ? "\toptional" : ""
        count++
    }
    function claim(what) {
        if (!(what in home) || (from[count] == lab && from[home[what]] != lab))
            home[what] = count
    }
    function nearest(a, b, c) {
        return from[a] == lab ? a : from[b] == lab ? b : from[c] == lab ? c : a ? a : b ? b : c ? c : count
    }
    function show(at) {
        if (functions[at] != "" || (listing && blank && from[at] == lab && bare[at]))
            print ++shown "\t" filter[at] "\t" substr(functions[at], 2) "\t" title[at] optional[at]
    }
    BEGIN { count = 1; FS = "[ \t]+" }
    FILENAME == ARGV[1] {
        sub(/\r$/, ""); sub(/^\357\273\277/, ""); sub(/^[ \t]+/, ""); sub(/[ \t]+$/, "")
        if ($1 !~ /^0[1-7]$/ || $1 > lab || (!listing && $1 != lab))
            next
        if (count in from && from[count] != $1)
            close_checkpoint()
        from[count] = $1
        if ($2 == "test" || $2 == "optional") {
            words = $0
            sub(/^[^ \t]+[ \t]+[^ \t]+[ \t]*[^ \t]*[ \t]*/, "", words)
            close_checkpoint($3, words, $2)
            next
        }
        claim($2)
        bare[count] += NF == 2
        if (!index(title[count], $2))
            title[count] = title[count] (title[count] == "" ? "" : ", ") $2
        for (i = 3; i <= NF; i++) {
            claim($2 ":" $i)
            claim(":" $i)
            if ($1 == lab && !blank)
                order[++named] = $2 ":" $i
            if (!listing)
                functions[count] = functions[count] " " $2 ":" $i
        }
        if ($1 == lab)
            order[++named] = $2
        next
    }
    FNR == 1 && count in from { close_checkpoint() }
    $5 != "done" {
        to_do[++left] = $2 ":" $1
        sub(/\.h$/, ".c", $2)
        source[left] = $2
        place[left] = nearest(home[$2 ":" $1], $6 == "extern" ? home[":" $1] : 0, home[$2])
    }
    END {
        close_checkpoint(count in from ? "" : "echo/*", count in from ? "" : "The rest")
        for (i = 1; i <= named + 1; i++)
            for (j = 1; j <= left; j++)
                if ((order[i] == to_do[j] || (blank && order[i] == source[j]) || i > named) && !placed[j]++)
                    functions[place[j]] = functions[place[j]] " " to_do[j]
        for (pass = 1; pass <= 3; pass++)
            for (at = 1; at < count; at++)
                if (pass == (optional[at] ? 3 : at in from && from[at] && from[at] < lab ? 1 : 2) && (pass < 3 || listing || side))
                    show(at)
    }' tests/kit/labs.txt ${2:+"$2"}
