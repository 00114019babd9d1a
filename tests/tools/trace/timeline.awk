# The short timeline: the scene's actions, and under each a line for every turn of a thread.
#
# It leaves out what differs between machines. How a long message is cut up is the kernel's choice,
# so once a client has sent one, its sizes and repeats are not shown.

BEGIN {
    FS = "\t"
    WIDTH = 96
    SHORT = 32      # bytes of a message that is quoted
    LONG = 1000     # bytes of a message that the kernel may cut up
    MOST_LINES = 20 # under one action
}

function name(label) {
    return substr(label, index(label, ":") + 1)
}

function with_owner(text, label) {
    return label == "-" ? text : text "(" name(label) ")"
}

function bytes(client, size, text) {
    return client in bulky ? "" : size <= SHORT ? " " text : " " size " bytes"
}

function print_wrapped(    i, line, piece) {
    line = sprintf("  %-8s%s", actor " ", opening)
    for (i = 1; i <= count; i++) {
        piece = phrase[i] (i < count ? "," : "")
        if (length(line) + length(piece) > WIDTH && i > 1) {
            sub(/ $/, "", line)
            print line
            line = "            "
        }
        line = line piece " "
    }
    sub(/:? $/, "", line)
    print line
}

# Ends the line. One that this action has already had is counted, and not printed again.
function flush(    i, key) {
    key = actor opening
    for (i = 1; i <= count; i++) {
        if (times[i] > 1)
            phrase[i] = plain[i] (vague[i] ? "" : " " times[i] " times")
        key = key SUBSEP phrase[i]
    }
    # Whether a long reply takes a turn that only sends more of it is the kernel's choice too.
    if (shown && (count > 0 || opening != "") && !(unsteady && key ~ /\(write\): .send [^ ]*(.sleep[^,]*)?$/)) {
        if (key in printed)
            repeats += !unsteady
        else if (++lines <= MOST_LINES)
            print_wrapped()
        if (!live)
            printed[key]
    }
    count = unsteady = 0
    opening = ""
    split("", place)
}

# What a client has read of a long reply is told once, as a sum.
function tell_sum(client) {
    if (client in got) {
        flush()
        printf "  %-8sgets %d bytes\n", client, got[client]
        delete got[client]
    }
}

function end_action(    letter) {
    flush()
    for (letter = 65; letter <= 90; letter++)
        tell_sum(sprintf("%c", letter))
    if (lines > MOST_LINES)
        print "          and more, which the page shows"
    else if (repeats > 0)
        print "          " (repeats > 20 ? "and the same again and again" : "and the same " (repeats == 1 ? "once more" : repeats " more times"))
    lines = repeats = 0
    split("", printed)
}

function begin_line(who) {
    if (who != actor)
        flush()
    actor = who
}

# Adds a phrase. Within one callback, those with the same plain form are counted together.
function say(text, plain_form, client) {
    begin_line($1 == "-" ? $5 : $1)
    if (plain_form == "")
        plain_form = text
    if (client in bulky)
        unsteady = 1
    if (plain_form in place) {
        times[place[plain_form]]++
        return
    }
    place[plain_form] = ++count
    phrase[count] = lead_in text
    plain[count] = lead_in plain_form
    lead_in = ""
    times[count] = 1
    vague[count] = client in bulky
}

$2 == "scene" { shown = $8 == "start"; live = $8 == "live"; if ($7 != "") print "Flags: " $7 }
$2 == "bug" { print "Bug: it " $6 "." }
$2 == "action" { end_action(); shown = 1; print "> " $5 }
$2 == "listen" && live { flush(); shown = 1; MOST_LINES = 100; next }

$2 == "sends" && $6 > LONG { bulky[$5] }
$2 == "send" && $8 > LONG { bulky[name($5)] }
$2 == "gets" && ($5 in bulky) && $6 > 0 { got[$5] += $6; next }
$2 == "gets" || $2 == "failed" { tell_sum($5) }
$2 == "gets" { say($6 > 0 ? "gets" bytes($5, $6, $7) : "gets the end", $6 > 0 ? "gets" : "") }
$2 == "failed" { say("gets " $6) }

