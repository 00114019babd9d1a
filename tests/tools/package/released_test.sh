#!/bin/sh
# The programs that the last release's docs show still build against today's library, and serve.
set -eu
. tests/tools/package/common.sh

old=$scratch/release
tests/kit/release.sh 2 "$old"
make -s -j"$(nproc)" install PREFIX="$scratch/prefix"
export PKG_CONFIG_LIBDIR="$scratch/prefix/lib/pkgconfig"
mkdir "$scratch/user" # away from the old headers
cd "$scratch/user"
cp -R "$old"/docs/programs/recipes/*.c "$old/step07_tcpserver/main.c" "$old/step07_tcpserver/examples" .

compile main.c
talk ./a.out 'hello\n' hello
compile lines.c
talk ./a.out 'a\nb\n' '2 b'
compile greeter.c
talk ./a.out '' hi --greeting hi
compile reply.c
talk ./a.out 'a page\n' 'a page'
compile stream.c
talk ./a.out '' "$(printf '%016384d' 0 | tr 0 .)chunk 2000"
compile -D_GNU_SOURCE -iquote examples slow_job.c examples/worker_pool.c
talk ./a.out 'a1b\n' a1b
compile examples/chat_server.c
talk ./a.out "$(printf '%05000d' 0)" 'error: a line may have at most 4096 bytes, with its newline'
compile -D_GNU_SOURCE -iquote examples examples/http/*.c examples/meter.c examples/text.c \
    examples/worker_pool.c
talk ./a.out 'GET /sleep/1 HTTP/1.0\n\n' Slept.
talk ./a.out 'PUT / HTTP/1.0\nContent-Length: 3\n\nhi\n' hi
echo "The released recipes and examples build and serve."
