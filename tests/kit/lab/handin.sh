#!/bin/sh
# Packs what is graded into handin.tar.gz: the .c and .h files at the top, and the edition's stamp.
set -eu
# shellcheck source=tests/kit/lab/common.sh
. tests/lab/common.sh

find . -maxdepth 1 -type f \( -name '*.[ch]' -o -name edition.txt \) ! -name '.*' -printf '%P\0' |
    sort -z | tar --null -T - -czf handin.tar.gz
echo "Hand in handin.tar.gz. It holds your $(tar -tzf handin.tar.gz | grep -c '\.[ch]$') .c and .h files."
find . -name build -prune -o -name tests -prune -o -name examples -prune -o -name '.?*' -prune -o -name '*.[ch]' \
    \( -path './*/*' -o -type l \) -printf 'Left out, as it is a link or in a folder: %P\n'
to_do | cut -d : -f 3 | paste -s -d ' ' | sed -n 's/ /, /g; s/^./Still to do: &/p' | fold -s -w 100
