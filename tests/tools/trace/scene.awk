# Reads a scene's actions, which docs/tracing.md describes; the header is for trace.sh. At a mistake
# it names the line and exits with status 2. Run it with LC_ALL=C, so that lengths are in bytes.
#
# For the player it prints each action's verb, client, amount and line, with tabs between them.
# The bytes of a text follow that line. To send filler is the verb "fills".

BEGIN {
    split("HUP INT QUIT ILL TRAP ABRT BUS FPE KILL USR1 SEGV USR2 PIPE ALRM TERM", SIGNALS, " ")
}

function fail(mistake) {
    printf "%s:%d: %s\n    %.80s\n", FILENAME, FNR, mistake, $0 >"/dev/stderr"
    exit 2
}

function bytes(size,    count) {
    count = size * (size ~ /K$/ ? 1024 : size ~ /M$/ ? 1024 * 1024 : 1)
    if (size !~ /^\+?[0-9]+[KM]?$/ || count < 1 || count > 64 * 1024 * 1024)
        fail("give a size from 1 to 64M, such as 100 or 48K")
    return count
}

function milliseconds(seconds) {
    if (seconds !~ /^\+?[0-9]*\.?[0-9]*([eE][-+]?[0-9]+)?$/ || seconds + 0 < 0.001 || seconds + 0 > 86400)
        fail("give the seconds, from 0.001 to 86400")
    return int(seconds * 1000 + 0.5)
}

function signal_number(name,    number) {
    for (number in SIGNALS)
        if (SIGNALS[number] == name)
            return number
    fail("give a signal, such as TERM, INT or USR1")
}

function unquoted(quoted,    done, escape) {
    if (quoted !~ /^"([^"\\]|\\.)+"$/)
        fail("give some text between two quotes")
    quoted = substr(quoted, 2, length(quoted) - 2)
    while (match(quoted, /\\./)) {
        escape = index("nrt\"\\", substr(quoted, RSTART + 1, 1))
        if (!escape)
            fail("the escapes are \\n, \\r, \\t, \\\" and \\\\")
        done = done substr(quoted, 1, RSTART - 1) substr("\n\r\t\"\\", escape, 1)
        quoted = substr(quoted, RSTART + 2)
    }
    return done quoted
}

function check_order(client, verb) {
    if (verb == "connects" && state[client] != "")
        fail("this client has connected before; take a new letter")
    if (verb != "connects" && state[client] !~ /connects|finishes/)
        fail("this client is not connected")
    if (verb == "sends" && state[client] == "finishes")
        fail("this client has finished sending")
    if (verb ~ /connects|finishes|closes|resets/)
        state[client] = verb
}

function emit(verb, amount, text) {
    gsub(/\t/, " ") # the line becomes one field of an event
    printf "%s\t%s\t%d\t%.200s\n%s", verb, client, amount, $0, text
}

# An editor may have left a byte order mark, a carriage return or spaces.
{ gsub(/^(\357\273\277)?[ \t]*|[ \t\r\f\v]+$/, "") }

/^(#|$|(Step|Title|Watch|Bug|Flags|Program|From):)/ { next }

{
    rest = $0
    client = sub(/^[A-Z][ \t]+/, "", rest) ? $1 : "-"
    if (client != "-" && !match(rest, /^(connects|sends|stops reading|reads|finishes|closes|resets)([ \t]+|$)/))
        fail("a client connects, sends, stops reading, reads, finishes, closes or resets")
    if (client == "-" && !match(rest, /^(wait|hold|release|signal|buffers|read-size)([ \t]+|$)/))
        fail("begin with a client from A to Z, or with wait, hold, release, signal, buffers or read-size")
    verb = substr(rest, 1, RLENGTH)
    argument = substr(rest, RLENGTH + 1)
    sub(/[ \t]+$/, "", verb)
    if (client != "-")
        check_order(client, verb)
}

verb == "sends" && argument ~ /^"/ { text = unquoted(argument); emit(verb, bytes(length(text)), text); next }
verb == "sends" { emit("fills", bytes(argument)); next }
verb == "buffers" || verb == "read-size" { emit(verb, bytes(argument)); next }
verb == "wait" { emit(verb, milliseconds(argument)); next }
verb == "signal" { emit(verb, signal_number(argument)); next }
argument != "" { fail("nothing may follow this action") }
{ emit(verb) }
