/* The server's settings. command_line.h fills them in from the flags. */
#ifndef ONELOOP_OPTIONS_H
#define ONELOOP_OPTIONS_H

#include <stdbool.h>
#include <stdint.h>

struct options {
    const char *host;     /* a numeric address */
    uint16_t port;        /* 0 takes a free port */
    int64_t idle_timeout; /* nanoseconds without a byte moved either way; 0 for no limit */
    bool edge_triggered;  /* for connections; the listener is always level-triggered */
};

/* The settings with no flag given; --help shows them. */
struct options options_default(void);

#endif