$2 == "wait" {
    lead_in = phase[$1] = ""
    if ($7 == "asleep" && $6 > 0)
        say("sleep for " $6 " ms")
    else if ($7 == "asleep" && !turns[$1]++)
        say("sleep in " $5)
    begin_line($1)
    flush()
    slept[$1] = $7 == "asleep"
}
$2 == "ready" {
    begin_line($1)
    flush()
    for (i = 6; i < NF; i += 2) {
        opening = opening (i > 6 ? " and " : "") name($i) ($(i + 1) == "read" ? "" : " (" $(i + 1) ")")
        if (name($i) in bulky)
            unsteady = 1
    }
    opening = opening != "" ? "ready " opening ": " : $5 < 0 ? "interrupted by a signal: " : slept[$1] ? "time is up: " : "no wait: "
}
$2 == "call" {
    split("", place)
    if ($5 == "timers" || $5 == "tasks" || $5 == "deferred")
        say(($5 == "deferred" ? $5 : substr($5, 1, length($5) - 1)) " " with_owner($3, $6))
    else if ($5 == "before-wait" && phase[$1] != $5)
        lead_in = "before the wait: "
    phase[$1] = $5
}
$2 == "protocol" { say($6, "", name($5)) }
$2 == "listen" { say("listen") }
$2 == "accept" { say("accept " name($5) " as " $5 + 0) }
$2 == "recv" { say("recv " name($5) ($6 > 0 ? bytes(name($5), $6, $7) : " end"), $6 > 0 ? "recv " name($5) : "", name($5)) }
$2 == "send" { say("send " name($5) bytes(name($5), $6, $7), "send " name($5), name($5)) }
$2 == "send" && ($6 < $8) != backed_up[$5] + 0 { say((backed_up[$5] = $6 < $8) ? "keep output for " name($5) : "output for " name($5) " is empty") }
$2 == "consume" && $6 > 0 { say("keep input" bytes(name($5), $6, $6 " bytes")) }
$2 == "ask" && $6 ~ /pause|resume/ && ($6 == "pause") != paused[$5] + 0 { say($6 " " name($5)); paused[$5] = $6 == "pause" }
$2 == "fail" && !($5 == "send" && $7 == "EAGAIN") { say($5 ($6 == "-" ? "" : " " name($6)) " " $7) }
$2 == "shutdown" || $2 == "close" { say(($2 == "close" ? $6 : $2) " " name($5)) }
$2 == "watch" { gsub(/,/, "+", $6); say($6 == "-" ? "unwatch " name($5) : "watch " name($5) " for " $6) }
$2 == "post" && $9 == "tasks" { say(($8 == $1 ? "queue " with_owner($5, $6) : "post " with_owner($5, $6) " to " $8)) }
$2 == "post" && $9 == "deferred" { say("defer " with_owner($5, $6)) }
$2 == "ring" { say(name($5) == "pipe" ? "write to the pipe" : "ring " $6) }
$2 == "post" && $9 == "timers" { say("set timer") }
$2 == "drop" && $7 != "moved" { say($7 == "refused" ? "the task is refused" : "cancel timer") }
$2 == "start" { say("start " $5) }
$2 == "sleep" { say("sleep in " $5) }
$2 == "notify" { say($5) }
$2 == "wake" { begin_line($1); flush() }
$2 == "loop" { say("make a loop") }
$2 == "quit" { say("quit " $5) }
$2 == "finish" { say("end") }

$2 == "halt" { halt = "It was in " $3 ", at " $4 ", on the thread " $1 "." }
$2 == "left" { left = left "\n" $5 }
$2 == "end" {
    shown = 1
    end_action()
    print $5 (halt == "" ? "" : "\n" halt) left
}
