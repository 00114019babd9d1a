#!/bin/sh
# Usage: DIR=program TEST_AREA=name tests/exercises/on_library.sh, from the top of the repository.
# Runs black-box tests on a program whose directory holds only its own files. It sees the library as
# if that were installed, but the library is compiled with it, under the same sanitizer.
set -eu
set -- step07_tcpserver
. tests/support/settings.sh
if [ -n "${LIBRARY:-}" ]; then
    LIBRARY=$(absolute "$LIBRARY")
    [ -f "$LIBRARY/tcp_server.h" ] || die "LIBRARY=$LIBRARY is no lab 7: it has no tcp_server.h"
fi

whole=build/test/program-$(printf %s "$DIR" | cksum | cut -d ' ' -f 1)
rm -rf "$whole"
tests/tools/package/library.sh "$whole/include/oneloop" "${LIBRARY:-}"
for file in "$whole"/include/oneloop/*.c; do
    echo "#include <oneloop/${file##*/}>" >"$whole/oneloop-${file##*/}"
done
cp "$DIR"/*.[ch] "$whole"
chmod -R u+w "$whole"
echo "Copied $DIR, to build it with the library"
DIR=$whole TEST_MODULE_FLAGS="-Iinclude/oneloop -Iinclude ${TEST_MODULE_FLAGS:-}" exec tests/run.sh "$1"
