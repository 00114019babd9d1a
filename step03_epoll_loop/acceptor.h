/* The acceptor takes clients off a listening socket and hands each to a callback.
 *
 * When accept fails for want of descriptors, memory or permission, the client stays in the queue
 * and the listener stays readable, so trying again at once would spin. The acceptor pauses instead,
 * for ACCEPTOR_PAUSE_MS. A pause always ends, even if a timer or a watch fails once. It warns once,
 * "cannot accept: CAUSE", and not again until it has emptied the queue. It logs each client as
 * "ADDRESS: accepted" at the DEBUG level. */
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
    int listener; /* still the owner's to close */

    /* Private. */
    struct event_loop *loop;
    struct timer retry;
    bool warned;
};

/* Accepts on loop until that stops. Returns false, with errno set, on failure. */
bool acceptor_start(struct acceptor *acceptor, struct event_loop *loop);

#endif
