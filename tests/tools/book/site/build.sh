#!/bin/sh
# Builds the book's site in build/book. The pages are prepared in build/book-source, and mdBook
# does the rest. Run it from the top.
set -eu
site=$(dirname "$0")
parts=tests/tools/steps/parts.sh
work=build/book-source
src=$work/src

if ! command -v mdbook >/dev/null || ! command -v mdbook-mermaid >/dev/null; then
    cat >&2 <<'END'
make book needs mdbook 0.5 and mdbook-mermaid on the PATH. Either of these installs them:
    cargo install mdbook mdbook-mermaid
    micromamba create -n book -c conda-forge mdbook mdbook-mermaid && micromamba activate book
Without them, read the same pages as Markdown, from docs/README.md.
END
    exit 2
fi

# links_back TARGET PAGE: links, for that page, to the sections that lead to a file or a part.
links_back() {
    awk -v target="$1" '$1 == target && !seen[$0]++' $work/links |
        sed "s|^[^ ]*|·|; 1s|^·|In the book:|; s|](/|]($(echo "$2" | sed 's|[^/]*$||; s|[^/]*/|../|g')|"
}

lines() {
    printf '\n<div class="lines">\n'
    awk -f "$site/html.awk" -f "$site/lines.awk" "$@"
    printf '</div>\n\n'
}

# diff_page STEP PAGE: the step's parts, each under a heading that has the part's name as its anchor.
diff_page() {
    printf '# The diff of %s\n\n' "$1"
    "$parts" list "$1" >$work/parts
    awk -F '\t' '{ print $1 ". [" $5 "](#" $2 ")" ($4 == "side" ? " (a side road)" : "") }' $work/parts
    cut -f 1,2,5 $work/parts | while IFS='	' read -r number name title; do
        printf '\n## %s. %s {#%s}\n\n' "$number" "$title" "$name"
        links_back "$2#$name" "$2"
        awk -v number="$number" '$1 == number + 1 { print "· [Next part](#" $2 ")" }' $work/parts
        "$parts" show "$1" "$name" >$work/part
        lines -v diff=1 $work/part
    done
}

# source_pages PREFIX: writes a page for each file or folder on stdin, and prints their entries.
source_pages() {
    while read -r path; do
        page=source/$(echo "$path" | tr . _).md
        mkdir -p "$src/${page%/*}"
        {
            printf '# %s\n\n' "$path"
            links_back "$path" "$page"
            grep -rIl '' "$path" | sort | while read -r file; do
                [ "$file" = "$path" ] || printf '\n## %s\n' "${file#"$path"/}"
                lines "$file"
            done
        } >"$src/$page"
        echo "  - [${path#"$1"}]($page)"
    done
}

rm -rf $work
mkdir -p $src/diff $src/scenes $work/terms
cp -R docs/images $src
for page in docs/*.md; do
    name=$(basename "$page" | sed 's/^README/index/')
    echo | awk -v work=$work -v name="$name" -f "$site/html.awk" -f "$site/page.awk" "$page" - >"$src/$name"
done

{
    awk -f "$site/../contents.awk" docs/README.md
    printf '\n# The code\n\n'
    cut -d ' ' -f 1 $work/links | grep -v '^diff/' >$work/sources
    find step0[1-7]_* -name '*.[ch]' -o -name Makefile >>$work/sources
    for step in step0[1-7]_*; do
        digit=$(echo "$step" | cut -c 6)
        diff_page "$step" "diff/$digit.md" >"$src/diff/$digit.md"
        echo "- [Step $digit: diff and files](diff/$digit.md)"
        grep "^$step" $work/sources | sort -u | source_pages "$step/"
    done
    echo '- [Other files](files.md)'
    echo '# Other files' >$src/files.md
    grep -v '^step0' $work/sources | sort -u | source_pages '' | tee -a $src/files.md
} >$src/SUMMARY.md

sort -u $work/scenes | while read -r page settings; do
    echo "make trace $settings"
    echo "$settings" | xargs make -s trace STEP= SCENE= DIR= BUG= ARGS= >$work/timeline
    cp "$(grep -o 'build/trace/.*\.html$' $work/timeline)" "$src/$page"
done

# mdbook-mermaid is here only for the copy of Mermaid that it carries, which site.js loads.
touch $work/book.toml
RUST_LOG=error mdbook-mermaid install $work
mv $work/mermaid.min.js $src
cp "$site/book.toml" "$site/site.css" "$site/site.js" $work
export MDBOOK_LOG=warn
mdbook build $work

# The search takes its index from a second build, which has the terms and not the folded answers.
for page in "$src"/*.md; do
    sed -i '/^<details>/,/<\/details>/{ /^<details>/!d; s/<[^>]*>//g; }' "$page"
    [ ! -f "$work/terms/${page##*/}" ] || cat "$work/terms/${page##*/}" >>"$page"
done
mdbook build $work --dest-dir "$PWD/$work/searched"
cp $work/searched/searchindex.js build/book
echo 'Open build/book/index.html in a browser.'
