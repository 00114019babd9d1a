#include "supervise.h"
#include "../stack.h"

#include <ctype.h>
#include <err.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define AT_MOST(bytes) (&(struct rlimit){bytes, bytes})

static _Noreturn void become(char *const argv[], int output, int verdict) {
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    dup2(open("/dev/null", O_RDONLY), STDIN_FILENO);
    dup2(output, STDOUT_FILENO);
    dup2(output, STDERR_FILENO);
    dup2(verdict, VERDICT_FD);
    closefrom(VERDICT_FD + 1);
    setenv(VERDICT_VARIABLE, "1", 1);
    setenv(STACK_VARIABLE, "1", 1);

    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    signal(SIGPIPE, SIG_DFL);

    unsetenv("BXFI_MAP"); /* tells a program linked with Criterion that it is a worker */
    setrlimit(RLIMIT_CORE, AT_MOST(0));
    setrlimit(RLIMIT_FSIZE, AT_MOST(32UL << 20));
    const char *sanitizer = getenv("SAN");
    if (!sanitizer || !*sanitizer) /* a sanitizer reserves terabytes: see resident_bytes */
        setrlimit(RLIMIT_DATA, AT_MOST(MEMORY_LIMIT));
    execv(argv[0], argv);
    err(127, "%s", argv[0]);
}

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

/* The memory that a process and its descendants hold. */
/* NOLINTNEXTLINE(misc-no-recursion): processes form a tree */
static size_t resident_bytes(long pid) {
    char path[64], number[32];
    size_t bytes = 0;
    snprintf(path, sizeof path, "/proc/%ld/statm", pid);
    FILE *file = fopen(path, "re");
    if (file && fscanf(file, "%*s %31s", number) == 1)
        bytes = strtoul(number, NULL, 10) * (size_t)getpagesize();
    if (file)
        fclose(file);
    snprintf(path, sizeof path, "/proc/%ld/task/%ld/children", pid, pid);
    file = fopen(path, "re");
    while (file && fscanf(file, "%31s", number) == 1)
        bytes += resident_bytes(strtol(number, NULL, 10));
    if (file)
        fclose(file);
    return bytes;
}

/* Leaves the child unreaped, so that the number of its group cannot pass to a stranger. */
static enum ending await_end(pid_t pid, double deadline) {
    for (int round = 1; now() < deadline; round++) {
        siginfo_t info = {0};
        if (waitid(P_PID, (id_t)pid, &info, WEXITED | WNOHANG | WNOWAIT) == 0 && info.si_pid)
            return ENDED_BY_ITSELF;
        if (round % 16 == 0 && resident_bytes(pid) > MEMORY_LIMIT)
            return ENDED_FOR_MEMORY;
        usleep(2000);
    }
    return ENDED_FOR_TIME;
}

static void read_both_ends(int fd, char *text, size_t capacity) {
    static const char gap[] = "\n[...]\n";
    const size_t room = capacity - 1;
    const off_t size = lseek(fd, 0, SEEK_END);
    const ssize_t length = pread(fd, text, room, 0);
    if (length < 0)
        err(EXIT_FAILURE, "pread");
    if (size > length && pread(fd, text + room / 2, room / 2, size - (off_t)(room / 2)) > 0)
        memcpy(text + room / 2, gap, sizeof gap - 1);
    for (ssize_t i = 0; i < length; i++)
        if (text[i] != '\n' && !(isascii(text[i]) && isprint(text[i])))
            text[i] = isspace((unsigned char)text[i]) ? ' ' : '?';
    text[length] = '\0';
}

void supervise(char *const argv[], int timeout_seconds, struct outcome *outcome) {
    prctl(PR_SET_CHILD_SUBREAPER, 1); /* a server whose test has died becomes our child */
    const int output = memfd_create("output", 0);
    const int verdict = memfd_create("verdict", 0);
    if (output < 0 || fcntl(output, F_SETFL, O_APPEND) < 0 ||
        ftruncate(verdict, sizeof outcome->verdict) < 0)
        err(EXIT_FAILURE, "memfd_create");
    const pid_t pid = fork();
    if (pid < 0)
        err(EXIT_FAILURE, "fork");
    if (pid == 0)
        become(argv, output, verdict);
    setpgid(pid, pid);

    const double start = now();
    outcome->ending = await_end(pid, start + timeout_seconds);
    outcome->seconds = now() - start;
    if (outcome->ending == ENDED_FOR_TIME) {
        kill(pid, STACK_SIGNAL);
        await_end(pid, now() + 3);
    }
    kill(-pid, SIGKILL);
    waitpid(pid, &outcome->status, 0);
    while (waitpid(-pid, NULL, 0) > 0)
        continue;
    read_both_ends(output, outcome->output, sizeof outcome->output);
    close(output);
    if (pread(verdict, &outcome->verdict, sizeof outcome->verdict, 0) < 0)
        err(EXIT_FAILURE, "pread");
    close(verdict);
}
