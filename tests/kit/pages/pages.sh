#!/bin/sh
# Usage: [BLANK=1] pages.sh STEP_DIRECTORY LAB ANSWERS
# Writes LAB/docs: the step's chapter and the pages that help with a lab, with their pictures and
# without the answers. Where mdBook is installed, LAB/docs/book has them for a browser too.
set -eu
step=$1 lab=$2 answers=$3
tools=$PWD/tests/kit/pages
chapter=${step#step}
drafts=$(mktemp -d)
trap 'rm -rf "$drafts"' EXIT

cat >"$drafts/note" <<END

> This is the lab's copy: where the book lists a function that is yours to write, only its contract stands. Your server is
> \`./server\`. A command that names another step or a file that is not here, as well as \`make bug\`, \`diff\`, \`bench\` or
> \`exercise\`, needs the whole course: read what it printed, and go on.
END

mkdir -p "$lab/docs/images"
for page in docs/"$chapter"*.md docs/labs.md docs/specification.md docs/debugging.md docs/testing.md \
    docs/tracing.md docs/interleaving.md docs/troubleshooting.md docs/glossary.md; do
    awk -v step="$step" -v blank="${BLANK:-0}" -f "$tools/answers.awk" \
        "$answers" "$lab"/*.[ch] "$page" >"$drafts/${page#docs/}"
done
sed -i "1r $drafts/note" "$drafts/$chapter"*.md "$drafts/debugging.md"
grep -oh '](images/[^)]*' "$drafts"/*.md | sed 's|^](|docs/|' | sort -u | xargs cp -t "$lab/docs/images"

cd "$drafts"
{
    printf '%s\n' ./*.md | cut -c 3-
    awk -f "$tools/../../tools/book/site/html.awk" -f "$tools/anchor.awk" ./*.md | cut -c 3-
    find "$lab" -type f ! -name README.md -printf '../%P\n' | sed 's|^\.\./docs/||'
} >targets
for page in *.md; do
    awk -v step="$step" -f "$tools/links.awk" targets "$page" >"$lab/docs/$page"
done

command -v mdbook >/dev/null || exit 0
mkdir src
cp -R "$lab/docs/." src
for page in *.md; do
    echo "- [$(sed -n '1s/^# //p' "$page")]($page)"
done >src/SUMMARY.md
printf '[build]\nuse-default-preprocessors = false # they would read {{ in C as a command\n' >book.toml
MDBOOK_LOG=error mdbook build -d "$lab/docs/book"
