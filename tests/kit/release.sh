#!/bin/sh
# Usage: release.sh EDITION DIRECTORY, from the top of the course.
# Unpacks an earlier release there, whole. It comes from git's history, or, in the archive that
# `make dist` wrote, from tests/kit/editions/. With no arguments, lists the earlier editions.
set -eu
releases='1 2577b1e4fe4d6f83d0cfe9f137803c92ee4897cb
2 a2fcabdb992e622b98b9d70f4eb05f5ce68ccc8c'

if [ $# -eq 0 ]; then
    echo "$releases" | cut -d ' ' -f 1
    exit
fi
commit=$(echo "$releases" | awk -v edition="$1" '$1 == edition { print $2 }')
if [ -z "$commit" ]; then
    echo "This copy of the course has no tests for edition $1." >&2
    exit 2
fi

mkdir -p "$2"
if [ -f "tests/kit/editions/$1.tar.gz" ]; then
    tar -xzf "tests/kit/editions/$1.tar.gz" --no-same-owner -C "$2"
elif git cat-file -e "$commit" 2>/dev/null; then
    git -C "./$(git rev-parse --show-cdup)" archive "$commit" | tar -x --no-same-owner -C "$2"
else
    echo "Edition $1 comes from git's history, which this copy lacks. In a shallow clone," \
        'run "git fetch --unshallow". Otherwise use a full clone, or the archive of "make dist".' >&2
    exit 2
fi
