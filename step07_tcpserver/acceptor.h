/* The acceptor takes clients off a listening socket and hands each to a callback.
 *
 * When accept fails for want of descriptors, memory or permission, the client stays in the queue
 * and the listener stays readable, so trying again at once would spin. The acceptor pauses instead,
 * for ACCEPTOR_PAUSE_MS. A pause always ends, even if a timer or a watch fails once. It warns once,
 * "cannot accept: CAUSE", and not again until it has emptied the queue. It logs each client as
 * "ADDRESS: accepted" at the DEBUG level. Only its loop's thread may use it.
 */
#ifndef ONELOOP_ACCEPTOR_H
#define ONELOOP_ACCEPTOR_H

#include "address.h"
#include "event_loop.h"

enum {
    ACCEPTOR_BATCH = 64, /* clients a turn, so that a flood of new ones cannot starve the old */
    ACCEPTOR_PAUSE_MS = 100,
};

/* Receives a new client, and with it the duty to close fd. *peer lasts only for the call. */
typedef void (*accept_fn)(void *arg, int fd, const struct address *peer);

struct acceptor {
    /* The owner sets these, and zeroes the rest. */
    accept_fn on_accept;
    void *arg;
    bool exclusive; /* other loops watch the same socket: see struct channel */

    struct channel channel; /* on the listener, once started; the owner may read its loop and fd */

    /* Private. */
    struct timer retry;
    bool warned;
};

/* Accepts on loop until acceptor_stop, or until the loop stops; the acceptor must last that long.
 * The listener is the acceptor's to close, even if this fails and returns false with errno set. */
bool acceptor_start(struct acceptor *acceptor, struct event_loop *loop, int listener);

/* Closes the listener of an acceptor that was started. Stopping twice is harmless. */
void acceptor_stop(struct acceptor *acceptor);

#endif
