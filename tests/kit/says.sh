# shellcheck shell=sh disable=SC2154 # expect.sh sets scratch
# Conditions on what a make command prints, for the labs' tests.

# says TEXT MAKE_ARGUMENTS...: make prints that text, whatever its status.
says() {
    text=$1
    shift
    make -s "$@" >"$scratch/log" 2>&1 && status=0 || status=$?
    grep -qF -- "$text" "$scratch/log" || { cat "$scratch/log" >&2 && false; }
}

refused() {
    says "$@" && [ "$status" -ne 0 ]
}
