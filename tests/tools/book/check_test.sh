#!/bin/sh
# Shows that check.sh passes a sound page, and catches each kind of mistake when it is put in.
# Run it from the top, with step 1 built.
# shellcheck disable=SC2016 # the backquotes and dollars are Markdown's
set -eu
book=$(dirname "$0")
mkdir -p build
sound=build/sound.md
page=build/01_sample.md
trap 'rm -f $sound $page' EXIT

cat >$sound <<'END'
# A sample

[Itself](#a-sample) and [another](../docs/writing.md#listings).

<!-- listing step01_blocking/main.c: echo -->
```c
```

<!-- not run: it is only a sample -->
```sh
make run STEP=01 ARGS=--verbose
```

<!-- varies: [0-9]+ bytes -->
```console
$ step01_blocking/server --verbose
listening on 127.0.0.1:7000
# terminal 2
$ nc -N 127.0.0.1 7000
hello ⏎
hello
^D
$ ls -m /proc/self/fd
0, 1, 2, 3
$ true | cat
$ exit 3
[exit status 3]
# terminal 1
...
12:00:00.000 DEBUG 127.0.0.1:40000: received 99 bytes
^C
```
END
"$book/refresh.sh" $sound >/dev/null
cp $sound $page
"$book/check.sh" $page 9</dev/null # a stray descriptor, which must not reach the page's commands

# catches EDIT MESSAGE: after that sed command, the check must fail and say so.
catches() {
    sed "$1" $sound >$page
    if report=$("$book/check.sh" $page 2>&1) || ! echo "$report" | grep -qF -- "$2"; then
        printf 'After %s, expected a failure with "%s", but got:\n%s\n' "$1" "$2" "$report" >&2
        exit 1
    fi
}

catches 's/ssize_t count/int count/' 'stale listing'
catches 's/: echo -->/: gone -->/' 'has no "gone"'
catches '/<!-- listing/d' 'no listing comment'
catches 's/writing.md/gone.md/' 'there is no'
catches 's/#listings/#gone/' 'no heading #gone'
catches 's/make run/make diff PART=gone/' 'no part gone'
catches 's/make run/make SCENE=gone/' 'no scene gone'
catches 's/make run/make BUG=gone/' 'lists no gone'
catches '/not run/d' 'not run: REASON'
catches 's/make run/make gone/' 'no target gone'
catches 's/make run/make bug NAME=gone/' 'lists no gone'
catches 's/ARGS=--verbose/ARGS=--threads/' 'no flag --threads'
catches '/^hello$/d' 'the output differs'
catches 's/true | cat/false | cat/' 'status 1'
catches 's/exit 3/exit 4/' 'status 4'
catches 's/varies: /varies: (/' 'cannot use the pattern'
export PATIENCE=1
catches 's/^hello$/goodbye/' 'waited 1 s'
catches '/^\^C$/d' 'waited 1 s'
echo 'The checks on the book catch what they should.'
