#!/bin/sh
# Tries rebuilding, make diff, the rules for parts, make carry and make patches on a scratch copy of the steps.
set -eu
cd "$(dirname "$0")/../../.."
. tests/kit/expect.sh
git ls-files Makefile .gitignore 'step0*' tests/tools/steps tests/kit/lab/items.awk | xargs cp --parents -t "$scratch"
cd "$scratch"
git init -q
commit() {
    git add .
    git -c user.name=test -c user.email=test@example.invalid commit -qm 'The steps'
}
commit

fails() {
    ! "$@" >build/output 2>&1
}
says() {
    grep -q -- "$1" build/output
}
mkdir build

make -j2 STEP=2 CFLAGS=-O0 >build/output
touch -d '1 hour ago' step02_poll/*.[ch] step02_poll/build/*
touch step02_poll/buffer.h
make STEP=02 CFLAGS=-O0 >build/output
expect 'a changed header rebuilds what uses it' says ' connection\.c'
expect 'a changed header rebuilds nothing else' test "$(grep -c ' log\.c' build/output)" = 0

for spelling in 3 03 step03_epoll_loop step03_epoll_loop/; do
    make diff STEP=$spelling PART=loop >build/output
    expect "STEP=$spelling names step 3" says '^+++ step03_epoll_loop/event_loop.c'
done
expect 'one part is shown alone' test "$(grep -c '^+++ .*timer_queue' build/output)" = 0
make diff STEP=3 PART=2 >build/by-number
expect 'a part has a number too' cmp -s build/output build/by-number
make diff STEP=3 >build/output
expect 'the list comes first' test "$(sed -n '/^---/q; /^ *[12]  /p' build/output | wc -l)" = 2
expect 'then the parts, in its order' test "$(grep -E '^\+\+\+ .*/(timer_queue|event_loop|main).c' build/output |
    cut -d / -f 2 | sed 3q | xargs)" = 'timer_queue.c event_loop.c main.c'
expect 'a part that does not exist is refused' fails make diff STEP=3 PART="it's"
expect 'the refusal lists the parts' says ' 1  timers'
expect 'a step that does not exist is refused' fails make diff STEP=8
expect 'the refusal lists the steps' says step07_tcpserver

# Every changed line is in exactly one part: applied in order, the parts write each step.
parts=tests/tools/steps/parts.sh
mkdir build/written
for step in step0*; do
    for number in $($parts list "$step" | cut -f 1); do
        $parts show "$step" "$number" | patch --silent --force --fuzz=0 -p1 -d build/written
    done
    expect "the parts add up to $step" diff -x build -x server -x examples build/written "$step"
done

# breaks WHAT STEP MESSAGE: the edit just made fails the check of that step. Then it is undone.
breaks() {
    expect "$1 fails the check" fails $parts check "$2"
    expect "$1 is named" says "$3"
    git checkout -q .
}
seq -f 'int more%g;' 3000 >>step07_tcpserver/tcp_server.c
breaks 'a step of too many lines' step07_tcpserver 'must stay under 3000'
size=$($parts list step04_channel_poller | awk 'NR == 1 { print $3 }')
seq -f 'char *more%g = "/*"; /* code */' $((200 - size)) >>step04_channel_poller/channel.c
printf '\n/* Comments and blank lines\n * are free. */\n' >>step04_channel_poller/channel.c
expect 'a part may have 200 lines' $parts check step04_channel_poller
echo 'int last;' >>step04_channel_poller/channel.c
breaks 'a part of 201' step04_channel_poller 'channel has 201 lines'
sed -i 's/^pool:/pool (side):/' tests/tools/steps/parts.txt
breaks 'a side road that comes first' step06_threadpool 'after a side road'
sed -i 's/^channel:/flags: Flags\n    options.c: flags\n&/' tests/tools/steps/parts.txt
breaks 'a layer that comes second' step04_channel_poller "not the step's own layer"
sed -i 's/read_batch/read_lots/' step03_epoll_loop/connection.c
breaks 'a function that is gone' step03_epoll_loop 'read_batch in connection.c'
cp step03_epoll_loop/acceptor.h step04_channel_poller
breaks 'a file that no longer changes' step04_channel_poller 'acceptor.h, which does not change'
sed -i '1i /* An edit. */' step03_epoll_loop/timer_queue.c
make diff STEP=4 PART=other >build/output
expect 'a change outside the parts is still shown' says '^-/\* An edit'
breaks 'an edit that was not carried' step04_channel_poller 'no part has timer_queue.c'

