#!/bin/sh
# Builds a step with the recorder, plays a scene against it, and writes the timeline, the page and
# the JSON. Usage: trace.sh STEP_DIRECTORY|'', with SCENE, DIR, BUG and ARGS in the environment.
# The flags are split on purpose.
# shellcheck disable=SC2086
set -eu
unset CDPATH
cd "$(dirname "$0")/../../.."
. tests/support/settings.sh
: "${SCENE:=}" "${BUG:=}" "${ARGS:=}"
root=$PWD here=tests/tools/trace
step=$(printf %s "$1" | sed -n 's/^step0\([1-7]\)_.*/\1/p')

# field NAME FILE: from the header of a scene or a patch.
field() {
    LC_ALL=C sed -n "s/^[^A-Z#]\{0,3\}$1:[[:space:]]*//p" "$2" | tr '\t' ' ' | tr -d '\r' |
        paste -s -d ' ' - | sed 's/ *$//'
}

# The number in a file's name gives only the order. A step plays the first of its scenes by default.
list_scenes() {
    for file in "$here"/scenes/??-*.scene; do
        printf '%s  %-18s %s\n' "0$(field Step "$file")" "$(basename "${file#*/??-}" .scene)" \
            "$(field Title "$file")"
    done
}

if [ -z "$step$SCENE$BUG" ]; then
    [ -z "$DIR" ] || die 'DIR needs STEP or SCENE, as in: make trace STEP=05 DIR=...'
    list_scenes
    printf '%s  %-18s %s\n' '  ' live 'Your own nc, until Ctrl-C; it needs STEP'
    echo 'Play one with "make trace SCENE=timers".'
    exit
fi

if [ -n "$BUG" ]; then
    patch=tests/bugs/$BUG.patch
    if [ "${BUG#*/}" != "$BUG" ] || [ ! -f "$patch" ]; then
        die "There is no bug called \"$BUG\". In the course, \"make bug\" lists them."
    fi
    step=${step:-$(field Step "$patch" | cut -c 6)}
    [ -n "$SCENE" ] || SCENE=$(grep -lxF "Bug: $BUG" $here/scenes/*.scene | sed 's|.*/..-||; s/\.scene$//')
fi

[ -n "$SCENE" ] || SCENE=$(list_scenes | awk -v step="$step" '$1 == step + 0 && !n++ { print $2 }')
scene=$(printf %s "$here"/scenes/??-"$SCENE".scene) name=$SCENE
if [ "$SCENE" = live ]; then
    scene=$here/scenes/live.scene
    [ -n "$step" ] || die 'SCENE=live needs STEP, as in: make trace STEP=05 SCENE=live'
elif [ ! -f "$scene" ]; then
    scene=$(absolute "$SCENE")
    name=$(basename "$scene" .scene)
    [ -f "$scene" ] || die "SCENE=$SCENE is neither a scene nor a file. The scenes are:
$(list_scenes)"
fi
wanted=$(field Step "$scene" | sed 's/^0*//')
case ${wanted:-$step} in
[1-7]) ;;
*) die "$SCENE needs a line such as \"Step: 3\", with a number from 1 to 7." ;;
esac
step=${step:-$wanted}
[ "$step" -ge "${wanted:-1}" ] || die "The scene $SCENE needs step $wanted or a later one."

source=${DIR:-$(echo "step0$step"_*)}
name=$name${BUG:+-$BUG}
mkdir -p build/trace
work=$(mktemp -d "$root/build/trace/work.XXXXXX")
trap 'rm -rf "$work"' EXIT
trap 'exit 130' INT TERM HUP PIPE

LC_ALL=C awk -f $here/scene.awk "$scene" >"$work/actions"

# The page shows this copy, so its lines are the ones that were compiled.
mkdir "$work/source"
(cd "$source" && find . -maxdepth 3 \( -name build -o -name tests -o -name '.?*' \) -prune -o \
    -name '*.[ch]' -exec cp --parents -t "$work/source" {} +)

# A scene may have its own main: a file beside it, or one of the step's examples.
program=$(field Program "$scene")
[ -z "$program" ] || [ "$step" -eq "${wanted:-$step}" ] ||
    die "The scene $SCENE has a program of its own, for step $wanted only."
if [ -z "$program" ]; then
    program=main.c
elif [ -f "$(dirname "$scene")/$program" ]; then
    cp "$(dirname "$scene")/$program" "$work/source"
    program=$(basename "$program")
fi
[ -f "$work/source/$program" ] || die "The scene $SCENE needs $program, which $source does not have."

options=$(printf '%s %s' "$(field Flags "$scene")" "$ARGS" | sed 's/^ //; s/ $//')

# record: builds the copy, plays the scene, and prints the events.
record() {
    built=$($here/build.sh "$work" "$step" "$program")
    set -f
    if [ "$SCENE" = live ]; then
        trap : INT
        "$built/player" live "$work/log" "$built/server" $options
    else
        "$built/player" "$work/actions" "$work/log" "$built/server" --port 0 $options
    fi >"$work/raw"
    if [ "$(tail -n 1 "$work/raw" | cut -f 5)" = 'The server has exited with status 2.' ]; then
        die "$(cat "$work/log")"
    fi
    printf -- '-\tscene\t-\t-\t%s\t%s\t%s\t%s\n' "$step" "$(field Watch "$scene")" \
        "$options" "$(field From "$scene")"
    [ -z "$BUG" ] || printf -- '-\tbug\t-\t-\t%s\t%s\n' "$BUG" "$(field Mistake "$patch")"
    sed '$d' "$work/raw" | $here/symbols.sh "$built/server"
    # A failed assertion is the last thing that a server prints.
    if tail -n 1 "$work/raw" | grep -qE 'died|status [^0]'; then
        grep -av '^listening on' "$work/log" | tail -n 2 | LC_ALL=C tr -c ' -~\n' '?' |
            sed 's/^/-\tleft\t-\t-\tIt printed: /'
    fi
    tail -n 1 "$work/raw"
}

# The page compares a bug's run with the right one.
: >"$work/right"
if [ -n "$BUG" ]; then
    [ "$SCENE" = live ] || record >"$work/right"
    patch --silent --batch --fuzz=0 -p1 -d "$work/source" <"$patch" >/dev/null ||
        die "The bug $BUG is a patch to $(field Step "$patch"), and does not fit $source."
fi
record >"$work/events"

title=$(field Title "$scene")
title=${title:-$name}
awk -f $here/chrome.awk "$work/events" >"$work/json"
$here/page.sh "$work/events" "$work/source" "$work/html" "$title" "$work/right"
mv "$work/json" "build/trace/$name.json"
mv "$work/html" "build/trace/$name.html"
printf 'Step %s: %s\n' "$step" "$title"
awk -f $here/timeline.awk "$work/events"
printf '\nIn a browser:  build/trace/%s.html\nIn Perfetto:   build/trace/%s.json\n' "$name" "$name"
