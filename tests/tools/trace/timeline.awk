# The short timeline: the scene's actions, and under each a line for every turn of a thread.

BEGIN {
    FS = "\t"
    WIDTH = 96
    SHORT = 32      # bytes of a message that is quoted
    MOST_LINES = 30 # under one action
}

function name(label) {
    return substr(label, index(label, ":") + 1)
}

function with_owner(text, label) {
    return label == "-" ? text : text "(" name(label) ")"
}

function bytes(size, text) {
    return size == 0 ? " the end" : size <= SHORT ? " " text : " " size " bytes"
}

function end_line() {
    sub(/:$/, "", line)
    if (shown && line != "" && ++lines <= MOST_LINES + 1)
        print lines <= MOST_LINES ? line : "          and more, which the page shows"
    line = ""
}

# Adds a phrase to the line of the thread or the client whose event this is.
function say(text,    who) {
    who = $1 == "-" ? $5 : $1
    if (who != actor)
        end_line()
    actor = who
    if (line != "" && line !~ /:$/)
        line = line ","
    if (line != "" && length(line text) >= WIDTH) {
        end_line()
        line = "           "
    }
    line = (line == "" ? sprintf("  %-7s", who) : line) " " text
}

$2 == "scene" { shown = $8 == "start"; live = $8 == "live"; if ($7 != "") print "Flags: " $7 }
$2 == "bug" { print "Bug: it " $6 "." }
$2 == "action" { end_line(); shown = 1; lines = 0; print "> " $5 }
$2 == "listen" && live { end_line(); shown = 1; MOST_LINES = 100; next }
$2 == "gets" { say("gets" bytes($6, $7)) }
$2 == "failed" { say("gets " $6) }

$2 == "wait" {
    if ($7 == "asleep" && $6 > 0)
        say("sleep for " $6 " ms")
    else if ($7 == "asleep" && !turns[$1]++)
        say("sleep in " $5)
    slept[$1] = $7 == "asleep"
}
$2 == "wait" || $2 == "ready" || $2 == "wake" { end_line() }
$2 == "ready" {
    list = ""
    for (i = 6; i < NF; i += 2)
        list = list (i > 6 ? " and " : "") name($i) ($(i + 1) == "read" ? "" : " (" $(i + 1) ")")
    say(list != "" ? "ready " list ":" : $5 < 0 ? "interrupted by a signal:" : slept[$1] ? "time is up:" : "no wait:")
}
$2 == "call" && $5 ~ /^(timers|tasks|deferred)$/ { sub(/s$/, "", $5); say($5 " " with_owner($3, $6)) }
$2 == "post" && $9 == "tasks" { say($8 == $1 ? "queue " with_owner($5, $6) : "post " with_owner($5, $6) " to " $8) }
$2 == "post" && $9 == "deferred" { say("defer " with_owner($5, $6)) }
$2 == "post" && $9 == "timers" { say("set timer") }
$2 == "drop" && $7 != "moved" { say($7 == "refused" ? "the task is refused" : "cancel timer") }
$2 == "watch" { gsub(/,/, "+", $6); say($6 == "-" ? "unwatch " name($5) : "watch " name($5) " for " $6) }

$2 == "accept" { say("accept " name($5) " as " $5 + 0) }
$2 == "recv" { say("recv " name($5) ($6 > 0 ? bytes($6, $7) : " end")) }
$2 == "send" { say("send " name($5) ($6 < $8 ? " " $6 " of " $8 " bytes" : $6 > 0 ? bytes($6, $7) : " nothing")) }
$2 == "fail" { say($5 ($6 == "-" ? "" : " " name($6)) " " $7) }
$2 == "shutdown" || $2 == "close" { say(($2 == "close" ? $6 : $2) " " name($5)) }
$2 == "protocol" { say($6) }
$2 == "consume" && $6 > 0 { say("keep " $6 " bytes of input") }
$2 == "ask" && $6 ~ /pause|resume/ && ($6 == "pause") != paused[$5] + 0 { say($6 " " name($5)); paused[$5] = $6 == "pause" }

$2 == "ring" { say(name($5) == "pipe" ? "write to the pipe" : "ring " $6) }
$2 == "start" || $2 == "quit" { say($2 " " $5) }
$2 == "sleep" { say("sleep in " $5) }
$2 == "notify" { say($5) }
$2 == "listen" { say("listen") }
$2 == "loop" { say("make a loop") }
$2 == "finish" { say("end") }

$2 == "halt" { halt = "\nIt was in " $3 ", at " $4 ", on the thread " $1 "." }
$2 == "left" { left = left "\n" $5 }
$2 == "end" { shown = 1; end_line(); print $5 halt left }
