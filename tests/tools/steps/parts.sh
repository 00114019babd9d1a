#!/bin/sh
# Divides what a step changes into the parts that parts.txt names.
#
#   parts.sh list STEP_DIRECTORY         number, name, size, main or side, title, files; with tabs
#   parts.sh show STEP_DIRECTORY PART    one part, by number or name, as a bare unified diff
#   parts.sh read STEP_DIRECTORY [PART]  the list, and then every part or one, for a person
#   parts.sh check STEP_DIRECTORY        prints the sizes, and fails if a rule is broken
#
# Each part is a patch to what the parts before it have made of the previous step.
set -eu
cd "$(dirname "$0")/../../.."
action=$1 step=$2 wanted=${3:-}
previous=$(printf '%s\n' step0[1-7]_* | awk -v step="$step" '$0 == step { print last } { last = $0 }')
previous=${previous:-nothing}
tab=$(printf '\t')

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
trap 'exit 141' PIPE
trap 'exit 130' INT
for tree in text code state; do
    mkdir -p "$scratch/$tree/$previous" "$scratch/$tree/$step"
done

set --
changed=
for path in "$previous"/*.[ch] "$previous/Makefile" "$step"/*.[ch] "$step/Makefile"; do
    [ -f "$path" ] || continue
    set -- "$@" "$path"
    file=${path#*/}
    case "$changed " in *" $file "*) continue ;; esac
    cmp -s "$previous/$file" "$step/$file" || changed="$changed $file"
done
awk -v step="$step" -v changed="$changed" -v out="$scratch" -f tests/kit/lab/items.awk \
    -f tests/tools/steps/parts.awk tests/tools/steps/parts.txt "$@" >"$scratch/parts"

# Lines carry their part's number, so diff never pairs a line of one part with a line of another.
diff -rN "$scratch/code/$previous" "$scratch/code/$step" | awk -F '\t' -v OFS='\t' '
    FILENAME != "-" { $2 = $2 OFS (size[$1] + 0); print }
    FILENAME == "-" && /^[<>] / { size[substr($1, 3)]++ }' - "$scratch/parts" >"$scratch/list"

# state FILE NUMBER: the file once the parts up to that one are made.
state() {
    diff -N --old-line-format='-%L' --new-line-format='+%L' --unchanged-line-format=' %L' \
        "$scratch/text/$previous/$1" "$scratch/text/$step/$1" 2>/dev/null |
        awk -v last="$2" '{ made = substr($1, 2) + 0 <= last }
            /^ / || (/^-/ && !made) || (/^\+/ && made) { sub(/^[^\t]*\t/, ""); print }'
}

# show NUMBER FILES COLOUR
show() {
    for file in $2; do
        old=$previous/$file new=$step/$file
        state "$file" $(($1 - 1)) >"$scratch/state/$old"
        state "$file" "$1" >"$scratch/state/$new"
        [ -s "$scratch/state/$old" ] || old=/dev/null
        [ -s "$scratch/state/$new" ] || new=/dev/null
        git -C "$scratch/state" diff --no-index --no-prefix --no-ext-diff --patience --color="$3" \
            "$old" "$new" | sed -n '/--- /,$p'
    done
}

print_list() {
    printf '%s in parts, with the lines of code that each adds or removes:\n\n' "$step"
    awk -F '\t' '{ printf "%3d  %-13s %4d  %s%s\n", $1, $2, $3, $5, $4 == "side" ? " (side road)" : "" }' \
        "$scratch/list"
}

broken_rules() {
    awk -F '\t' '
        $2 == "other" { print "no part has " $6 ": carry the edit, or add the file to parts.txt" }
        $3 > 200 { print "the part " $2 " has " $3 " lines, and the limit is 200" }
        $4 == "main" && side { print "the part " $2 " comes after a side road" }
        $4 == "side" { side = 1 }' "$scratch/list"
    cut -f 6 "$scratch/list" | xargs -n 1 | while read -r file; do
        case "$changed " in *" $file "*) ;; *) echo "a part names $file, which does not change" ;; esac
    done
    for file in $(head -n 1 "$scratch/list" | cut -f 6); do
        [ -f "$previous/$file" ] || echo "$file"
    done | grep -q . || echo "the first part adds no file, so it is not the step's own layer"
    [ "$total" -lt 3000 ] || echo "it has $total lines, and must stay under 3000"
    [ ! -f "$scratch/unknown" ] || sed 's/^/a part names /; s/$/, which is not there/' "$scratch/unknown"
}

wanted=$wanted awk -F '\t' 'BEGIN { wanted = ENVIRON["wanted"] }
    wanted == "" || $1 == wanted || $2 == wanted' "$scratch/list" >"$scratch/chosen"
if [ ! -s "$scratch/chosen" ]; then
    { print_list && printf '\nPART=%s names none of them; give a number or a name.\n' "$wanted"; } >&2
    exit 2
fi

case $action in
list) cat "$scratch/list" ;;
show) show "$(cut -f 1 "$scratch/chosen")" "$(cut -f 6 "$scratch/chosen")" never ;;
read)
    print_list
    [ -n "$wanted" ] || printf '\nAll of them follow. Add PART=2, or PART= and a name, to see one.\n'
    while IFS=$tab read -r number name _ _ title files; do
        printf '\n==== Part %d, %s: %s ====\n\n' "$number" "$name" "$title"
        show "$number" "$files" auto
    done <"$scratch/chosen"
    ;;
check)
    total=$(cat "$scratch/code/$step"/* | wc -l)
    printf '%s, %d lines: ' "$step" "$total"
    cut -f 2,3 "$scratch/list" | tr '\t' ' ' | paste -s -d , | sed 's/,/, /g'
    ! broken_rules | sed "s/^/$step: /" | grep . >&2
    ;;
esac
