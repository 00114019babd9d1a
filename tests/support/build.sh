# shellcheck shell=sh
# Builds a stage's servers and test programs. Sourced after settings.sh.
# The rules are the course's own: the Makefile of the directory under test is never read.
# Flags and lists of objects are split on purpose, and the callers use variables set here.
# shellcheck disable=SC2086,SC2034

tests/support/setup.sh
. tests/interleave/build.sh

root=$PWD
# The final project and the recipes keep their tests in another directory.
test_home=${TEST_SUITE:-$root/tests}
export CC="${CC:-cc}" TEST_OBJECTS="$root/build/test/objects" TEST_DEFINES=
mkdir -p "$TEST_OBJECTS"

# _FORTIFY_SOURCE would rename calls such as recv and poll, and so take them past the wrappers.
plain="-std=c11 -D_GNU_SOURCE -pthread -g ${CFLAGS:--O1 -Wall -Wextra} -UNDEBUG -U_FORTIFY_SOURCE"
plain="$plain -fno-omit-frame-pointer -Werror=implicit-function-declaration"
case $SAN in
'') checked=$plain ;;
address) checked="$plain -fsanitize=address,undefined -fno-sanitize-recover=all" ;;
thread) checked="$plain -fsanitize=thread" ;;
*) die "SAN=$SAN names no sanitizer; give SAN=address or SAN=thread" ;;
esac

# Older sanitizers cannot start where the kernel spreads addresses widely, so whatever starts a
# sanitized program runs under $launch. A container may refuse the switch, and not need it.
launch='env'
if [ -n "$SAN" ] && setarch -R true 2>/dev/null; then
    launch='setarch -R'
elif [ -n "$SAN" ]; then
    probe=$TEST_OBJECTS/probe-$SAN
    echo 'int main(void) { return 0; }' | $CC $checked -x c - -o "$probe"
    seq 20 | ASAN_OPTIONS=detect_leaks=0 xargs -I {} timeout 5 "$probe" >/dev/null 2>&1 ||
        die "SAN=$SAN cannot start with address randomisation on, and \`setarch -R\` may not turn it off here.
Start the container with --security-opt seccomp=unconfined, or run this on its host:
    sudo sysctl vm.mmap_rnd_bits=28"
fi
wraps=$(sed -n 's/^WRAP([^,]*, \([a-z0-9_]*\),.*/-Wl,--wrap=\1/p' tests/support/wrap.c)

# compile DIRECTORY FLAGS: compiles there, in parallel, the files named on stdin; prints the objects.
compile() (
    cd "$1" || exit
    export CPATH="$test_home:$root/tests${CPATH:+:$CPATH}"
    xargs -r -d '\n' -n 1 -P "$(nproc)" "$root/tests/support/compile.sh" \
        "$2 -iquote . -iquote examples -iquote examples/http"
)

