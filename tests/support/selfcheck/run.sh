#!/bin/sh
# Shows that the harness notices what it is there to notice, and takes a learner's directory as it is.
set -eu
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
lab="$scratch/my lab"

# expect pass|fail TEXT VARIABLE=VALUE...: runs the tests on the lab, and looks for the text.
expect() {
    wanted=$1 text=$2
    shift 2
    make test STEP=2 DIR="$lab/" RESULTS="$scratch/results" "$@" >"$scratch/log" 2>&1 &&
        got=pass || got=fail
    if [ "$got" != "$wanted" ] || ! grep -qF -- "$text" "$scratch/log"; then
        cat "$scratch/log"
        echo "make test $* should $wanted and print: $text"
        exit 1
    fi
    echo "ok: $text"
}

# result NAME pass|fail|skip TEXT: what the latest run's result file says of faulty/NAME.
result() {
    grep "	faulty/$1	.*	$2	" "$scratch/results" | grep -qF -- "$3" && return
    cut -c 1-500 "$scratch/results"
    echo "faulty/$1 should $2 and say: $3"
    exit 1
}

# shows TEXT COUNT: that many lines of the latest report have the text.
shows() {
    [ "$(grep -cF -- "$1" "$scratch/log")" -eq "$2" ] && return
    cat "$scratch/log"
    echo "$2 lines of that should have: $1"
    exit 1
}

# spoil STATEMENTS: the lab's main begins with them, and its file looks older than any object.
spoil() {
    sed "1i #include <unistd.h>
        /^int main(/s/\$/ $1/" step02_poll/main.c >"$lab/main.c"
    touch -t 200001010000 "$lab/main.c"
}

mkdir "$lab"
for file in step02_poll/*.[ch]; do
    sed 's/$/\r/' "$file" >"$lab/${file##*/}"
done
echo 'int from_an_extra_file;' >"$lab/extra file.c"
echo 'this Makefile is never read' >"$lab/Makefile"
line=FILTER=echo/returns_a_line
faulty=EXTRA=tests/support/selfcheck/faulty.c

expect pass 'total: 1 passed, 0 failed' $line
HOME=$scratch expect pass 'step02: 1 passed' $line DIR=\~/'my lab'
expect fail 'No test ran' FILTER=no/such_test

expect fail 'total: 4 passed, 11 failed' $faulty FILTER='faulty/*'
result check fail 'came:     2'
result hang fail 'a hang'
result crash fail 'a crash (SIGABRT)'
result flood fail 'a flood of output'
result early_exit fail 'an exit with status 0'
result forged_pass fail 'an exit with status 0'
result forged_skip fail 'an exit with status 77'
result text fail 'a remark\nexpected: ("this") == ("that")\ncame:     "this" and "that"'
result disabled skip 'it is disabled'
result exit_code fail 'cannot set .signal or .exit_code'
result orphan fail 'left behind: '
orphan=$(sed -n 's/.*left behind: \([0-9]*\).*/\1/p' "$scratch/results")
[ ! -d "/proc/$orphan" ] || { echo "process $orphan outlived its test" && exit 1; }

expect fail 'LeakSanitizer' $faulty FILTER=faulty/leak,faulty/overflow,faulty/glutton SAN=address
result glutton fail 'more than 2 GiB'
result overflow fail 'runtime error'
expect fail 'data race' $faulty FILTER=faulty/race SAN=thread

setarch -L make test STEP=1 SAN=thread $line

TEST_MODULE_FLAGS="-include $PWD/tests/support/selfcheck/equivalents.h" \
    make test STEP=4 FILTER='socket/*,poller/*,timers/*,signals/*'

spoil 'puts("debugging"); if (access("Makefile", F_OK) == 0) return 1;'
expect pass 'total: 1 passed' $line
spoil 'for (int i = 0; i < 9; i++) { void *volatile p = malloc(9); (void)p; }'
expect fail 'LeakSanitizer' $line SAN=address
spoil 'oops'
expect fail 'build/compiles' $line

at="main, at main.c:$(grep -n '^int main' "$lab/main.c" | cut -d : -f 1)"
spoil 'void (*volatile nothing)(void) = NULL; nothing();'
expect fail "crashed:  in $at" FILTER='echo/*'
shows 'was killed by SIGSEGV' 1
shows FAIL 1
spoil 'for (;;) continue;'
TEST_PATIENCE=0.5 expect fail "thread:   main stands in $at" $line

cp step02_poll/main.c "$lab"
sed -i '/^ssize_t socket_send(/s/{/{ for (;;) pause();/' "$lab/socket.c"
TEST_PATIENCE=0.5 expect fail 'main stands in socket_send' $faulty FILTER=faulty/stuck_in_a_module,echo/returns_a_line
shows 'main stands in socket_send' 2

# A program of another shape gets the black-box tests, unless it is a lab.
rm "$lab"/*
cat step01_blocking/*.c | sed 's|^#include "|&../headers/|' >"$lab/echo.c"
cp -R step01_blocking "$scratch/headers"
expect pass 'unit/* (default): left out' STEP=1 FILTER='address/*,echo/returns_a_line'
shows 'address.h: No such file' 1
mkdir "$lab/tests" && touch "$lab/tests/run.sh"
expect fail build/compiles STEP=1 FILTER='address/*,echo/returns_a_line'
