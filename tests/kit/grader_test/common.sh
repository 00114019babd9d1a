# shellcheck shell=sh
# What the grader's own tests share, beyond expect.sh.
. tests/kit/expect.sh

# refused TEXT COMMAND...: it fails, with that text in its message.
refused() {
    text=$1
    shift
    ! "$@" >"$scratch/log" 2>&1 && grep -qF -- "$text" "$scratch/log" && return
    cat "$scratch/log" >&2 && false
}

# use_step NUMBER: makes the grader's parts usable one by one, with an empty place to work in.
use_step() {
    GRADE_STEP=$(echo step0"$1"_*)
    export GRADE_STEP GRADE_PLACE="$scratch/place" EXERCISE='' EDITION=''
    . tests/kit/grader/common.sh
    rm -rf "$place" && mkdir -p "$work"
    for file in rubric.txt grave.txt; do as_typed tests/kit/$file >"$place/$file"; done
}

# total: the score that the result files in $work come to.
total() {
    report json unwritten="${unwritten:-0}" "$work"/*.tsv | jq .score
}

# holds CONDITION: in awk's arithmetic.
holds() {
    awk "BEGIN { exit !($1) }"
}

# submit FOLDER: a copy of step 1, there in $scratch.
submit() {
    mkdir -p "$scratch/$1" && cp step01_*/*.[ch] tests/kit/lab/unwritten.h "$scratch/$1"
}

# use_copy SCRIPT: goes to a copy of the course with one topic, in which the script stands for tests/run.sh.
use_copy() {
    mkdir -p build/test "$scratch/a course/build"
    cp -R Makefile step0* tests "$scratch/a course"
    ln -s "$PWD/build/test" "$scratch/a course/build"
    GIT_DIR=$(git rev-parse --absolute-git-dir) && export GIT_DIR
    cd "$scratch/a course" && cp tests/run.sh tests/real.sh && printf '#!/bin/sh\n%s\n' "$1" >tests/run.sh
    printf '%s\n' 'ceiling 80' 'echo 90 90 90 90 90 90 90 echo' 'memory 10 10 10 10 10 10 10 SAN=address' >tests/kit/rubric.txt
}
