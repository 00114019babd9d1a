#!/bin/sh
# make lab with bad arguments and with other people's labs.txt, and a lab's own commands.
set -eu
. tests/kit/expect.sh
. tests/kit/says.sh
lab="$scratch/my lab"

make -s lab STEP=1 DIR="$lab/" >/dev/null
mkdir -p build/test/objects "$lab/build/test"
ln -s "$PWD/build/test/objects" "$lab/build/test/objects"
echo '/* mine */' >>"$lab/main.c"
expect "a second lab is refused" refused 'not an empty directory' lab STEP=2 DIR="$lab"
expect "the work is still there" grep -q mine "$lab/main.c"
expect "a lab needs DIR" refused 'Name a step' lab STEP=1
expect "SOLVED has a limit" refused 'from 0 to 4' lab STEP=1 DIR="$scratch/other" SOLVED=5

expect "make next begins with the first function" says 'Write address_parse, at address.c:' -C "$lab" next
expect "the first hint is for it" says 'address_parse, hint 1 of 2' -C "$lab" hint
expect "the second follows" says 'address_parse, all 2 hints' -C "$lab" hint
expect "the last lists our calls" grep -qF ' getaddrinfo(),' "$scratch/log"
expect "a hint needs a function of the lab" refused 'no function "mian"' -C "$lab" hint FUNCTION=mian
expect "the tests wait for what is not written" refused 'socket_listen is not written yet' -C "$lab" test
expect "and say so in a few lines" test "$(wc -l <"$scratch/log")" -le 15

mkdir "$lab/old"
touch "$lab/my helper.c" "$lab/notes.txt" "$lab/old/main.c"
expect "make handin names what it leaves out" says 'old/main.c' -C "$lab" handin
expect "it packs the sources and the stamp" test "$(tar -tzf "$lab/handin.tar.gz" | sort)" = \
    "$(cd "$lab" && printf '%s\n' ./*.[ch] ./edition.txt | cut -c 3- | sort)"
rm "$lab/my helper.c"

cp step01_*/address.c "$lab"
sed -i 's/$/\r/' "$lab"/*.c
expect "Windows line ends change nothing" says 'Write socket_listen, at socket.c:' -C "$lab" next
echo oops >>"$lab/address.c"
expect "a compiler's error comes first" says 'does not build' -C "$lab" next

cp step01_*/*.c "$lab"
make -s -C "$lab" grade >/dev/null
expect_json 'my lab' 'a finished lab earns all, from its own directory' '.score == 100'

# An instructor's own list: as the first release wrote it, and saved on Windows.
course=$scratch/course
mkdir "$course"
cp -R Makefile docs step02_* tests "$course"
printf '\357\273\277' >"$course/tests/kit/labs.txt"
printf '%s\r\n' '02 buffer.c move buffer_reserve buffer_append buffer_consume buffer_free' \
    '02 test buffer/*' '' '# and then' '02 main.c run_turns' >>"$course/tests/kit/labs.txt"
make -s -C "$course" lab STEP=2 DIR="$scratch/theirs" >/dev/null
expect "it leaves just those functions" test "$(cat "$scratch"/theirs/*.c | grep -c 'unwritten(')" -eq 6
expect "and has its checkpoints" says '0 of 2 checkpoints' -C "$scratch/theirs" next
echo '02 main.c no_such_function' >>"$course/tests/kit/labs.txt"
expect "a wrong name is refused" refused 'no function no_such_function' -C "$course" lab STEP=2 DIR="$scratch/x"
echo 'O1 main.c echo run' >"$course/tests/kit/labs.txt"
expect "so is a wrong number" refused 'line 1: "O1" is no lab' -C "$course" lab STEP=2 DIR="$scratch/x"
echo 'make lab and the commands of a lab behave'
