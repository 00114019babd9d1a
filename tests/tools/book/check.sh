#!/bin/sh
# Checks pages of the book against the code, and reports every mistake that it finds.
# Usage, from the top, with the programs built: check.sh PAGE...
set -eu
book=$(dirname "$0")
# A shown command must behave as it does when it is typed, not as a part of this make.
unset MAKEFLAGS MAKELEVEL MFLAGS PAGE

listings_are_fresh() {
    fresh=$(awk -f tests/kit/lab/items.awk -f "$book/listings.awk" "$1") || return
    printf '%s\n' "$fresh" | diff -u "$1" - && return
    echo "$1: stale listing; run make docs, and see that the text around it still holds"
    return 1
}

# The site is made of the pages that the contents list.
is_in_the_contents() {
    case $1 in docs/README.md) return ;; docs/*) ;; *) return ;; esac
    awk -f "$book/contents.awk" docs/README.md | grep -qF "(${1#docs/})" && return
    echo "$1: no table in docs/README.md has a row that begins with a link to it"
    return 1
}

status=0
for page; do
    is_in_the_contents "$page" || status=1
    listings_are_fresh "$page" || status=1
    awk -f "$book/site/html.awk" -f "$book/links.awk" "$page" || status=1
    awk -f "$book/names.awk" "$page" || status=1
done

# Each page gets a network and a process table of its own. So port 7000 is free, pidof finds only
# the page's servers, and whatever is still running ends with the page. Sessions mostly wait,
# so two share a core. The user is not root, since tcpdump would then want a second one to change to.
grep -lx '```console' "$@" | xargs -r -n 1 -P "$(($(nproc) * 2))" \
    unshare --map-user=1000 --map-group=1000 --keep-caps --net --pid --mount-proc --kill-child \
    "$book/session.sh" || status=1
exit $status
