#!/bin/sh
# Usage: [DIR=attempt] tests/exercises/exercise.sh [NAME], from the top of the repository.
# Lists the exercises, says how to begin one, or runs its tests on the attempt in DIR.
set -eu
name=${1:-}

list() {
    awk -F '\t' '!/^#/ { printf "  chapter %d  %-22s %s\n", $1 == "kv" ? 9 : $2, $1, $3 }' \
        tests/exercises/list.tsv
}

if [ -z "$name${DIR:-}" ]; then
    echo "These exercises have tests. Each is set out in its chapter."
    list
    echo "To begin one: make exercise NAME=select"
    exit
fi

step=$(name=$name awk -F '\t' '!/^#/ && $1 == ENVIRON["name"] { print $2 }' tests/exercises/list.tsv)
if [ -z "$step" ]; then
    printf 'NAME must be one of these, not "%s":\n%s\n' "$name" "$(list)" >&2
    exit 2
fi
directory=$(echo step0"$step"_*)

home=${TEST_SUITE:-$PWD/tests}/exercises

if [ "$name" = kv ] && [ -z "${DIR:-}" ]; then
    cat <<END
The task and its hints are in docs/09_final_project.md. Begin with an empty file:
    mkdir ~/kv && touch ~/kv/main.c
Check the stages up to the one that you are at, from 1 to 11:
    make exercise NAME=kv DIR=~/kv STAGE=1
A solution is in tests/exercises/kv/solution/.
END
    exit
fi

if [ "$name" = kv ]; then
    case ${STAGE:=11} in
    [1-9]) stages="kv0[1-$STAGE]_*" ;;
    10) stages='kv0*,kv10_*' ;;
    11) stages='kv*' ;;
    *) echo "STAGE takes a number from 1 to 11, not \"$STAGE\"" >&2 && exit 2 ;;
    esac
    # For the injector's longest_turn.
    export TEST_MODULE_FLAGS=-fsanitize-coverage=trace-pc
    export LDFLAGS="${LDFLAGS:-} -Wl,--wrap=__sanitizer_cov_trace_pc"
    TEST_SUITE=$home TEST_AREA=kv FILTER=${FILTER:-$stages} exec tests/exercises/on_library.sh
fi

if [ -z "${DIR:-}" ]; then
    cat <<END
The task and its hints are at the end of docs/${directory#step}.md. Work in a copy of the step:
    cp -R $directory ~/$name
Check your attempt:
    make exercise NAME=$name DIR=~/$name
To try the solution, apply it to a fresh copy:
    patch -d COPY -p1 <tests/exercises/$name/solution.patch
END
    exit
fi

suite=$(echo "$name" | tr - _)
EXTRA=$home/$name/test.c FILTER=${FILTER:-$suite/*} exec tests/run.sh "$directory"
