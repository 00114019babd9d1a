# shellcheck shell=sh disable=SC2034 # the callers use the variables set here
# What the grader's scripts share. grade.sh sets GRADE_STEP and GRADE_PLACE for all of them.

step=$GRADE_STEP place=$GRADE_PLACE work=$GRADE_PLACE/work
number=$(echo "$step" | cut -c 6)
CURRENT_EDITION=3
LONGEST_RUN=900

# Whatever ends a script of the grader leaves the work not graded, with this as the cause.
refuse() {
    printf '%s\n' "$@" >&2
    exit 2
}

# results_of SUBMISSION: prints where its results go, without .json or .xml.
results_of() {
    if [ -d "$1" ]; then printf %s "$1/results"; else printf %s "$1.results"; fi
}

# as_typed FILES...: without comments, and an editor's byte order mark, carriage returns and no-break spaces.
as_typed() {
    LC_ALL=C sed 's/\r/\n/g; s/\xef\xbb\xbf\|\xc2\xa0/ /g' "$@" 2>/dev/null | LC_ALL=C sed 's/#.*//'
}

# Copies stdin as UTF-8 text, without control characters but tabs and newlines.
printable() {
    iconv -c -f UTF-8 -t UTF-8 | LC_ALL=C.UTF-8 sed 's/[^[:print:]\t]/?/g'
}

# list_tests FILES...: prints SUITE/NAME for the tests in them, and for the hidden ones.
list_tests() {
    sed -nE '/^\s*Test\(\s*$/N; s|^\s*Test\(\s*(\w+),\s*(\w*).*|\1/\2|p' "$@" ${TEST_HIDDEN:+"$TEST_HIDDEN"/*.c}
}

# report FORMAT [AWK_ARGUMENTS...]: prints the score that result files come to; see score.awk.
report() {
    format=$1
    shift
    LC_ALL=C awk -v step="$number" -v format="$format" -f tests/kit/grader/failure.awk \
        -f tests/kit/grader/rubric.awk -f tests/kit/grader/score.awk \
        -f tests/kit/grader/formats.awk "$place/rubric.txt" "$place/grave.txt" "$@"
}

# Every suite that has points, and every grave test, must exist. So must every lab that labs.txt names.
check_names() {
    list_tests tests/*/*.c tests/exercises/*/*.c | sed 'p; s|/.*||' >"$place/known"
    names=$(report names) || exit
    unknown=$(echo "$names" | grep -vxFf "$place/known" | paste -s -d ' ')
    [ -z "$unknown" ] || refuse "rubric.txt or grave.txt names what no test is called: $unknown. Is it misspelt, or is HIDDEN= missing?"
    unknown=$(as_typed tests/kit/labs.txt | awk 'NF > 0 && $1 !~ /^0[1-7]$/ { print $1; exit }')
    [ -z "$unknown" ] || refuse "tests/kit/labs.txt: \"$unknown\" is no lab: they are 01 to 07"
}

# confined SECONDS SAN COMMAND...: the limit on memory is there for the compiler, and the one on
# files for whatever is printed. A sanitizer could not start under the first. Status 124 is a timeout.
confined() (
    seconds=$1 sanitizer=$2
    shift 2
    # shellcheck disable=SC3045 # every shell on Linux has -d
    [ -n "$sanitizer" ] || ulimit -d 2097152 || exit 125
    ulimit -f 131072 || exit 125
    exec "$place/confine" timeout --foreground "$seconds" "$@" </dev/null 9>&-
)

# check_machine SANITIZERS...: a program that cannot be wrong must pass, just as a submission would.
check_machine() {
    mkdir -p "$place/probe"
    echo 'int main(void) { return 0; }' >"$place/probe/main.c"
    for san in '' "$@"; do
        confined "$LONGEST_RUN" "$san" env DIR="$place/probe" SAN="$san" MODE=default FILTER='machine/*' TEST_HIDDEN= \
            EXTRA=tests/kit/grader/machine.c RESULTS="$place/probe/results.tsv" tests/run.sh step01 >"$place/probe/log" 2>&1 ||
            refuse "This machine cannot run the tests${san:+ with SAN=$san}, so it cannot grade." \
                "They need loopback, 2 GiB, free disk, ptrace(2), and no limit in \`ulimit -v\`." \
                "$(head -n 20 "$place/probe/log")"
    done
}

count_unwritten() {
    cat "$work/source"/*.c | grep -ac '^[[:space:]]*unwritten(' || true
}
