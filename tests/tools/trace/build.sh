#!/bin/sh
# Usage: build.sh WORK STEP PROGRAM, from the top of the tree. Builds the player, and the sources in
# WORK/source with the recorder and with PROGRAM for main.c. Prints the directory that has both.
# It is named after all that goes into them, so a second scene on the same code builds nothing.
# Flags and lists of files are split on purpose.
# shellcheck disable=SC2086
set -eu
work=$1 step=$2 program=$3
root=$PWD here=tests/tools/trace
export CC="${CC:-cc}" TEST_OBJECTS="$root/build/trace/objects" TEST_DEFINES=
flags='-std=c11 -D_GNU_SOURCE -U_FORTIFY_SOURCE -pthread -O0 -gdwarf-4'

key=$({
    echo "$CC $step $program"
    cat "$0" $here/*.[ch] $here/recorder/* $here/player/*
    cd "$work/source" && find . -name tests -prune -o -name '*.[ch]' -exec sha1sum {} + | sort
} | sha1sum)
built=build/trace/programs/${key%% *}
echo "$built"
[ ! -f "$built/server" ] || exit 0
mkdir -p "$TEST_OBJECTS" "$built"

fail() {
    echo "The server does not $1." >&2
    exit 2
}

# compile DIRECTORY FLAGS: compiles there, in parallel, the files named on stdin; prints the objects.
compile() (
    cd "$1"
    xargs -r -d '\n' -n 1 -P "$(nproc)" "$root/tests/support/compile.sh" "$flags $2" \
        >"$work/objects" || fail compile
    sed 's|.*/|build/trace/objects/|' "$work/objects" | sort
)

includes='-iquote . -iquote examples -iquote examples/http'
server=$(cd "$work/source" && {
    echo "./$program"
    find . -maxdepth 1 -name '*.c' ! -name main.c ! -path "./$program"
    [ "${program#examples/}" = "$program" ] || find examples -name '*.c' ! -name '*_server.c'
} | compile . "$includes -finstrument-functions -Werror=implicit-function-declaration")

# Only the probes see the step's headers. A server of another design is recorded without them.
cp --parents -t "$work/source" $here/recording.h $here/recorder/*
recorder=$(printf '%s\n' $here/recording.c $here/recorder/*.c | grep -v /probe_)
probes=
[ "$step" -lt 3 ] || probes=$here/recorder/probe_loop.c
[ "$step" -lt 7 ] || probes="$probes $here/recorder/probe_server.c"
seeing=$(printf '%s\n' $probes | grep . | compile "$work/source" "-iquote . -DSTEP=$step" 2>/dev/null) || {
    echo "The public part of the headers is not step $step's, so tasks and timers are not shown." >&2
    probes=
}
wraps=$(sed -n 's/^\(WRAP\|PUBLIC\)([^,]*, \([a-z0-9_]*\),.*/-Wl,--wrap=\2/p' $recorder $probes | sort -u)
recorder=$(echo "$recorder" | compile . '')
player=$(printf '%s\n' $here/recording.c $here/player/*.c | compile . '')

$CC $flags $player -o "$work/player"
$CC $flags -no-pie $server $recorder $seeing $wraps -lm -o "$work/server" || fail link
mv "$work/player" "$work/server" "$built"
