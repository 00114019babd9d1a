#!/bin/sh
# Rewrites the listings of each page. A page with a mistake is left as it is.
# Usage, from the top: refresh.sh PAGE...
set -eu
book=$(dirname "$0")
fresh=$(mktemp)
trap 'rm -f "$fresh"' EXIT

status=0
for page; do
    if ! awk -f tests/kit/lab/items.awk -f "$book/listings.awk" "$page" >"$fresh"; then
        status=1
    elif ! cmp -s "$fresh" "$page"; then
        cat "$fresh" >"$page"
        echo "refreshed $page"
    fi
done
exit $status
