#!/bin/sh
# Proves that the final project's tests ask for what Redis does, that the solution passes them and a
# server that does nothing passes none, and that Redis's own clients and three
# client libraries can use the solution. .ci/parts/66-kv installs those.
set -eu
. tests/tools/bench/harness.sh
begin
unpin
export RESULTS="$scratch/results.tsv"

echo 'The tests, on Redis'
shared=$(sed -n 's|^Test(\(kv[a-z0-9_]*\), \([a-z0-9_]*\),.*|\1/\2|p' tests/exercises/kv/*.c |
    grep -v '_unlike_redis$' | paste -s -d ,)
make -s exercise NAME=kv DIR=tests/exercises/kv/redis FILTER="$shared"

echo 'The tests, on the solution'
make -s exercise NAME=kv DIR=tests/exercises/kv/solution SAN=address
[ "$(grep -vc _unlike_redis "$RESULTS")" -eq "$(echo "$shared" | tr , '\n' | wc -l)" ] ||
    die 'a test was not run on Redis'

echo 'The tests, on a server that says nothing'
mkdir "$scratch/mute"
sed '/connection_send/d' step07_tcpserver/main.c >"$scratch/mute/main.c"
TEST_PATIENCE=0.3 make -s exercise NAME=kv DIR="$scratch/mute" >"$scratch/log" 2>&1 || true
awk -F '\t' '$5 != "fail" { print; wrong = 1 } END { exit wrong || NR < 10 }' "$RESULTS" ||
    die "each should fail. $(tail -n 20 "$scratch/log")"

use_libraries() {
    timeout 200 node .ci/redis_clients.mjs "$port"
    timeout 200 /usr/bin/python3 .ci/redis_clients.py "$port" # Debian's, which has python3-redis
}

echo 'The client libraries, on Redis'
cc -o "$scratch/redis" tests/exercises/kv/redis/main.c
start "$scratch/redis"
use_libraries
stop

echo "The client libraries and Redis's own clients, on the solution"
make -s -j "$(nproc)" install PREFIX="$scratch/prefix"
# shellcheck disable=SC2046 # a list of flags
cc -O2 -o "$scratch/kv" tests/exercises/kv/solution/*.c \
    $(PKG_CONFIG_LIBDIR=$scratch/prefix/lib/pkgconfig pkg-config --cflags --libs oneloop)
start "$scratch/kv" --port 0
use_libraries

cli() {
    timeout 20 redis-cli -h 127.0.0.1 -p "$port" "$@"
}

# expect OUTPUT ARGUMENT...
expect() {
    wanted=$1
    shift
    got=$(cli "$@")
    [ "$got" = "$wanted" ] || die "redis-cli $*: expected '$wanted', got '$got'"
}

expect PONG ping
expect OK -x set program <"$scratch/kv"
cli get program | head -c -1 | cmp - "$scratch/kv"
printf 'SET a 1 EX 100\r\nINCR a\r\n' | cli --pipe | grep -x 'errors: 0, replies: 2'
expect 2 get a

timeout 60 redis-benchmark -h 127.0.0.1 -p "$port" -t ping,set,get,incr -n 3200 -P 16 -c 1 --csv
timeout 60 redis-benchmark -h 127.0.0.1 -p "$port" -t set,get -n 3200 -r 1000 --csv
expect 3200 get counter:__rand_int__
