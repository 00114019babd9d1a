/* The memory that the player and the traced server share. The events are kept here, so they
 * outlive a crash and need no descriptor in the server. docs/tracing.md gives their format. */
#ifndef ONELOOP_RECORDING_H
#define ONELOOP_RECORDING_H

#include <netinet/in.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

enum {
    TRACE_EVENTS = 100000,
    TRACE_THREADS = 64,
    TRACE_CLIENTS = 26,    /* in a scene: A to Z */
    TRACE_QUOTED = 96,     /* bytes of a message that are kept */
    TRACE_LINE = 1024,     /* bytes of an event */
    TRACE_FD = 3,          /* how the server inherits this memory; it closes it before main */
    TRACE_NUDGE = SIGURG,  /* ends a thread's wait, so that it looks at the clock */
    TRACE_MS = 1000 * 1000 /* nanoseconds */
};

struct trace_thread {
    atomic_int tid;           /* 0 until it has begun */
    atomic_bool at_gate;      /* it could run, and waits for the player to post `go` */
    atomic_bool in_wait;      /* a nudge would reach it */
    _Atomic int64_t deadline; /* when its sleep ends; 0 for never */
    sem_t go;
};

/* What the server has done with a scene's client. */
struct trace_client {
    in_port_t port;
    bool accepted, closed;
    size_t received, sent;
};

union trace_address {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6; /* has its port where v4 has */
};

struct recording {
    bool live;
    int buffer_size;  /* for the kernel's queues towards a client; 0 leaves them alone */
    size_t read_size; /* the most that one read returns; 0 for no limit */
    int64_t start;
    _Atomic int64_t now; /* the server's CLOCK_MONOTONIC */
    union trace_address address;

    atomic_int thread_count;
    struct trace_thread threads[TRACE_THREADS];
    struct trace_client clients[TRACE_CLIENTS];

    atomic_size_t count, length; /* events and bytes */
    char text[(size_t)TRACE_EVENTS * TRACE_LINE];
};

extern struct recording *trace;

/* Adds a line, unless the recording is full. It leaves errno alone. */
__attribute__((format(printf, 1, 2))) void trace_line(const char *format, ...);
bool trace_is_full(void);

/* The first bytes of a message as a C string, in quotes: one line of UTF-8, whatever they are. */
struct trace_quote {
    char text[4 * TRACE_QUOTED + 3];
};
struct trace_quote trace_quote(const char *bytes, size_t size);

#endif
