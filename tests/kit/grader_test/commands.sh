#!/bin/sh
# make grade from end to end, on a real suite of one test: slips, bad machines, and work that misbehaves.
set -eu
. tests/kit/grader_test/common.sh
# shellcheck disable=SC2016 # the script expands them
use_copy 'FILTER=${FILTER:-echo/returns_a_line,secret/*} exec tests/real.sh "$@"'

# grade STATEMENTS [SETTINGS...]: grades $scratch/one, whose server first runs those statements.
grade() {
    printf '#include <%s.h>\n' errno pthread stdio stdlib string unistd >"$scratch/one/extra.c"
    echo "void *volatile shared; void *touch(void *arg) { return shared = arg; }
        __attribute__((constructor)) static void first(void) { if (!strcmp(program_invocation_short_name, \"server\")) { $1 } }" >>"$scratch/one/extra.c"
    shift
    make -s grade STEP=1 DIR="$scratch/one" "$@" >"$scratch/table"
}

submit one
mkdir "$scratch/hidden"
echo '#include "support/test.h"
#include "log.h"
Test(secret, holds, FROM(1, .did = "sesame")) { cr_assert(SECRET); }' >"$scratch/hidden/secret.c"
while IFS='|' read -r setting message; do
    expect "$setting is refused" refused "$message" grade '' "$setting"
done <<END
STEP=|Name a step
CLASS=.|either DIR or CLASS
HIDEN=x|no setting called HIDEN
EDITION=9|no tests for edition 9
HIDDEN=$scratch/hidden|own solution fails build/compiles
END
# shellcheck disable=SC3045 # every shell on Linux has -v
(ulimit -v 8000000 && expect "a machine without room for a sanitizer is refused" refused 'This machine cannot' grade '')
expect "none leaves a result" test ! -e "$scratch/one/results.json"

echo '#define SECRET 1' >>step01_blocking/log.h
grade '' HIDDEN="$scratch/hidden"
expect_json one "a hidden test's source is not quoted" '.score == 0 and (tostring | test("SECRET|sesame") | not)'
echo '#define SECRET 0' >>"$scratch/one/log.h"
grade '' HIDDEN="$scratch/hidden"
expect_json one 'a hidden test counts, and waits to be published' '.score == 80 and .tests[-1].visibility == "after_published"'
expect "only the instructor reads its report" test "$(grep -l sesame "$scratch/table" "$scratch/one"/results.*)" = "$scratch/table"
sed -i 's/SECRET 0/SECRET (criterion_skip_test("excused"), 1)/' "$scratch/one/log.h" && grade '' HIDDEN="$scratch/hidden"
expect_json one 'work cannot excuse itself from a test' '.score == 80'

# Right, but untidy in every way.
(
    cd "$scratch/one" && rm log.c log.h && cp socket.c 'socket copy.c' && mv main.c Main.c
    echo 'int main(void) { return 1; }' >my_client.c
    echo 'long client_send(void);' >>socket.h
    printf 'long client_send(void) {\n    return 0;\n}\n' >>socket.c
    sed -i 's/$/\r/' ./*.[ch] && echo '#error not the course' >Makefile
)
grade 'unlink("Makefile"); unlink("Main.c");'
expect_json one 'untidy work earns all, and remarks' '.score == 100 and (.output | test("log.c") and test("my_client.c") and test("Main.c"))'
expect "a server that tidies up harms nothing" test -f Makefile -a -f "$scratch/one/Makefile" -a -f "$scratch/one/Main.c"

ln -sf "$scratch/stale" "$scratch/one/results.json"
printf 'int zo\303\253 = 1\357\274\233\n#error <"&\\ \001\377>\n' >>"$scratch/one/address.c" && grade ''
expect_json one "work that does not compile earns 0, with the compiler's message" '.score == 0 and (.tests[0].output | test("zoë = 1；"))'
expect "an old result is replaced, not written through" test ! -e "$scratch/stale"
expect "the XML is valid" xmllint --noout "$scratch/one/results.xml"

# Its server leaves a child in a new session, waits until that holds a lock, and claims to have passed.
rm -r "$scratch/one" && submit one
grade 'fgetc(popen("setsid flock -s '"$scratch/held"' sh -c \"echo; sleep 600\"", "r")); puts("passed"); abort();'
expect_json one 'a server that crashes earns nothing, and is told why' '.score == 0 and (.tests[0].output | test("SIGABRT"))'
expect "its children have run" test -f "$scratch/held"
expect "none of them is left" flock -n "$scratch/held" true
grade 'pause();' TIME_LIMIT=2
expect_json one 'the time limit ends a hang' '.score == 0 and (.tests[0].output | test("2 seconds"))'

cp step06_*/*.[ch] "$scratch/one" && patch --silent -p1 -d "$scratch/one" <tests/exercises/watchdog/solution.patch
grade 'pthread_t t; pthread_create(&t, 0, touch, 0); touch(0); pthread_join(t, 0); for (int i = 0; i < 9; i++) shared = malloc(1);' STEP= NAME=watchdog
expect_json one 'in an exercise too, a leak and a race cost their points' '.score == 70 and [.tests[].score] == [80, 0, 0]'
echo 'int loop = 1; long now(void) { return loop; }' >"$scratch/one/extra.c"
expect "a global may be named like one of the tests'" env DIR="$scratch/one" FILTER='tasks/*,interleave/default_names' MODE=default tests/real.sh step06
echo 'make grade behaves'
