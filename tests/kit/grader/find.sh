#!/bin/sh
# Usage: find.sh SUBMISSION FILE_NAMES...
# Finds the work, by those files, in a folder or an archive, however it was packed. Copies its
# sources to $work/source, and prints remarks.
set -eu
. tests/kit/grader/common.sh
submission=$1 found=$work/found
shift
MOST_BYTES=100000000

# each_file FOLDER FIND_ARGUMENTS...: find, without what a computer or a lab adds to a folder.
each_file() (
    cd "$1" || exit
    shift
    find . -regextype egrep -mindepth 1 \( -name '.*' -o -name __MACOSX -o -name build -o -name tests \) -prune -o -type f "$@"
)

# Reads files on stdin, and stops reading at the limit, toward which those taken so far count.
check_size() {
    [ $(($(head -c $MOST_BYTES | wc -c) + $(du -sb "$found" | cut -f 1))) -lt $MOST_BYTES ] || refuse "Its files are more than 100 MB."
}

# extract ARCHIVE [to_stdout]: by default into the current directory, to which both programs keep.
# The status 1 of unzip may be only a warning, as about backslashes in names.
extract() {
    if [ "$(head -c 2 "$1")" = PK ]; then
        unzip -o ${2:+-p} -P '' "$1" || [ $? -eq 1 ]
    else
        tar -x ${2:+-O} --no-same-owner -f "$1"
    fi
}

# take FOLDER TARGET DEPTH: copies the sources, and those in each archive as if it were a folder.
take() (
    mkdir -p "$found/$2"
    sources='.*(\.[ch](\.txt)?|/edition[^/]*\.txt)' files=$work/unpacked$3
    each_file "$1" -iregex "$sources" -exec cat {} + 2>/dev/null | check_size
    each_file "$1" -iregex "$sources" -exec cp --parents --no-preserve=mode -t "$found/$2" {} +
    [ "$3" -lt 3 ] || return 0
    each_file "$1" -iregex '.*\.(zip|tar|tgz)|.*tar[^/]*\.(gz|xz|bz2)' -printf '%P\n' | while IFS= read -r archive; do
        rm -rf "$files" && mkdir "$files"
        ln -sf "$1/$archive" "$files.zip" # unzip would take [ and * in a name for a pattern
        extract "$files.zip" to_stdout </dev/null 2>/dev/null | check_size
        if (cd "$files" && extract "$files.zip") </dev/null >"$work/log" 2>&1 && ! grep -aq '^ *skipping: ' "$work/log"; then
            chmod -R u+rwX "$files"
            take "$files" "$2$archive/" $(($3 + 1))
        else
            printf 'The archive %s cannot be unpacked. Is it damaged, or has it a password?\n' "$2$archive" >"$work/broken"
        fi
    done
)

mkdir -p "$work/source" "$work/file"
[ -d "$submission" ] || { cp "$submission" "$work/file" && submission=$work/file; }
take "$submission" '' 0

# Main.c, main (1).c, main-2.c and main.c.txt stand for a main.c that is not there, the latest first.
for name in "$@" edition.txt $(ls "$step" 2>/dev/null); do
    each_file "$found" -iregex ".*/${name%.*}( ?\([0-9]+\)|-[0-9]+)?\.${name##*.}(\.txt)?" ! -name "$name" -printf '%P\n' |
        sort -Vr | while IFS= read -r file; do
        [ ! -e "$(dirname "$found/$file")/$name" ] || continue
        cp "$found/$file" "$(dirname "$found/$file")/$name"
        [ "${name##*.}" = h ] || rm "$found/$file" # a header may be included by either name
        printf 'The file %s is taken for %s.\n' "$file" "$name"
    done
done

for name; do
    each_file "$found" -name "$name" -exec grep -acH '^[[:space:]]*unwritten(' {} + || true
done | awk -f tests/kit/grader/choose.awk | LC_ALL=C sort >"$work/folders"
best=$(sed -n 's/^best //p' "$work/folders" | head -n 1)
[ ! -f "$work/broken" ] || [ "$best" = ./ ] || refuse "$(cat "$work/broken")"
if [ -z "$best" ]; then
    other=$(each_file "$submission" ! -name 'results.*' -printf '%f\n' | head -n 1)
    [ -n "$other" ] || exit 0 # only to have handed in nothing at all is worth 0
    refuse "It holds $other, but no folder, zip or tar file with any of: $*."
fi

[ "$best" = ./ ] || printf 'The work was found in %s.\n' "${best#./}"
while IFS=' ' read -r rank other; do
    [ "$(cd "$found/$other" && sha1sum -- *.[ch])" != "$(cd "$found/$best" && sha1sum -- *.[ch])" ] || continue
    [ "$other" = ./ ] && other='the top folder' || other=${other#./}
    case $rank in
    best) refuse "Both ${best#./} and $other could be the work, and they differ." ;;
    earlier) printf 'The latest attempt counts, not %s.\n' "$other" ;;
    *) printf 'The other copy, in %s, is not graded.\n' "$other" ;;
    esac
done <"$work/folders"

[ ! -f "$found/${best%/*/}/edition.txt" ] || cp "$found/${best%/*/}/edition.txt" "$work/source"
find "$found/$best" -maxdepth 1 -type f -exec cp -t "$work/source" {} +
# A copy of step 7 has its examples graded too. A lab's are not handed in.
if [ "$number" -eq 7 ] && [ -z "$EXERCISE" ] && [ ! -f "$work/source/unwritten.h" ] && [ -f "$found/$best/examples/chat_server.c" ]; then
    cp -R "$found/$best/examples" "$work/source"
fi
