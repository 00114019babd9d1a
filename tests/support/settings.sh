# shellcheck shell=sh
# Checks the variables that make passes through the environment; docs/testing.md explains them.
# Sourced with the step directories as arguments.

: "${DIR:=}" "${SAN:=}" "${FILTER:=}" "${MODE:=}" "${EXTRA:=}"
export SAN

die() {
    printf '%s\n' "$1" >&2
    exit 2
}

# The shell leaves the tilde alone in `make DIR=~/lab`.
absolute() {
    case $1 in
    \~ | \~/*) realpath -m -- "$HOME${1#?}" ;;
    *) realpath -m -- "$1" ;;
    esac
}

if [ -n "$DIR" ]; then
    [ $# -eq 1 ] || die "DIR needs STEP, to say which stage's tests to run: make test STEP=05 DIR=..."
    DIR=$(absolute "$DIR")
    [ -d "$DIR" ] || die "DIR=$DIR is not a directory"
    [ -f "$DIR/main.c" ] || { [ -n "${any_program:-}" ] && grep -qsw main "$DIR"/*.c; } ||
        die "DIR=$DIR has no main.c"
fi
if [ -n "$EXTRA" ]; then
    EXTRA=$(absolute "$EXTRA")
    [ -f "$EXTRA" ] || die "EXTRA=$EXTRA is not a file"
fi

export ASAN_OPTIONS=detect_leaks=1:detect_stack_use_after_return=1:allocator_may_return_null=1
ASAN_OPTIONS=$ASAN_OPTIONS:allow_addr2line=1 # for a clang that has no llvm-symbolizer
export TSAN_OPTIONS=allow_addr2line=1:halt_on_error=1:atexit_sleep_ms=0:allocator_may_return_null=1
export UBSAN_OPTIONS=print_stacktrace=1