# compile_harness FLAGS FILES...: the same for files of tests/support, which seldom change. One
# digest of them all finds the objects again, without a run of the preprocessor for each.
compile_harness() (
    flags=$1
    shift
    key=$({ echo "$CC $flags $*" && cat tests/support/*.[ch] tests/support/runner/*; } | sha1sum)
    list=$TEST_OBJECTS/${key%% *}.list
    if [ ! -f "$list" ]; then
        printf '%s\n' "$@" | compile . "$flags" >"$list.$$" || exit
        mv "$list.$$" "$list"
    fi
    cat "$list"
)

# compile_stage: the same for the files of the stage under test that stdin names.
compile_stage() {
    compile "$source" "$checked ${TEST_MODULE_FLAGS:-}"
}

# test_files AREA: its sources, without those that hold only suites which FILTER rules out.
test_files() {
    suites=$(printf '%s\n' "$FILTER" | tr ', ' '\n' | sed 's|/.*||' | paste -s -d '|')
    if printf '%s\n' "$FILTER" | grep -qxE '([a-z0-9_]+/[^, ]*[, ]?)+'; then
        grep -zslE "Test\([[:space:]]*($suites)," "$test_home/$1"/*.c || return 0
        grep -L '^Test(' "$test_home/$1"/*.c || true
    else
        grep -sl '' "$test_home/$1"/*.c || true
    fi
}

# build_shared AREA: builds what is the same for every stage, with the tests in tests/AREA.
# Those watch the server from outside, so they need no sanitizer.
build_shared() {
    outside_area=$1
    support=$(compile_harness "$plain" tests/support/*.c)
    checked_support=$(compile_harness "$checked" tests/support/*.c)
    injector=$(compile_harness "$checked" tests/support/inject.c tests/support/stack.c tests/support/wrap.c)
    runner=$(compile_harness "$plain" tests/support/runner/*.c)
    outside=$(test_files "$outside_area" | compile . "$plain")
}

# choose_stage STEP_DIRECTORY: says what the functions below build, and where.
choose_stage() {
    stage=${1%%_*}
    step=${stage#step0}
    source=${DIR:-$1}
    out=build/test/$stage${SAN:+-$SAN}${DIR:+-$(printf %s "$DIR" | cksum | cut -d ' ' -f 1)}
}

# global_names OBJECTS: the functions and variables that they define, and AddressSanitizer's twins.
global_names() {
    nm -P -g $1 | awk '$2 ~ /^[BDRT]$/ && /^(__odr_asan|[A-Za-z])/ { print $1 }' | sort -u
}

# keep_apart MODULES OURS: prints the modules' objects. If a learner's global has the name of one in
# the objects OURS, as `loop` or `now` may, it prints copies in which that has another.
keep_apart() {
    { global_names "$1" && global_names "$2"; } | sort | uniq -d | sed 's/.*/& &_of_yours/' >"$out/renames"
    for object in $1; do
        if [ -s "$out/renames" ]; then
            objcopy --redefine-syms="$out/renames" "$object" "$out/${object##*/}" || return
            object=$out/${object##*/}
        fi
        echo "$object"
    done
}

# link_tests NAME FLAGS OBJECTS...: links a test program and adds its tests to the plan.
link_tests() {
    program=$out/$1 flags=$2
    shift 2
    $CC $flags "$out/stage.o" "$@" $wraps ${LDFLAGS:-} -Wl,--as-needed -lcriterion -lm \
        -o "$program" &&
        $launch "$program" --list "$FILTER" "$MODE" >>"$out/plan"
}

# link_inside NAME SOURCES: the same for tests that call the stage's modules.
link_inside() {
    [ -n "$2" ] || return 0
    objects=$(printf '%s\n' "$2" | TEST_DEFINES=-DSTEP=$step compile "$source" "$checked") &&
        apart=$(keep_apart "$modules" "$objects $checked_support") &&
        link_tests "$1" "$checked" $objects $checked_support $apart
}

# link_server NAME MAIN
link_server() {
    main=$(printf %s "$2" | compile_stage) &&
        $CC $checked $main $modules $injector $wraps ${LDFLAGS:-} -lm -o "$out/$1"
}

# list_sources SUBDIRECTORY [DEPTH]: the C files there, as paths from the directory under test.
list_sources() {
    (cd "$source" && find "$1" -maxdepth "${2:-1}" -name '*.c' ! -name '.*' | sort)
}

build_examples() {
    files=$(test_files examples)
    [ -n "$files$EXTRA" ] || return 0
    modules="$modules $(list_sources examples 2 | grep -v '_server\.c$' | compile_stage)" || return
    for file in $(list_sources examples 2 | grep '_server\.c$'); do
        link_server "$(basename "$file" .c)" "$file" || return
    done
    link_inside examples "$files"
}

# Builds the server, the tests that watch it and an instructor's hidden ones, and starts the plan.
# Each command is checked by hand, because `set -e` is off in a function whose caller looks at
# its status.
build_outside() {
    rm -rf "$out" && mkdir -p "$out" && : >"$out/plan" &&
        echo "const int test_step = $step; const char test_sanitizer[] = \"$SAN\";" |
        $CC -x c -c - -o "$out/stage.o" &&
        $CC $plain $runner ${LDFLAGS:-} -lcriterion -o "$out/runner" &&
        modules=$(list_sources . | grep -vx ./main.c | compile_stage) &&
        link_server server "$(list_sources . | grep -x ./main.c)" &&
        if [ -n "$outside" ]; then link_tests "$outside_area" "$plain" $outside $support; fi &&
        link_inside hidden "${TEST_HIDDEN:+$(printf '%s\n' "$TEST_HIDDEN"/*.c)}"
}

build_unit() {
    link_inside unit "$(test_files unit)"
}
