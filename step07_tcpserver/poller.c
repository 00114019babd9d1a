#include "poller.h"

#include <errno.h>
#include <stdlib.h>

#include "array.h"

bool poller_open(struct poller *poller, const struct poller_ops *ops) {
    *poller = (struct poller){.ops = ops};
    return ops->open(poller);
}

void poller_close(struct poller *poller) {
    poller->ops->close(poller);
    free(poller->channels);
    free(poller->ready);
}

/* Grows the map to hold fd, and the ready list with it, so that poller_report needs no memory. */
static bool make_room(struct poller *poller, int fd) {
    size_t needed = (size_t)fd + 1;
    int *ready = array_grow(poller->ready, &poller->ready_capacity, needed, sizeof *ready);
    if (ready == NULL)
        return false;
    poller->ready = ready;
    struct channel **channels =
        array_grow(poller->channels, &poller->channel_capacity, needed, sizeof *channels);
    if (channels == NULL)
        return false;
    poller->channels = channels;
    return true;
}

bool poller_update(struct poller *poller, struct channel *channel, unsigned events) {
    if (channel->fd < 0) {
        errno = EBADF;
        return false;
    }
    if (!make_room(poller, channel->fd))
        return false;
    /* The kernel reports a hang-up even to a channel that wants nothing, and level-triggered on
     * every wait. The only way to hear nothing is not to be watched. */
    bool concerns_kernel = events != 0 || channel->state == CHANNEL_ADDED;
    if (concerns_kernel && !poller->ops->update(poller, channel, events))
        return false;
    poller->channels[channel->fd] = channel;
    channel->state = events != 0 ? CHANNEL_ADDED : CHANNEL_DELETED;
    channel->events = events;
    if (events == 0)
        channel->revents = 0;
    return true;
}

void poller_remove(struct poller *poller, struct channel *channel) {
    if (channel->state == CHANNEL_ADDED)
        poller->ops->update(poller, channel, 0);
    if (channel->state != CHANNEL_NEW)
        poller->channels[channel->fd] = NULL;
    channel->state = CHANNEL_NEW;
    channel->events = 0;
}

bool poller_wait(struct poller *poller, int timeout_ms) {
    poller->ready_count = 0;
    poller->ready_taken = 0;
    if (poller->ops->wait(poller, timeout_ms))
        return true;
    return errno == EINTR;
}

struct channel *poller_find_from(const struct poller *poller, int fd) {
    for (size_t i = (size_t)fd; i < poller->channel_capacity; i++)
        if (poller->channels[i] != NULL)
            return poller->channels[i];
    return NULL;
}

void poller_report(struct poller *poller, int fd, unsigned revents) {
    /* The event is noted in the channel, not in the list. So a new channel that gets this
     * descriptor's number later in the turn does not get the event too. */
    poller->channels[fd]->revents = revents;
    poller->ready[poller->ready_count] = fd;
    poller->ready_count++;
}
