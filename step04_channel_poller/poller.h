/* The poller is the loop's one way to ask the kernel what is ready. It maps descriptors to channels
 * and keeps each channel's state; a back end, behind a table of operations, makes the system calls.
 * Only the loop and its channels call it. A function that returns false has set errno. */
#ifndef ONELOOP_POLLER_H
#define ONELOOP_POLLER_H

#include <stddef.h>

#include "channel.h"

struct poller {
    const struct poller_ops *ops;
    void *backend; /* whatever the back end needs to remember */

    /* Private. */
    struct channel **channels; /* indexed by descriptor; NULL where there is none */
    int *ready;                /* the descriptors that the last wait reported */
    size_t channel_capacity, ready_capacity, ready_count, ready_taken;
};

/* A back end. */
struct poller_ops {
    const char *name; /* as --poller spells it */
    /* Sets poller->backend. After a failure it holds on to nothing. */
    bool (*open)(struct poller *poller);
    void (*close)(struct poller *poller);
    /* Has the kernel watch the channel for events, or with 0 stop watching it. The channel still
     * shows the old state: CHANNEL_ADDED if it is watched, which it always is when events is 0. */
    bool (*update)(struct poller *poller, const struct channel *channel, unsigned events);
    /* Waits once, and calls poller_report for each descriptor that is ready. Fails as its system
     * call does, with EINTR too. */
    bool (*wait)(struct poller *poller, int timeout_ms);
};

/* "epoll" and "poll". Only epoll heeds a channel's boolean settings. The poll back end works under
 * any limit on descriptors that leaves room for those it watches. */
extern const struct poller_ops poller_epoll, poller_poll;

/* Prepares a poller. After a failure there is nothing to close. */
bool poller_open(struct poller *poller, const struct poller_ops *ops);

/* Frees the poller and its back end, but no channel. */
void poller_close(struct poller *poller);

/* Puts the channel in the map, and sets its events and its state: CHANNEL_DELETED for 0, else
 * CHANNEL_ADDED. With 0, its revents become 0. A closed channel is refused with EBADF. A new
 * channel that wants nothing still enters the map, so that the loop finds it when it stops; the
 * back end hears only of a channel that is watched or is to be. A failure leaves the channel and
 * the map as they were. */
bool poller_update(struct poller *poller, struct channel *channel, unsigned events);

/* Forgets the channel, which is CHANNEL_NEW again and wants nothing. It cannot fail, and is
 * harmless if the channel is new. */
void poller_remove(struct poller *poller, struct channel *channel);

/* Waits up to timeout_ms, or for ever if that is -1, and sets the revents of the channels that are
 * ready; those of the others mean nothing. A wait that a signal interrupts succeeds with nothing
 * ready. One wait may miss some of a crowd, but after a few waits one reports them all. A wait
 * succeeds even without memory. */
bool poller_wait(struct poller *poller, int timeout_ms);

/* Gives each channel that the last wait found ready, once, and then NULL. It skips one that has
 * since been removed or updated to 0, and a new channel that has taken over its descriptor. */
static inline struct channel *poller_next_ready(struct poller *poller) {
    while (poller->ready_taken < poller->ready_count) {
        /* Looked up only now, because an earlier handler may have closed the channel. */
        struct channel *channel = poller->channels[poller->ready[poller->ready_taken]];
        poller->ready_taken++;
        if (channel != NULL && channel->revents != 0)
            return channel;
    }
    return NULL;
}

/* The channel in the map with the lowest descriptor from fd up, or NULL. fd is not negative. */
struct channel *poller_find_from(const struct poller *poller, int fd);

/* For back ends: notes that revents, a set of EVENT_ bits, came for fd, which is in the map. Call
 * it at most once a wait for each descriptor. It cannot fail. */
void poller_report(struct poller *poller, int fd, unsigned revents);

#endif
