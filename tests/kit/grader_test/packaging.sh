#!/bin/sh
# The work is found however it was packed, or not graded, with the cause.
set -eu
. tests/kit/grader_test/common.sh
submit right && submit other && echo '// other' >>"$scratch/other/main.c"
submit handout && sed -i 's/^    return /    unwritten(__func__);\n&/' "$scratch/handout"/*.c
put() { mkdir -p "$2" && cp "$scratch/$1"/* "$2"; }
tarred() { tar -czf "$2" -C "$scratch/$1" .; }
zipped() { zip -qrm "$@" .; }
look() { tests/kit/grader/find.sh "$scratch/one" address.c socket.c main.c && tests/kit/grader/mend.sh "$PWD" address.c socket.c main.c; }

# How the submission is made, and what the grader says. Unless that is a refusal, it must find the right files.
while IFS='|' read -r making message; do
    rm -rf "$scratch/one" && mkdir "$scratch/one" && (cd "$scratch/one" && eval "$making") && use_step 1
    if look >"$scratch/log" 2>&1; then outcome=$(diff -r "$scratch/right" "$work/source" 2>&1 || true); else outcome=REFUSED; fi
    expect "after $making: $message, not: $outcome $(cat "$scratch/log")" test "$(echo "$outcome" | cat - "$scratch/log" | paste -s -d ' ' | grep -c "^$message")" = 1
done <<'END'
put right .|$
put right 'my work/lab 1'; put other __MACOSX/lab; put other .git/old| The work was found in my work/lab 1/.$
put right .; put other backup| The other copy, in backup/, is not graded
put handout .; put right my_solution| The work was found in my_solution/. The other copy, in the top folder
put right lab; echo 'int main;' >main.c| The work was found in lab/
put right lab; zipped 'lab [1].ZIP'| The work was found in lab .1..ZIP/lab/
tarred right handin.tar.gz; zipped all.zip| The work was found in all.zip/handin.tar.gz/
tarred other handin.tar.gz; tarred other handin.tar-9.gz; tarred right 'handin.tar (10).gz'| .* The latest attempt counts
tarred handout lab-1.tar.gz; tarred right handin.tar.gz| The work was found in handin.tar.gz/
put right lab; zip -qr lab.zip lab| The work was found in lab.*/.$
put right .; mv main.c Main.C; mv log.c log-2.c.txt| The file Main.C is taken for main.c
put right .; rm log.[ch]| These files were missing
put right .; mv socket.c net.c|Only in .*: net.c Only in .*: socket.c$
put right a; put other b|REFUSED .* Both a/ and b/
put right lab; zipped -P secret lab.zip|REFUSED The archive lab.zip cannot be unpacked
echo Rar >lab.rar|REFUSED It holds lab.rar
head -c 101000000 /dev/zero >main.c; zipped -1 lab.zip|REFUSED Its files are more than 100 MB
put right .; rm socket.c|REFUSED It lacks socket.c
put right .; rm log.c; echo 'oneloop 0.3.0 lab 01 edition 3 blank' >edition.txt|REFUSED It lacks log.c
END

for n in 1 2 3 4 5 6 7; do
    use_step $n
    expect "step $n needs no mending" test -z "$(tests/kit/grader/find.sh "$PWD/$step" main.c && tests/kit/grader/mend.sh "$PWD" 2>&1)"
done
echo 'packaging costs nothing'
