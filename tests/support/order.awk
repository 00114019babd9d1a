# Usage: TEST_SOURCE=DIRECTORY awk -f order.awk PLAN
# Puts a sort key before each line of a plan, so that the most basic test comes first. Unit tests
# come before those of a whole server. A module comes before its users, whose tests include more
# headers. Then come the test's first step, the plain echo, and the order of the source.
BEGIN { FS = OFS = "\t" }

# How many headers the file includes, directly or not, that are not in seen[] yet.
function headers(file, directory, seen,    line, part, count) {
    while ((getline line <file) > 0)
        if (split(line, part, "\"") > 2 && part[1] == "#include " && !seen[part[2]]++)
            count += 1 + headers(directory part[2], directory, seen) \
                + headers(ENVIRON["TEST_SOURCE"] "/" part[2], directory, seen)
    close(file)
    return count
}

{
    file = line = directory = $7
    sub(/:[0-9]+$/, "", file)
    sub(/.*:/, "", line)
    sub(/[^\/]*$/, "", directory)
    split("", seen)
    if (!(file in weight))
        weight[file] = headers(file, directory, seen)
    printf "%d %03d %d %d %s %05d\t%s\n", $5 ~ /\/unit$/ ? 0 : $5 ~ /\/blackbox$/ ? 2 : 1, weight[file],
        $3, $1 !~ /^echo\//, substr(file, match(file, /[^\/]*$/)), line, $0
}
