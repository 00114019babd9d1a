/* Gets clients from one port to the loops of a pool, in any of the three accept modes.
 *
 * If every loop simply watched the one listener, each client would wake them all, and all but one
 * for nothing: the thundering herd. Each mode avoids that, and each shares the clients differently:
 *
 *     main       in strict rotation, at the price of a hand-off to another thread
 *     reuseport  by the kernel's hash of the addresses: evenly, over many clients
 *     exclusive  to the first loop that is waiting; this does not balance the load
 *
 * Only the base loop's thread may call these functions. */
#ifndef ONELOOP_ACCEPTOR_GROUP_H
#define ONELOOP_ACCEPTOR_GROUP_H

#include "acceptor.h"
#include "loop_pool.h"
#include "options.h"

struct acceptor_group {
    /* The owner sets these, and zeroes the rest. */
    struct loop_pool *pool; /* already started */
    accept_fn serve;        /* called on the thread of the loop that is to serve the client */
    void *arg;

    struct address address; /* where it listens, once started */

    /* Private. */
    struct acceptor *acceptors;
    size_t count; /* of those that have started */
};

/* Listens on the options' host and port, in their accept mode, and returns once every acceptor is
 * at work. All the listeners share one port, even if the options say 0. On failure it returns false
 * with errno set; some loops may be accepting by then, so stop the pool and free the group as
 * usual. */
bool acceptor_group_start(struct acceptor_group *group, struct event_loop *base,
                          const struct options *options);

/* Frees the group. The loops that it accepts on must have stopped, which closed the listeners. */
void acceptor_group_free(struct acceptor_group *group);

#endif
