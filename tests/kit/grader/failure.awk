# Tells the kinds of failure apart, by the message in a result file (see docs/testing.md).

# A debugging printf. The test that sees it would also see a wrong announcement, which is no such.
function is_stray_output(message,    line) {
    if (!match(message, /expected: on stdout, only listening on [^\\]*/))
        return message ~ /expected: nothing on stdout/
    line = substr(message, RSTART + 26, RLENGTH - 26)
    message = substr(message, RSTART + RLENGTH)
    return index(message, line) || message !~ /came: +listening on/
}

function kind_of(message) {
    if (message ~ /^not run: too many/)
        return "left_out"
    if (message ~ /^not run: /)
        return "repeat"
    if (message ~ /(ERROR|WARNING): [A-Za-z]+Sanitizer|runtime error:/)
        return "report"
    if (message ~ /is not written yet/)
        return "unwritten"
    if (message ~ /(a crash \(|was killed by )SIG[^K]|GiB of memory in use/) # SIGKILL may be the machine's doing
        return "crash"
    return is_stray_output(message) ? "stray" : "check"
}
