#!/bin/sh
# Runs the benchmarks for `make bench`.
# Usage: run.sh NAMES ROUNDS DURATION DIR ARGS; an empty argument takes the default.
set -eu
export LC_ALL=C
PATH=$PATH:/usr/sbin # where Debian keeps nginx

# shellcheck source=tests/tools/bench/harness.sh
. tests/tools/bench/harness.sh
# shellcheck source=tests/tools/bench/build.sh
. tests/tools/bench/build.sh
# shellcheck source=tests/tools/bench/experiments.sh
. tests/tools/bench/experiments.sh

names=${1:-$experiments} rounds=${2:-7} duration=${3:-0.1} copy=$4 flags=$5
case $copy in
\~/*) copy=$HOME/${copy#??} ;; # Not every shell expands DIR=~/copy.
esac
out=build/bench

for name in $names; do
    case " $experiments " in
    *" $name "*) ;;
    *) die "NAME=$name is no experiment. They are: $experiments" ;;
    esac
done
case $rounds in
*[!0-9]* | 0*) die "ROUNDS takes a whole number from 1, not '$rounds'" ;;
esac
awk -v s="$duration" 'BEGIN { exit !(s ~ /^[0-9]*\.?[0-9]+$/ && s >= 0.001 && s <= 3600) }' ||
    die "DURATION takes seconds, from 0.001 to 3600, not '$duration'"
project=
if [ "$names" = kv ] && [ -n "$copy" ]; then
    project=$copy copy=
    [ -f "$project/main.c" ] || die "DIR=$project has no main.c"
    [ ! -f "$project/tcp_server.c" ] || die "DIR=$project is a copy of step 7, not a final project"
fi
[ "$names" != kv ] || names='kv stalls'
[ -z "$copy" ] || [ -f "$copy/tcp_server.c" ] ||
    die "DIR=$copy is not a copy of step 7. For a final project, add NAME=kv"

# The servers take the limit on descriptors as they find it.
# shellcheck disable=SC3045 # dash, bash and busybox all have these
descriptors=$(ulimit -Hn) && ulimit -n "$descriptors"

# fits N: is there room for that many more clients?
fits() {
    [ $(($1 + 100)) -gt "$descriptors" ] || return 0
    echo "$1 clients (ulimit -Hn is $descriptors)" >>"$scratch/skipped"
    return 1
}

begin
build_contenders
echo "Server on CPU $server_cpu, client on CPU $client_cpu. Rounds: $rounds, of $duration s a sample."
echo 'Each figure is the median of the rounds, with the lower and upper quartile in brackets.'

for name in $names; do
    samples=$out/$name.tsv chart=bars compare=yes
    : >"$samples"
    : >"$scratch/skipped"
    : >"$scratch/log"
    pin
    printf '\n%s ' "$name" >&2
    for round in $(seq "$rounds"); do
        printf '%s/%s' "$round" "$rounds" >&2
        "experiment_$name"
    done
    echo >&2

    printf '%s\n\n' "$title"
    if [ -s "$samples" ]; then
        report="awk -f tests/tools/bench/report/samples.awk -v compare=$compare"
        $report -v figures="$figures" -f tests/tools/bench/report/table.awk "$samples"
        $report -v figures="$figures" -v title="$title" -f tests/tools/bench/report/svg.awk \
            -f "tests/tools/bench/report/$chart.awk" "$samples" >"$out/bench_$name.svg"
    fi
    sort -u "$scratch/skipped" | sed 's/^/Skipped, as not available: /'
done
printf '\nThe samples and the charts are in %s/.\n' "$out"