sed -i '1i /* An edit. */' step03_epoll_loop/timer_queue.c
sed -i '1i /* An edit. */' step03_epoll_loop/buffer.c
echo '/* A new file. */' >step03_epoll_loop/extra.h
rm step03_epoll_loop/task.h
make carry STEP=03 >build/output
make carry STEP=03 >build/output
expect 'a second carry changes nothing' test ! -s build/output
expect 'an edit is merged into a file that differs' grep -q 'An edit' step07_tcpserver/buffer.c
expect "the merge keeps the later step's code" grep -q buffer_prepend step07_tcpserver/buffer.c
expect 'a new file is carried' test -f step07_tcpserver/extra.h
expect 'a removal is carried' test ! -f step07_tcpserver/task.h
expect 'earlier steps are left alone' git diff --quiet step02_poll
git checkout -q .
git clean -qf

sed -i '1i /* Mine. */' step05_loop_thread/clock.c
sed -i '1i /* Yours. */' step06_threadpool/clock.c
cp step06_threadpool/clock.c build/before
expect 'a conflict fails the carry' fails make carry STEP=05
expect 'the conflicting file is untouched' cmp -s build/before step06_threadpool/clock.c
expect 'the merge is kept beside it' grep -q Mine step06_threadpool/clock.c.conflict
expect 'the carry stops at that step' git diff --quiet step07_tcpserver
expect 'it says how to go on' says 'make carry STEP=step06_threadpool'
rm step06_threadpool/clock.c.conflict
sed -i '1c /* Ours. */' step06_threadpool/clock.c
make carry STEP=06 >build/output
expect 'a conflict is settled once' cmp -s step06_threadpool/clock.c step07_tcpserver/clock.c
git checkout -q .

# Two bugs and a solution, which change lines 3, 12 and 20 of a file that is in steps 6 and 7.
mkdir -p tests/bugs tests/exercises/task
seq 20 | tee step06_threadpool/lines.h >step07_tcpserver/lines.h
change() {
    seq 20 | sed "$1s/$/ changed/" | diff -u --label a/lines.h --label b/lines.h step07_tcpserver/lines.h - ||
        true
}
{ printf 'Step: step06_threadpool\n\nWhy.\n\n' && change 3; } >tests/bugs/near.patch
{ printf 'Step: step07_tcpserver\n\n' && change 12; } >tests/bugs/same.patch
change 20 >tests/exercises/task/solution.patch
printf 'task\t7\n' >tests/exercises/list.tsv
commit
sed -i 's/^5$/five/; s/^12$/twelve/' step06_threadpool/lines.h
make carry STEP=06 >build/output
expect 'carry names the stale bugs' test "$(grep -cE '^STALE.*(near|same)' build/output)" = 2
expect 'carry names no patch that applies' test "$(grep -c solution build/output)" = 0
sed -i 's/^18$/eighteen/' step07_tcpserver/lines.h
commit
expect 'a patch that needs a hand fails the refresh' fails make patches
expect 'the refresh names it' says '^BY HAND.*same.patch'
expect 'and leaves it as it was' git diff --quiet tests/bugs/same.patch
expect 'a bug is merged' test "$(grep -cE '^(Why.| five|\+3 changed)$' tests/bugs/near.patch)" = 3
expect 'a solution is merged' grep -qx ' eighteen' tests/exercises/task/solution.patch
sed -i '/^<<<</,/^>>>>/c twelve changed' build/patches/bugs/same/b/lines.h
make patches >build/output
expect 'a settled merge becomes the patch' grep -qx '+twelve changed' tests/bugs/same.patch
expect 'then every patch applies' tests/tools/steps/patches.sh check
