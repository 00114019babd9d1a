/* Usage: player SCENE|live LOG SERVER [FLAGS...]. Writes the events to stdout, and what the server
 * prints to LOG. */
#include <netdb.h>
#include <stdio.h>
#include <string.h>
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

static void send_signal(int number) {
    trace_line("-\tsignal\t-\t-\tSIG%s", sigabbrev_np(number));
    process_signal(number);
}

static void act(const struct action *action) {
    trace_line("-\taction\t-\t-\t%.200s", action->line);
    switch (action->verb) {
    case WAIT:
        pass_time(action->amount);
        break;
    case HOLD:
    case RELEASE:
        held = action->verb == HOLD;
        trace_line("-\t%s\t-\t-", held ? "hold" : "release");
        if (held)
            process_hold();
        break;
    case SIGNAL:
        send_signal((int)action->amount);
        break;
    case BUFFERS:
        trace->buffer_size = (int)action->amount;
        trace_line("-\tlimit\t-\t-\tbuffers\t%d", trace->buffer_size);
        return;
    case READ_SIZE:
        trace->read_size = (size_t)action->amount;
        trace_line("-\tlimit\t-\t-\tread-size\t%zu", trace->read_size);
        return;
    default:
        clients_act(action);
    }
    settle();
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
    act(&(struct action){.verb = SIGNAL, .amount = SIGTERM, .line = (char[]){"signal TERM"}});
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
    if (argc < 4) {
        fputs("Usage: player SCENE|live LOG SERVER [FLAGS...]\n", stderr);
        return 2;
    }
    bool live = strcmp(argv[1], "live") == 0;
    struct action *actions = NULL;
    size_t count = live ? 0 : scene_read(argv[1], &actions);
    if (!open_recording()) {
        perror("cannot make room for the recording");
        return 1;
    }
    trace->live = live;
    process_start(argv + 3, argv[2]);
    settle();
    if (trace->address.v4.sin_port == 0 && process_ending() == NULL)
        trace_line("-\tleft\t-\t-\tThe server sleeps, and has not begun to listen.");
    else if (live && process_ending() == NULL)
        play_live();
    for (size_t i = 0; i < count && trace->address.v4.sin_port != 0 && !process_ending(); i++)
        act(&actions[i]);
    held = false;
    settle();
    write_ending();
    return 0;
}
