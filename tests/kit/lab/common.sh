# shellcheck shell=sh disable=SC2034 # the callers use what is set here
# What a lab's commands share. They run at the top of the lab.

export LC_ALL=C
checkpoints=tests/lab/checkpoints.tsv
handout=tests/lab/handout # the sources as they were handed out
state=build/lab

die() {
    printf '%s\n' "$1" >&2
    exit 2
}

# The shell leaves the tilde alone in `make import FROM=~/lab`.
absolute() {
    case $1 in
    \~ | \~/*) realpath -m -- "$HOME${1#?}" ;;
    *) realpath -m -- "$1" ;;
    esac
}

# stamp LAB: its number, and "guided" or "blank".
stamp() {
    awk '{ print $4, / blank/ ? "blank" : "guided"; exit }' "$1/edition.txt"
}
number=$(stamp .)
kind=${number#* } number=${number% *}
[ "$kind" = blank ] && blank=1 || blank=0

list_functions() {
    awk -f tests/lab/items.awk -f tests/lab/functions.awk "$@"
}

# Gives each function that is still to do a place in a checkpoint.
plan_checkpoints() {
    list_functions ./*.h ./*.c |
        BLANK=$blank tests/lab/checkpoints.sh "$number" - >"$checkpoints"
}

# What is still to do, in order, as CHECKPOINT:FILE:NAME:STATE. A function may have moved to another file;
# one that no checkpoint names comes last.
to_do() {
    list_functions ./*.[ch] | awk -F '\t' '
        NR == FNR {
            for (i = split($3, list, " "); i > 0; i--) {
                rank[list[i]] = $1 " " i
                rank[substr(list[i], index(list[i], ":"))] = $1 " " i
            }
            last = $1 " 999"
            next
        }
        $5 != "done" { print (($2 ":" $1) in rank ? rank[$2 ":" $1] : (":" $1) in rank ? rank[":" $1] : last), $2 ":" $1 ":" $5 }
    ' "$checkpoints" - | sort -k 1,1n -k 2,2n | sed 's/ [0-9]* /:/'
}
