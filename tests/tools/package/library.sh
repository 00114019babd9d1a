#!/bin/sh
# Usage: library.sh DIRECTORY. Copies the sources of step 7's library there, made safe to link.
# A second argument may name a lab 7, whose library is then taken instead.
#
# Each header gains a pragma for every function and variable that it declares. Source code still
# says array_grow, but the linker sees oneloop_array_grow. So a program may have an array_grow of
# its own, in any file that does not include array.h.
set -eu
step=${2:-step07_tcpserver}

# Of the lines that begin with a word, a function's has a bracket, and a variable's says extern.
declared_names() {
    sed -nE 's| */\*.*||; /^(static|typedef) /d
        s/^([a-z_A-Z][^({]*[ *])?([a-z0-9_]+)\(.*/\2/p
        s/^extern [^,]*[ *]([a-z0-9_]+(, [a-z0-9_]+)*);/\1/p' "$1" | tr -s ', ' '\n'
}

mkdir -p "$1"
cp "$step"/*.c "$1"
rm "$1/main.c"
for header in "$step"/*.h; do
    declared_names "$header" | sed 's/.*/#pragma redefine_extname & oneloop_&/' |
        sed '/^#define ONELOOP_[A-Z_]*_H$/r /dev/stdin' "$header" >"$1/${header##*/}"
done
