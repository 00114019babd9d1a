#!/bin/sh
# Usage: dist.sh NAME. Writes build/NAME.tar.gz: the tracked files as they are now, in one folder,
# the earlier releases for the grader, and the book's site as docs/book/ if the programs that build it are there.
# Owners, modes and times are fixed, so the same files always give the same archive.
set -eu
name=$1
if ! git ls-files --error-unmatch Makefile >/dev/null 2>&1; then
    echo 'make dist needs a git checkout, to tell the sources from everything else.' >&2
    exit 2
fi
mkdir -p build/editions
for edition in $(tests/kit/release.sh); do
    tests/kit/release.sh "$edition" >"build/editions/$edition.tar.gz"
done
site=
if command -v mdbook >/dev/null && command -v mdbook-mermaid >/dev/null; then
    MAKEFLAGS='' make -s book >&2
    site=build/book
else
    echo "The book's site is left out: it needs mdbook and mdbook-mermaid." >&2
fi
git ls-files -z | tar --create --file "build/$name.tar" --sort name \
    --transform "s|^build/book|docs/book|S;s|^build/editions|tests/kit/editions|S;s|^|$name/|S" \
    --owner 0 --group 0 --numeric-owner --mode u+w,go-w,a+rX --mtime "@$(git log -1 --format=%ct)" \
    --null --files-from - build/editions $site
gzip --force --no-name "build/$name.tar"
echo "Wrote build/$name.tar.gz"
