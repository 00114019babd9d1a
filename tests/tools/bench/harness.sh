# shellcheck shell=sh disable=SC2034,SC2154 # it shares its variables with run.sh
# What the experiments are made of: start a server, take one sample, stop it. run.sh sources this.
#
# A sample is the lines "name figure" that a measuring program prints. Each is filed under the
# round, a group and a row. The rows of a group are compared with its first.

bin=build/bench/bin
server=

die() {
    printf '\nbench: %s\n' "$*" >&2
    exit 1
}

# The first two CPUs that this process may use, or the same one twice.
choose_cpus() {
    cpus=$(awk '/^Cpus_allowed_list:/ { print $2 }' /proc/self/status)
    server_cpu=${cpus%%[,-]*}
    case ${cpus#"$server_cpu"} in
    -*) client_cpu=$((server_cpu + 1)) ;;
    ,*) client_cpu=$(echo "$cpus" | awk -F '[,-]' '{ print $2 }') ;;
    *) client_cpu=$server_cpu ;;
    esac
}

# Call this first. However the script then ends, it leaves no server and no file behind.
begin() {
    scratch=$(mktemp -d)
    trap 'stop; rm -rf "$scratch"' EXIT
    trap 'exit 130' INT TERM HUP
    mkfifo "$scratch/ready"
    choose_cpus
}

pin() {
    server_cpus=$server_cpu client_cpus=$client_cpu
}

unpin() {
    server_cpus=$cpus client_cpus=$cpus
}

# have NAME PROGRAM: is this optional program there? If not, it is noted as skipped.
have() {
    command -v "$2" >/dev/null && return
    echo "$1" >>"$scratch/skipped"
    return 1
}

# start COMMAND...: sets $server and $port.
start() {
    taskset -c "$server_cpus" "$@" >"$scratch/ready" 2>"$scratch/log" &
    server=$!
    exec 3<"$scratch/ready"
    read -r line <&3 || die "$1 did not start: $(cat "$scratch/log")"
    port=${line##*:}
}

stop() {
    [ -n "$server" ] || return 0
    kill "$server" 2>/dev/null || true
    wait "$server" 2>/dev/null || true
    server=
}

# nginx cannot take a free port by itself, so the floor finds one for it. It writes its pid file
# only once it has bound that port.
start_nginx() {
    start "$bin/floor"
    stop
    sed "s/PORT/$port/" tests/tools/bench/peers/nginx.conf >"$scratch/nginx.conf"
    rm -f "$scratch/nginx.pid"
    taskset -c "$server_cpus" nginx -p "$scratch" -c nginx.conf 2>"$scratch/log" &
    server=$!
    until [ -s "$scratch/nginx.pid" ]; do
        kill -0 "$server" 2>/dev/null || die "nginx did not start: $(cat "$scratch/log")"
        sleep 0.05
    done
}

# sample GROUP ROW COMMAND...
sample() {
    prefix=$(printf '%s\t%s\t%s' "$round" "$1" "$2")
    what="$1, $2"
    shift 2
    "$@" >"$scratch/sample" || die "$what failed. $(cat "$scratch/log")"
    ! grep -q '^unanswered  *[1-9]' "$scratch/sample" || die "$what left clients unanswered"
    while read -r figure value; do
        printf '%s\t%s\t%s\n' "$prefix" "$figure" "$value"
    done <"$scratch/sample" >>"$samples"
    printf . >&2
}

# measure GROUP ROW COMMAND...: one sample of a fresh server, under the command that $work holds.
measure() {
    group=$1 row=$2
    shift 2
    start "$@"
    # shellcheck disable=SC2086 # $work is a command and its arguments
    sample "$group" "$row" $work
    stop
}

# load MODE [OPTION]...: the load generator against the running server.
load() {
    taskset -c "$client_cpus" build/load --port "$port" --pid "$server" --seconds "$duration" "$@"
}

cpu_ticks() {
    awk '{ sub(/.*\) /, ""); print $12 + $13 }' "/proc/$server/stat"
}

# http_load DEPTH: wrk against the running server, for a whole number of seconds.
http_load() {
    before=$(cpu_ticks)
    taskset -c "$client_cpus" wrk --threads 1 --connections 100 --script tests/tools/bench/wrk.lua \
        --duration "$(awk -v s="$duration" 'BEGIN { print int(s + 0.999) }')" \
        "http://127.0.0.1:$port/" -- "$1" >"$scratch/wrk" || return
    awk -v ticks=$(($(cpu_ticks) - before)) -v hz="$(getconf CLK_TCK)" '
        /Socket errors|Non-2xx/ { print > "/dev/stderr"; exit 1 }
        /requests in/ { print "server_cpu_us_each", ticks / hz * 1e6 / $1 }
        /^Requests.sec/ { print "per_second", $2 }' "$scratch/wrk"
}

# profile FILE LOAD COMMAND...: runs a server under callgrind, from its start to its end.
profile() {
    file=$1 mode=$2
    shift 2
    start valgrind --tool=callgrind --callgrind-out-file="$file" "$@"
    # shellcheck disable=SC2086 # $mode is a list of arguments
    load $mode --clients 100 --size 64 || return
    stop
    grep '^summary:' "$file"
}

# count_instructions FILE COMMAND...: for one round trip. A first run, in which the clients have one
# echo each and leave, gives what starting, connecting and stopping cost.
count_instructions() {
    kept=$1
    shift
    profile "$kept" 'idle --seconds 0.001' "$@" >"$scratch/counts" || return
    profile "$kept" echo "$@" >>"$scratch/counts" || return
    awk '/^unanswered/; /^round_trips/ { trips = $2 } /^summary:/ { total[++runs] = $2 }
        END { print "instructions_each", (total[2] - total[1]) / trips }' "$scratch/counts"
}
