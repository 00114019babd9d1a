# shellcheck shell=sh disable=SC2034,SC2154 # it shares its variables with run.sh
# Builds the contenders, afresh for each run, since a peer may have come or gone. run.sh sources
# this. BENCH_CC is the compiler with its flags.

peers=tests/tools/bench/peers
micro=tests/tools/bench/micro

# compile PROGRAM ARGUMENT...
compile() {
    program=$bin/$1
    shift
    $BENCH_CC -o "$program" "$@"
}

has_header() {
    echo "#include <$1>" | $BENCH_CC -E - >/dev/null 2>&1
}

# compile_micro SUFFIX DIRECTORY: against the library that step 7, or a copy of it, has built.
compile_micro() {
    for kind in tasks timers; do
        compile "$kind$1" -iquote "$2" "$micro/$kind.c" "$micro/${kind}_step7.c" \
            "$2/build/liboneloop.a"
    done
}

# The final projects, on the library as it is installed, and the program that starts Redis.
build_kv() {
    tests/tools/package/library.sh "$bin/oneloop"
    (cd "$bin/oneloop" && $BENCH_CC -c ./*.c)
    set -- -I "$bin/oneloop" -I "$bin" "$bin"/oneloop/*.o
    compile kv tests/exercises/kv/solution/*.c "$@"
    [ -z "$project" ] || compile kv_project "$project"/*.c "$@" -lm
    compile redis tests/exercises/kv/redis/main.c
}

build_contenders() {
    rm -rf "$bin"
    mkdir -p "$bin"
    compile floor $peers/floor.c $peers/peer.c
    compile tasks_baseline $micro/tasks.c $micro/tasks_baseline.c
    compile_micro '' step07_tcpserver
    if [ -n "$copy" ]; then
        MAKEFLAGS='' make -s -C "$copy"
        compile_micro _copy "$copy"
    fi
    case " $names " in
    *' kv '* | *' stalls '*) build_kv ;;
    esac
    if has_header uv.h; then
        compile libuv $peers/libuv.c $peers/peer.c -luv
        compile timers_libuv $micro/timers.c $micro/timers_libuv.c -luv
    fi
    if has_header event2/listener.h; then
        compile libevent $peers/libevent.c $peers/peer.c -levent_core
    fi
}
