# Succeeds if the second file holds the lines of the first, where ... stands for any text within a
# line and, alone on a line, for any number of lines. With -v more=1, further lines may follow.

function pattern_of(line) {
    if (line == "...")
        return "([^\n]*\n)*"
    gsub(/[][\\.^$*+?(){}|]/, "\\\\&", line)
    gsub(/\\\.\\\.\\\./, "[^\n]*", line)
    return line "\n"
}

FILENAME == ARGV[1] { shown = shown pattern_of($0) }
FILENAME == ARGV[2] { got = got $0 "\n" }
END { exit got !~ ("^" shown (more ? "" : "$")) }
