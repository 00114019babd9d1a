/* A channel joins one descriptor to one loop: which events its owner wants, which came, and what to
 * call for each. It knows nothing of sockets or of epoll. It is usually a field of its owner, and
 * must not move between the first channel_set_events and channel_close. */
#ifndef ONELOOP_CHANNEL_H
#define ONELOOP_CHANNEL_H

#include <poll.h>
#include <stdbool.h>

#include "task.h"

struct event_loop;

/* The first two can be asked for. The others come unasked, with either of them. */
enum { EVENT_READ = POLLIN, EVENT_WRITE = POLLOUT, EVENT_ERROR = POLLERR, EVENT_HANGUP = POLLHUP };

/* What to call, with the owner as its argument, when a descriptor is ready. They are called in this
 * order, and each may be NULL. If an error or a hang-up comes, or both, and the handler of each
 * that came is NULL, the wanted events count as having come: the next read or write then meets the
 * end. */
struct io_handlers {
    task_fn on_read;  /* EVENT_READ came, and is still wanted */
    task_fn on_write; /* EVENT_WRITE came, and is still wanted */
    task_fn on_error; /* EVENT_ERROR came */
    task_fn on_close; /* EVENT_HANGUP came without EVENT_READ, or the loop is stopping */
};

enum channel_state {
    CHANNEL_NEW,     /* the poller does not know it */
    CHANNEL_ADDED,   /* it is in the poller's map, and the kernel watches it */
    CHANNEL_DELETED, /* it is in the map, but wants nothing, so the kernel does not watch it */
};

struct channel {
    /* The owner sets these, and zeroes the rest. */
    struct event_loop *loop;
    const struct io_handlers *handlers;
    void *owner;
    int fd;              /* the channel's from then on; -1 once it is closed */
    bool edge_triggered; /* needs epoll */

    /* The poller sets these; anyone may read them. */
    enum channel_state state;
    unsigned events;  /* wanted */
    unsigned revents; /* returned by the last wait */

    /* Private. */
    struct deferred release;
};

/* Says what the owner wants from now on: EVENT_READ, EVENT_WRITE, both, or 0. A channel that wants
 * 0 hears nothing, not even of a hang-up. With the same events as before, it makes no system call,
 * but a new channel always enters the loop, even with 0.
 * Returns false, with errno set and the old events in force, on failure. */
bool channel_set_events(struct channel *channel, unsigned events);

/* Takes the channel out of its loop and closes the descriptor. No handler is called afterwards, not
 * even for an event that the current turn has already collected. Closing twice is harmless.
 *
 * The caller may be one of this channel's handlers, so the owner must not be freed yet. Unless it
 * is NULL, release(owner) is deferred to a time when that is safe (see event_loop_defer). */
void channel_close(struct channel *channel, task_fn release);

/* Calls the handlers for revents, as struct io_handlers says. A handler that closes the channel, or
 * changes its events, decides what is still called. The loop does this for each ready channel. */
void channel_dispatch(struct channel *channel);

#endif
