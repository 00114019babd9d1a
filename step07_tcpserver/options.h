/* The server's settings. command_line.h fills them in from the flags. */
#ifndef ONELOOP_OPTIONS_H
#define ONELOOP_OPTIONS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "poller.h"

enum accept_mode {
    ACCEPT_MAIN,      /* the main loop accepts, and deals the clients to the others */
    ACCEPT_REUSEPORT, /* every loop has a listener of its own, on the same port */
    ACCEPT_EXCLUSIVE, /* every loop watches the one listener, and the kernel wakes few of them */
};

struct options {
    const char *host;     /* a numeric address */
    uint16_t port;        /* 0 takes a free port */
    int64_t idle_timeout; /* nanoseconds without a byte moved either way; 0 for no limit */
    bool edge_triggered;  /* for connections; the listener is always level-triggered */
    const struct poller_ops *poller; /* &poller_epoll or &poller_poll */
    size_t threads;                  /* I/O threads; with 0, the main loop serves */
    enum accept_mode accept;         /* which loops take clients off the listener */
    size_t high_water_mark;          /* bytes of waiting output at which the protocol is warned */
    int64_t stop_limit;              /* nanoseconds that a stop waits for the connections: 2 s */

    /* These have no flag. */
    size_t max_overrun; /* bytes of waiting output beyond the mark, before a reset: 64 MiB */
    size_t max_input;   /* bytes of input left unconsumed, before a reset: 16 MiB */
    int64_t
        linger; /* nanoseconds after a shutdown in which the peer takes no byte; 0 for no limit */
    bool gather_writes; /* a connection's sends of one turn leave in one write */
};

/* The settings with no flag given; --help shows them. */
struct options options_default(void);

/* Returns why these settings cannot work, naming the fields or the flags, or NULL if they can. */
const char *options_conflict(const struct options *options);

#endif
