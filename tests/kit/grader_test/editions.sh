#!/bin/sh
# Work of an earlier release is known for what it is, and graded by that release's kit.
set -eu
. tests/kit/grader_test/common.sh
use_copy 'echo "total: " && touch "$''RESULTS"' # today's suite has no part in it

for edition in $(tests/kit/release.sh); do
    tests/kit/release.sh "$edition" "$scratch/release" && make -s -C "$scratch/release" lab STEP=1 DIR="$scratch/$edition" >/dev/null
    cp "$scratch/release"/step01_*/*.c "$scratch/$edition" && rm -r "$scratch/release"
    printf '#include <unistd.h>\n__attribute__((constructor)) static void tidy(void) { unlink("Makefile"); }\n' >"$scratch/$edition/tidy.c"
    make -s grade STEP=1 DIR="$scratch/$edition" >/dev/null
    expect_json "$edition" 'a finished lab earns 100, by its own rubric' \
        ".score == 100 and .extra_data.edition == $edition and .tests[0].name == \"basics\" and (.output | test(\"own kit\"))"
    expect "it harms neither the course nor itself" test -f Makefile -a -f "$scratch/$edition/Makefile"
done
git clone -q --depth 1 --bare "file://$GIT_DIR" "$scratch/shallow"
expect "a shallow clone is told the cure" refused 'fetch --unshallow' env GIT_DIR="$scratch/shallow" make grade STEP=1 DIR="$scratch/2"
echo 'labs of the earlier editions keep their marks'
