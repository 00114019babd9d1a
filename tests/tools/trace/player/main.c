/* Usage: player ACTIONS|live LOG SERVER [FLAGS...]. Plays what scene.awk has printed. Writes the
 * events to stdout, and what the server prints to LOG. */
#include <err.h>
#include <netdb.h>
#include <stdio.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#include "player.h"

static volatile sig_atomic_t interrupted;
static bool held;

static void interrupt(int number) {
    (void)number;
    interrupted = true;
}

static int64_t real_time(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (int64_t)time.tv_sec * 1000 * TRACE_MS + time.tv_nsec;
}

static void note_time(void) {
    trace_line("-\tclock\t-\t-\t%jd", (intmax_t)((trace->now - trace->start) / TRACE_MS));
}

/* Runs the server and the clients until neither has anything to do. Loopback delivers at once,
 * unless a queue is full: then TCP's own timers have a part, and silence proves less. */
static void settle(void) {
    const int64_t short_silence = trace->buffer_size > 0 ? 100 * TRACE_MS : 0;
    for (int64_t last_change = real_time(); !held && process_ending() == NULL;) {
        size_t events = trace->count;
        process_settle();
        if (clients_move() || trace->count != events)
            last_change = real_time();
        else if (real_time() - last_change >= (clients_expect() ? 2000 * TRACE_MS : short_silence))
            return;
        else
            usleep(2000);
    }
}

/* Moves the clock on, and stops at each deadline on the way. */
static void pass_time(int64_t milliseconds) {
    int64_t end = trace->now + milliseconds * TRACE_MS;
    while (trace->now < end && process_ending() == NULL) {
        int64_t next = held ? end : process_next_deadline();
        trace->now = next < end ? next : end;
        note_time();
        if (!held) {
            process_settle();
            clients_move();
        }
    }
}

static void act(const struct action *action) {
    trace_line("-\taction\t-\t-\t%s", action->line);
    if (is(action, "buffers") || is(action, "read-size")) {
        if (is(action, "buffers"))
            trace->buffer_size = action->amount;
        else
            trace->read_size = (size_t)action->amount;
        trace_line("-\tlimit\t-\t-\t%s\t%d", action->verb, action->amount);
        return;
    }
    if (is(action, "wait")) {
        pass_time(action->amount);
    } else if (is(action, "hold") || is(action, "release")) {
        held = is(action, "hold");
        trace_line("-\t%s\t-\t-", action->verb);
        if (held)
            process_hold();
    } else if (is(action, "signal")) {
        trace_line("-\tsignal\t-\t-\tSIG%s", sigabbrev_np(action->amount));
        process_signal(action->amount);
    } else {
        clients_act(action);
    }
    settle();
}

/* The bytes last until the next call. */
static bool read_action(FILE *file, struct action *action) {
    static char bytes[64 * 1024 * 1024];
    // NOLINTNEXTLINE(cert-err34-c): scene.awk has checked the number
    if (fscanf(file, "%15[^\t] %c %d %200[^\n]%*c", action->verb, &action->client, &action->amount,
               action->line) != 4)
        return false;
    action->bytes = bytes;
    if (is(action, "fills"))
        memset(bytes, 'x', (size_t)action->amount);
    return !is(action, "sends") || fread(bytes, (size_t)action->amount, 1, file) == 1;
}

static void play_scene(const char *path) {
    FILE *file = fopen(path, "r");
    if (file == NULL)
        err(1, "%s", path);
    for (struct action action; process_ending() == NULL && read_action(file, &action);)
        act(&action);
    fclose(file);
}

/* Follows the real clock until Ctrl-C, and then stops the server. */
static void play_live(void) {
    sigaction(SIGINT, &(struct sigaction){.sa_handler = interrupt}, NULL);
    char host[NI_MAXHOST] = "";
    getnameinfo(&trace->address.any, sizeof trace->address, host, sizeof host, NULL, 0,
                NI_NUMERICHOST);
    fprintf(stderr, "Recording. In another terminal, try: nc %s %d\nCtrl-C ends it.\n", host,
            ntohs(trace->address.v4.sin_port));
    while (!interrupted && process_ending() == NULL) {
        usleep(2000);
        trace->now = real_time();
        if (process_has_work()) {
            note_time();
            process_settle();
        }
    }
    act(&(struct action){.verb = "signal", .amount = SIGTERM, .line = "signal TERM"});
    pass_time(3000);
}

static void write_ending(void) {
    const char *ending = process_ending();
    while (clients_move()) /* what a server that has gone left for them */
        continue;
    if (ending == NULL)
        clients_note_left();
    process_kill();
    /* A thread that was killed in the middle of an event has left zeros. */
    for (const char *at = trace->text; at < trace->text + trace->length; at += strlen(at) + 1)
        fputs(at, stdout);
    printf("-\tend\t-\t-\t%s\n", ending != NULL ? ending : "The scene is over.");
}

static bool open_recording(void) {
    int fd = memfd_create("trace", 0);
    if (fd < 0 || dup2(fd, TRACE_FD) < 0 || ftruncate(TRACE_FD, sizeof *trace) < 0)
        return false;
    trace = mmap(NULL, sizeof *trace, PROT_READ | PROT_WRITE, MAP_SHARED, TRACE_FD, 0);
    if (trace == MAP_FAILED)
        return false;
    trace->now = trace->start = real_time();
    trace->thread_count = 1;
    for (int i = 0; i < TRACE_THREADS; i++)
        sem_init(&trace->threads[i].go, 1, 0);
    return true;
}

int main(int argc, char **argv) {
    if (argc < 4)
        errx(2, "give ACTIONS|live LOG SERVER [FLAGS...]");
    if (!open_recording())
        err(1, "cannot make room for the recording");
    trace->live = strcmp(argv[1], "live") == 0;
    process_start(argv + 3, argv[2]);
    settle();
    if (trace->address.v4.sin_port == 0 && process_ending() == NULL)
        trace_line("-\tleft\t-\t-\tThe server sleeps, and has not begun to listen.");
    else if (!trace->live)
        play_scene(argv[1]);
    else if (process_ending() == NULL)
        play_live();
    held = false;
    settle();
    write_ending();
    return 0;
}
