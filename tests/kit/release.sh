#!/bin/sh
# Usage: release.sh [EDITION [DIRECTORY]], from the top of the course.
# Lists the earlier editions, prints one's release as a .tar.gz, or unpacks it. It comes from git's
# history, or, in the archive that `make dist` wrote, from tests/kit/editions/.
set -eu
releases='1 2577b1e4fe4d6f83d0cfe9f137803c92ee4897cb
2 a2fcabdb992e622b98b9d70f4eb05f5ce68ccc8c'

[ $# -gt 0 ] || { echo "$releases" | cut -d ' ' -f 1 && exit; }
commit=$(echo "$releases" | awk -v edition="$1" '$1 == edition { print $2 }') kept=tests/kit/editions/$1.tar.gz
if [ -z "$commit" ]; then
    echo "This course has no tests for edition $1." >&2 && exit 2
elif [ ! -f "$kept" ] && ! git cat-file -e "$commit" 2>/dev/null; then
    echo "Edition $1 comes from git's history, which this copy lacks. In a shallow clone," \
        'run "git fetch --unshallow". Otherwise use a full clone, or the archive of "make dist".' >&2 && exit 2
elif [ $# -eq 2 ]; then
    mkdir -p "$2" && "$0" "$1" | tar -xz --no-same-owner -C "$2"
elif [ -f "$kept" ]; then
    cat "$kept"
else
    git -C "./$(git rev-parse --show-cdup)" archive --format=tar.gz "$commit"
fi
