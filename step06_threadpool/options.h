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
};

/* The settings with no flag given; --help shows them. */
struct options options_default(void);

/* Returns why these settings cannot work together, or NULL if they can. */
const char *options_conflict(const struct options *options);

#endif
