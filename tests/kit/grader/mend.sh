#!/bin/sh
# Usage: mend.sh HOME FILES_TO_WRITE...
# Makes a program of the files in $work/source where their packaging would keep it from linking, and
# prints a remark for each change. HOME is the top of the work's edition; a lab's has no step in it.
set -eu
. tests/kit/grader/common.sh
top=$1 handout=$1/$step
shift
to_write=" $* "
[ ! -d "tests/exercises/$EXERCISE/solution" ] || handout=$work/nothing
cd "$work/source"

# In a blank lab, every file is the student's to write.
is_blank() {
    grep -qs ' blank' edition.txt
}

is_to_write() {
    case $to_write in *" $1 "*) ;; *) false ;; esac
}

is_extra() {
    [ "$1" != main.c ] && [ ! -f "$handout/$1" ] && ! is_to_write "$1"
}

supply() {
    cp "$handout/$1" .
    supplied="$supplied $1"
}

leave_out() {
    rm -- "$1"
    printf 'The file %s is left out: %s\n' "$1" "$2"
}

# claim SOURCE: adds the global names that it defines to ../defined, and those that it needs to
# ../needed. If one is defined already, it fails and prints that one. Its own are in ../names.
# For the final project, ../include has the library.
claim() {
    : >../names
    # shellcheck disable=SC2086 # CC is a list of words
    ${CC:-cc} -std=c11 -D_GNU_SOURCE -Werror=implicit-function-declaration -iquote . -I../include -I../include/oneloop \
        -c "$1" -o ../object.o 2>../errors || return
    nm -P -g --defined-only ../object.o | cut -d ' ' -f 1 >../names
    ! grep -xFf ../defined ../names | grep -m 1 '' || return
    cat ../names >>../defined
    nm -P -u ../object.o | cut -d ' ' -f 1 >>../needed
}

# rename WORDS FILES...: `struct server` becomes `struct server_of_yours`.
rename() {
    words=$1
    shift
    sed -i -E "/^ *# *include/! s/\\b$words\\b/&_of_yours/g" "$@"
}

# An extra file stays unless it is a program of its own, a backup, or does not compile.
admit() {
    if grep -q '^ *# *include *<criterion/' "./$1"; then
        leave_out "$1" 'it holds tests.'
    elif twice=$(claim "./$1"); then
        :
    elif [ "$twice" = main ] && grep -vxFf ../defined ../names | grep -qxFf ../needed; then
        rename main "./$1"
        printf 'The main of %s is renamed.\n' "$1"
    elif [ -n "$twice" ]; then
        leave_out "$1" "another file defines $twice too."
    else
        leave_out "$1" "$(grep -m 1 error ../errors || echo 'it does not compile.')"
    fi
}

# Prints the functions and the structures that the C text on stdin lets other files see.
public_names() {
    sed -n -E '/^static /d
        s/^(struct [a-z_0-9]+) *\{.*/\1/p
        s/^(#define |[A-Za-z_][^(=]*[ *])([a-z][a-z_0-9]*) *\(([^*].*)?$/\2/p' | sort -u
}

supplied=''
for path in "$handout"/*.h; do
    is_blank || [ ! -f "$path" ] || [ -f "${path##*/}" ] || supply "${path##*/}"
done
[ -f unwritten.h ] || [ ! -d "$top/tests/kit/lab" ] || cp "$top/tests/kit/lab/unwritten.h" .

: >../defined
: >../needed
usual=$(cd "$handout" 2>/dev/null && echo *.c) || true
for file in *.c; do
    [ "$(echo *.c)" = "$usual" ] || is_extra "$file" || claim "./$file" >/dev/null || true
done
for file in *.c; do
    ! is_extra "$file" || admit "$file"
done

# A file is not missing if its functions have moved to another, or if it does not fit the work's own headers.
for path in "$handout"/*.c; do
    file=${path##*/}
    if [ ! -f "$path" ] || [ -f "$file" ] || ! cp "$path" ../candidate.c || ! claim ../candidate.c >/dev/null; then
        continue
    elif is_blank || is_to_write "$file"; then
        refuse "It lacks $file, which is one of the files to write."
    fi
    supply "$file"
done
[ -f main.c ] || refuse 'It has no main.c.'
[ -z "$supplied" ] || echo "These files were missing, and are the course's:$supplied."

cat "$top"/tests/support/*.h "$top"/tests/unit/*.h | public_names >../harness
{ cat ./*.h && grep -hv '^struct [a-z_0-9]* *{\|^#' ./*.c; } 2>/dev/null | public_names | grep -xFf ../harness |
    while read -r name; do
        rename "$name" ./*.[ch]
        echo "The tests have a $name too, so yours is ${name}_of_yours in their reports."
    done
