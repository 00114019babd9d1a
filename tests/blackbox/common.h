/* What several black-box suites need. */
#ifndef BLACKBOX_COMMON_H
#define BLACKBOX_COMMON_H

#include "support/client.h"
#include "support/proc.h"
#include "support/server.h"
#include "support/stream.h"
#include "support/test.h"

enum {
    KIB = 1024,
    MIB = 1024 * 1024,
    EDGE_MODES = MODE_EDGE | MODE_EDGE_EXCLUSIVE,
    LEVEL_MODES = MODE_DEFAULT | MODE_POLL | MODE_NO_THREADS | MODE_REUSEPORT | MODE_EXCLUSIVE,
    EPOLL_MODES = (EDGE_MODES | LEVEL_MODES) & ~MODE_POLL,
    THREADED_MODES = (EDGE_MODES | LEVEL_MODES) & ~MODE_NO_THREADS,
};

/* Starts a server on which all clients share one loop. */
struct server *start_with_one_loop(const char *flags);

/* Connects, and returns once the server has echoed a line. */
int connect_served(const struct server *server);

/* Expects a new client to be served from connection to close. */
void expect_serving(const struct server *server);

/* The server's descriptors, counted once it has nothing left to do. */
int descriptors_at_rest(const struct server *server);

/* Stop the process with SIGSTOP, and let it go on. Whatever clients do in between reaches the
 * server as one batch. */
void freeze(const struct server *server);
void thaw(const struct server *server);

/* Expects that an injected fault was met, so that the test has tested something. */
void expect_struck(const struct server *server, enum call call);

/* Makes the server's sockets seem full after every few bytes. The kernel, which knows better, sends
 * no new edge for them, so this is for LEVEL_MODES. */
void throttle_sends(const struct server *server, struct fault fault);

/* Hold the server's monotonic clock still, and let it catch up. */
void freeze_clock(const struct server *server);
void thaw_clock(const struct server *server);

/* A client whose socket stays readable, because the server's reads are made slow and short. */
int open_firehose(const struct server *server);
void close_firehose(const struct server *server, int firehose);

/* The lines at the level WARN or ERROR in its log. */
int count_warnings(struct server *server);

#endif
