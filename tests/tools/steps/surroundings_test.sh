#!/bin/sh
# Runs the first commands of the README in the worst checkout that a learner is likely to have:
# cloned with autocrlf, without run bits, under CDPATH, in a directory with an awkward name.
set -eu
cd "$(dirname "$0")/../../.."
. tests/kit/expect.sh

mkdir "$scratch/origin"
git ls-files -z .gitattributes Makefile 'step0[12]*' tests | xargs -0 cp --parents -t "$scratch/origin"
cd "$scratch/origin"
git init -q
git add .
course="$scratch/Jo's course (1)"
git -c core.autocrlf=true checkout-index --all --prefix="$course/"
find "$course" -type f -exec chmod a-x {} +

# A cd that heeds CDPATH ends up among these.
mkdir -p "$scratch/decoy/step01_blocking" "$scratch/decoy/tests/tools/steps"
cd "$course"
export CDPATH="$scratch/decoy:." CFLAGS=-O0

# says TEXT ARGUMENT...: make, with those arguments, succeeds and prints the text.
says() {
    text=$1
    shift
    make "$@" >"$scratch/output" 2>&1 && grep -qF -- "$text" "$scratch/output" && return
    cat "$scratch/output"
    echo "In an awkward checkout, \"make $*\" did not end well with \"$text\"." >&2
    exit 1
}
says '+++ step02_poll/buffer.c' diff STEP=02 PART=1
says '-o server' STEP=01
says ' passed, 0 failed' -C step01_blocking test FILTER='address/*'
