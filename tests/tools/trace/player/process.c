/* The server's process, and which of its threads runs next. Whether a thread sleeps is asked of
 * the kernel, so that a call which the recorder does not know cannot hold the others up. */
#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "player.h"

static const int64_t hang_limit = 1000 * TRACE_MS; /* of processor time without an event */

static pid_t server;
static bool alive;
static char ending[128];

void process_start(char **argv, const char *log) {
    server = fork();
    if (server < 0)
        err(1, "fork");
    alive = true;
    if (server > 0)
        return;
    setpgid(0, 0); /* Ctrl-C is for the player */
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    int fd = open(log, O_WRONLY | O_CREAT | O_TRUNC, 0666);
    if (fd < 0 || dup2(fd, STDOUT_FILENO) < 0 || dup2(fd, STDERR_FILENO) < 0)
        err(1, "%s", log);
    /* With nothing inherited, its descriptors have the numbers that they would in a terminal. */
    closefrom(TRACE_FD + 1);
    execv(argv[0], argv);
    err(1, "%s", argv[0]);
}

void process_signal(int number) {
    if (alive)
        kill(server, number);
}

static void reap(int flags) {
    int status;
    if (!alive || waitpid(server, &status, flags) != server)
        return;
    alive = false;
    if (ending[0] == '\0' && WIFEXITED(status))
        snprintf(ending, sizeof ending, "The server has exited with status %d.",
                 WEXITSTATUS(status));
    else if (ending[0] == '\0')
        snprintf(ending, sizeof ending, "The server has died of SIG%s.",
                 sigabbrev_np(WTERMSIG(status)));
}

const char *process_ending(void) {
    if (ending[0] == '\0' && trace_is_full())
        snprintf(ending, sizeof ending, "The recording stops here, at its limit of %d events.",
                 TRACE_EVENTS);
    reap(WNOHANG);
    return ending[0] != '\0' ? ending : NULL;
}

void process_kill(void) {
    process_signal(SIGKILL);
    reap(0);
}

/* The letter that ps would show, or 'X' for a thread that has gone. */
static char state_of(const struct trace_thread *thread) {
    if (thread->tid == 0)
        return 'R';
    char path[64], text[128] = "";
    snprintf(path, sizeof path, "/proc/%d/task/%d/stat", server, thread->tid);
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return 'X';
    const char *name_end = read(fd, text, sizeof text - 1) > 0 ? strrchr(text, ')') : NULL;
    close(fd);
    if (name_end == NULL)
        return 'X';
    return name_end[2];
}

static const struct trace_thread *find_running(void) {
    for (int i = 0; i < trace->thread_count; i++)
        if (strchr("SX", state_of(&trace->threads[i])) == NULL)
            return &trace->threads[i];
    return NULL;
}

/* Twice, since a thread may wake one that has been looked at, and then sleep. */
static bool all_sleep(void) {
    size_t events = trace->count;
    for (int look = 0; look < 2; look++)
        if (find_running() != NULL)
            return false;
    return events == trace->count;
}

/* Lets the next thread at the gate run, if there is one. They take turns. */
static bool open_gate(void) {
    static int last;
    for (int i = 1; i <= trace->thread_count; i++) {
        int index = (last + i) % trace->thread_count;
        if (atomic_exchange(&trace->threads[index].at_gate, false)) {
            last = index;
            sem_post(&trace->threads[index].go);
            return true;
        }
    }
    return false;
}

static void nudge(const struct trace_thread *thread) {
    if (thread->in_wait)
        tgkill(server, thread->tid, TRACE_NUDGE);
}

/* Returns whether any thread's time has come. */
static bool nudge_due(void) {
    bool any = false;
    for (int i = 0; i < trace->thread_count; i++) {
        if (trace->threads[i].deadline != 0 && trace->threads[i].deadline <= trace->now) {
            nudge(&trace->threads[i]);
            any = true;
        }
    }
    return any;
}

static int64_t processor_time(void) {
    clockid_t clock;
    struct timespec time = {0};
    if (clock_getcpuclockid(server, &clock) == 0)
        clock_gettime(clock, &time);
    return (int64_t)time.tv_sec * 1000 * TRACE_MS + time.tv_nsec;
}

/* The signal makes the recorder note where the thread is. */
static void end_hang(void) {
    const struct trace_thread *thread = find_running();
    if (thread == NULL)
        return;
    strcpy(ending, "The server hangs: it has run for a second without calling a function.");
    size_t events = trace->count;
    tgkill(server, thread->tid, SIGABRT);
    for (int i = 0; i < 2000 && trace->count == events; i++)
        usleep(1000);
    usleep(10 * 1000);
}

/* Returns false if the recording is over. */
static bool await_sleep(void) {
    size_t events = trace->count;
    int64_t since = processor_time();
    while (process_ending() == NULL) {
        if (all_sleep())
            return true;
        usleep(100);
        if (trace->count == events && processor_time() - since < hang_limit)
            continue;
        /* A thread that spins may be waiting for one at the gate. */
        if (trace->count == events && !open_gate())
            end_hang();
        events = trace->count;
        since = processor_time();
    }
    return false;
}

void process_settle(void) {
    while (await_sleep()) {
        if (open_gate())
            continue;
        if (!nudge_due())
            return;
        usleep(100);
    }
}

bool process_has_work(void) {
    for (int i = 0; i < trace->thread_count; i++)
        if (trace->threads[i].at_gate)
            return true;
    return nudge_due();
}

void process_hold(void) {
    for (int i = 0; i < trace->thread_count; i++)
        nudge(&trace->threads[i]);
    await_sleep();
}

int64_t process_next_deadline(void) {
    int64_t first = INT64_MAX;
    for (int i = 0; i < trace->thread_count; i++)
        if (trace->threads[i].deadline > trace->now && trace->threads[i].deadline < first)
            first = trace->threads[i].deadline;
    return first;
}
