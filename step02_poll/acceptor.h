/* The acceptor takes clients off a listening socket and hands each to a callback.
 *
 * When accept fails for want of descriptors, memory or permission, the client stays in the queue
 * and the listener stays readable, so trying again at once would spin. The acceptor pauses instead.
 * It warns once, "cannot accept: CAUSE", and not again until it has emptied the queue. It logs
 * each client as "ADDRESS: accepted" at the DEBUG level. */
#ifndef ONELOOP_ACCEPTOR_H
#define ONELOOP_ACCEPTOR_H

#include "address.h"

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
    int listener; /* still the owner's to close */

    /* The acceptor only sets this. The owner then leaves the listener out of one poll, which waits
     * ACCEPTOR_PAUSE_MS at most, and clears it. */
    bool paused;

    /* Private. */
    bool warned;
};

/* Accepts the clients that wait, a batch at most. Call it when the listener is readable. */
void acceptor_accept(struct acceptor *acceptor);

#endif
