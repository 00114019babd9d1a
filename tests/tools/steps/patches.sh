#!/bin/sh
# Usage: patches.sh check|refresh [PATCH...]
# Keeps the patches under tests/, the bugs and the solutions, in step with the code that they quote.
# "check" names those that no longer apply. "refresh" writes each again for today's code.
#
# A patch is worked on in $work/a, a copy of its step, and $work/b, the same with the patch's change.
# They stay there after a conflict, and the next refresh takes the change from them.
set -eu
cd "$(dirname "$0")/../../.."
action=$1
shift
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# A bug names its step in a field, and an exercise in list.tsv.
find_step() {
    sed -n 's/^Step: //p' "$patch" | grep . && return
    number=$(grep "^$(basename "${patch%/*}")	" tests/exercises/list.tsv | cut -f 2)
    echo step0"$number"_*
}

# apply DIRECTORY [OPTION]
apply() {
    patch --silent --force --fuzz=0 --no-backup-if-mismatch -p1 -d "$@" <"$patch" >/dev/null 2>&1
}

copy_step() {
    rm -rf "$work"
    mkdir -p "$work/a"
    (cd "$step" && find . -name '*.[ch]' -exec cp --parents -t "../$work/a" Makefile {} +)
    cp -R "$work/a" "$work/b"
}

# Puts the newest commit of the step that the patch fits in $scratch/old.
find_base() {
    for commit in $(git rev-list HEAD -- "$step"); do
        rm -rf "$scratch/old" "$scratch/new"
        mkdir "$scratch/old"
        git -C "$step" archive "$commit" | tar -x -C "$scratch/old"
        apply "$scratch/old" --dry-run && return
    done
    return 1
}

merge() {
    copy_step
    if ! find_base; then
        # No commit to merge from: patch has only its own lines of context to go by.
        sed -n 's|^--- a/\([^	]*\).*|\1|p' "$patch" | (cd "$work/b" && xargs -r touch)
        apply "$work/b" --merge || true
        return
    fi
    cp -R "$scratch/old" "$scratch/new"
    apply "$scratch/new"
    sed -n 's|^+++ b/\([^	]*\).*|\1|p' "$patch" | while read -r file; do
        mkdir -p "$(dirname "$work/b/$file")"
        touch "$work/b/$file" "$scratch/old/$file"
        git merge-file --diff3 -L today -L before -L patched \
            "$work/b/$file" "$scratch/old/$file" "$scratch/new/$file" || true
    done
}

needs_a_hand() {
    echo "BY HAND  $patch: $1" >&2
    status=1
}

refresh() {
    if apply "$step" --dry-run; then
        copy_step
        apply "$work/b"
    elif [ ! -d "$work" ]; then
        merge
    fi
    if marked=$(grep -rl '^<<<<<<<' "$work/b"); then
        needs_a_hand "settle the markers in $(echo "$marked" | paste -s -d ' '), and run this again"
    elif diff -rq "$work/a" "$work/b" >/dev/null; then
        needs_a_hand "it would change nothing; remove it, or edit $work/b and run this again"
    else
        sed -E '/^(diff --git|---) /,$d' "$patch" >"$scratch/patch"
        # The proofs are many, and small. A bug is shown to a reader who may not know the code around it.
        case $patch in */interleave/proof/*) context=1 ;; */bugs/*) context=3 ;; *) context=2 ;; esac
        git -C "$work" diff --no-index --no-renames --no-prefix --no-color --no-ext-diff -U$context a b |
            grep -vE '^(diff --git|index|(new|deleted) file mode) ' >>"$scratch/patch"
        cmp -s "$scratch/patch" "$patch" || { cat "$scratch/patch" >"$patch" && echo "updated  $patch"; }
        rm -rf "$work"
    fi
}

# shellcheck disable=SC2046 # the course's own file names hold no spaces
[ $# -gt 0 ] || set -- $(find tests -name '*.patch' | sort)
status=0
for patch; do
    step=$(find_step 2>/dev/null)
    if [ ! -d "$step" ]; then
        echo "$patch is not a bug or a solution of one of the steps." >&2
        exit 2
    fi
    work=build/patches/$(realpath --relative-to=tests "${patch%.patch}")
    if [ "$action" = refresh ]; then
        refresh
    elif ! apply "$step" --dry-run; then
        echo "STALE    $patch"
        status=1
    fi
done
exit "$status"
