# shellcheck shell=sh disable=SC2034,SC2154 # it shares its variables with run.sh
# shellcheck disable=SC2086 # flags are lists
# The experiments. Each function is one round: every contender once, in turn. run.sh sources this.
#
# `figures` names the table's columns. The first is the one that is charted and compared.

experiments='steps idle trigger threads accept flood echo instructions connect memory http chat'
experiments="$experiments kv stalls tasks timers"
cost='server_cpu_us_each per_second p50_us p99_us'

# measure_step GROUP ROW N [FLAG]...: step N, with one thread serving unless a flag says otherwise.
measure_step() {
    group=$1 row=$2 number=$3
    shift 3
    [ "$number" -lt 6 ] || set -- --threads 0 "$@"
    measure "$group" "$row" step0"$number"_*/server --port 0 "$@"
}

# measure_last GROUP [PROGRAM [THREADS]]: step 7, then the reader's changed copy of it, both with
# the reader's flags.
measure_last() {
    program=${2:-server} last_flags="--port 0 --threads ${3:-0} $flags"
    measure "$1" 'step 7' "step07_tcpserver/$program" $last_flags
    [ -z "$copy" ] || measure "$1" 'your copy' "$copy/$program" $last_flags
}

measure_peer() {
    if have "$2" "$bin/$2"; then
        measure "$1" "$2" "$bin/$2"
    fi
}

experiment_steps() {
    title='One client, 64-byte round trips' figures=$cost
    work='load echo'
    for step in 1 2 3 4 5 6 7; do
        measure_step '1 client' "step $step" "$step"
    done
}

experiment_idle() {
    title='Four active clients beside idle ones' figures=$cost chart=lines
    for step in 2 3 4 5 6 7; do
        for idle in 0 100 1000 10000; do
            fits "$idle" || continue
            work="load echo --clients 4 --idle $idle"
            measure_step "step $step" "$idle idle" "$step"
        done
    done
}

experiment_trigger() {
    title='Level and edge triggering: step 7, 100 clients' figures=$cost
    for size in 64 16384; do
        work="load echo --clients 100 --size $size"
        measure_step "$size bytes" level 7
        measure_step "$size bytes" edge 7 --edge-triggered
    done
}

experiment_threads() {
    title='I/O threads: step 7, 100 clients, nothing pinned'
    figures='per_second server_cpu_us_each p50_us p99_us'
    unpin
    work='load echo --clients 100'
    for threads in 0 1 2; do
        measure_step '64 bytes' "--threads $threads" 7 --threads "$threads"
    done
}

experiment_accept() {
    title='Ways to accept: step 7, two threads, nothing pinned' figures=$cost
    unpin
    work='load connect --clients 10'
    for way in main reuseport exclusive; do
        measure_step '10 clients' "$way" 7 --threads 2 --accept "$way"
    done
}

experiment_flood() {
    title='A client that sends and never reads' figures='server_growth_kib bytes_sent'
    compare=no
    work='load flood'
    for step in 1 2 3 4 5 6 7; do
        measure_step defaults "step $step" "$step"
    done
    measure_step '64 KiB mark' 'step 7' 7 --high-water-mark 65536
}

experiment_echo() {
    title='Echo, 100 clients' figures=$cost
    for size in 64 16384; do
        work="load echo --clients 100 --size $size"
        measure "$size bytes" floor "$bin/floor"
        measure_last "$size bytes"
        measure "$size bytes" 'floor again' "$bin/floor"
        measure_peer "$size bytes" libuv
        measure_peer "$size bytes" libevent
    done
}

# measure_instructions ROW COMMAND...: keeps the profile, for callgrind_annotate.
measure_instructions() {
    row=$1
    shift
    sample '64 bytes' "$row" count_instructions "$out/callgrind.$(echo "$row" | tr ' ' _)" "$@"
}

experiment_instructions() {
    title='Echo under callgrind, 100 clients' figures=instructions_each
    have valgrind valgrind || return 0
    if have libuv "$bin/libuv"; then
        measure_instructions libuv "$bin/libuv"
    fi
    measure_instructions 'step 7' step07_tcpserver/server --port 0 --threads 0 $flags
    [ -z "$copy" ] || measure_instructions 'your copy' "$copy/server" --port 0 --threads 0 $flags
}

experiment_connect() {
    title='Connect, echo 64 bytes, close' figures=$cost
    work='load connect --clients 10'
    measure_peer '10 clients' libuv
    measure_last '10 clients'
    measure '10 clients' floor "$bin/floor"
    measure_peer '10 clients' libevent
}

experiment_memory() {
    title='Idle connections that have echoed 4 KiB' figures=server_bytes_per_client
    idle=10000
    fits "$idle" || idle=900
    work="load idle --clients $idle --size 4096"
    measure_peer "$idle clients" libuv
    measure_last "$idle clients"
    measure_peer "$idle clients" libevent
}

experiment_http() {
    title='HTTP GET /, 100 clients' figures='server_cpu_us_each per_second'
    have wrk wrk || return 0
    for depth in 1 16; do
        work="http_load $depth"
        if have nginx nginx; then
            start_nginx
            sample "$depth deep" nginx $work
            stop
        fi
        measure_last "$depth deep" examples/http_server
        [ "$depth" -ne 1 ] || measure "$depth deep" floor "$bin/floor" --http
    done
}

# With two threads, half of the sends come from a thread that is not the connection's own.
experiment_chat() {
    title='Chat: a 64-byte line to 19 others, nothing pinned'
    figures='server_cpu_us_each per_second'
    unpin
    work='load chat --clients 20'
    for threads in 0 2; do
        measure_last "--threads $threads" examples/chat_server "$threads"
    done
}

measure_kv() {
    if have redis-server redis-server; then
        measure "$1" Redis "$bin/redis"
    fi
    measure "$1" solution "$bin/kv" --port 0 $flags
    [ -z "$project" ] || measure "$1" 'your project' "$bin/kv_project" --port 0 $flags
}

experiment_kv() {
    title='The final project: 64-byte values to 50 clients, and messages to 20 subscribers'
    figures='server_cpu_us_each per_second'
    for depth in 16 1; do
        work="load get --clients 50 --depth $depth"
        measure_kv "GET, $depth deep"
        work="load publish --clients 20 --depth $depth"
        measure_kv "PUBLISH, $depth deep"
    done
}

experiment_stalls() {
    title='The final project: one client waits for the keys of another' figures=longest_ping_ms
    work='load fill'
    measure_kv '1,000,000 keys are set'
    work='load expire'
    measure_kv '500,000 keys expire'
}

experiment_tasks() {
    title='A million tasks posted from another thread' figures=ns_each
    sample tasks 'a write for each' "$bin/tasks_baseline" "$server_cpu" "$client_cpu"
    sample tasks 'step 7' "$bin/tasks" "$server_cpu" "$client_cpu"
    [ -z "$copy" ] || sample tasks 'your copy' "$bin/tasks_copy" "$server_cpu" "$client_cpu"
}

experiment_timers() {
    title='A million timers added, then cancelled' figures=ns_each
    if have libuv "$bin/timers_libuv"; then
        sample timers libuv taskset -c "$server_cpu" "$bin/timers_libuv"
    fi
    sample timers 'step 7' taskset -c "$server_cpu" "$bin/timers"
    [ -z "$copy" ] || sample timers 'your copy' taskset -c "$server_cpu" "$bin/timers_copy"
}
