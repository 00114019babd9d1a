/* The epoll back end. The kernel remembers what is wanted, and returns only what is ready. */
#include <assert.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <unistd.h>

#include "array.h"
#include "poller.h"

static_assert(EPOLLIN == POLLIN && EPOLLOUT == POLLOUT && EPOLLERR == POLLERR &&
                  EPOLLHUP == POLLHUP,
              "EVENT_ bits pass to and from epoll as they are");

struct epoll_backend {
    int fd;
    struct epoll_event *events; /* filled by epoll_wait */
    size_t capacity;
};

static bool open_epoll(struct poller *poller) {
    struct epoll_backend *backend = calloc(1, sizeof *backend);
    if (backend == NULL)
        return false;
    backend->events = array_grow(NULL, &backend->capacity, 1, sizeof *backend->events);
    if (backend->events == NULL) {
        free(backend);
        return false;
    }
    backend->fd = epoll_create1(EPOLL_CLOEXEC);
    if (backend->fd < 0) {
        free(backend->events);
        free(backend);
        return false;
    }
    poller->backend = backend;
    return true;
}

static void close_epoll(struct poller *poller) {
    struct epoll_backend *backend = poller->backend;
    close(backend->fd);
    free(backend->events);
    free(backend);
}

static bool update_epoll(struct poller *poller, const struct channel *channel, unsigned events) {
    const struct epoll_backend *backend = poller->backend;
    int operation = EPOLL_CTL_ADD;
    if (channel->state == CHANNEL_ADDED)
        operation = events == 0 ? EPOLL_CTL_DEL : EPOLL_CTL_MOD;
    struct epoll_event event = {.events = events, .data.fd = channel->fd};
    if (channel->edge_triggered)
        event.events |= EPOLLET;
    /* EPOLL_CTL_MOD refuses this flag, so such a channel is only ever added and deleted. */
    if (channel->exclusive)
        event.events |= EPOLLEXCLUSIVE;
    return epoll_ctl(backend->fd, operation, channel->fd, &event) == 0;
}

static bool wait_epoll(struct poller *poller, int timeout_ms) {
    struct epoll_backend *backend = poller->backend;
    int count = epoll_wait(backend->fd, backend->events, (int)backend->capacity, timeout_ms);
    if (count < 0)
        return false;
    for (int i = 0; i < count; i++)
        poller_report(poller, backend->events[i].data.fd, backend->events[i].events);

    /* A full array may have left events behind. If it cannot grow, they come in later turns. */
    struct epoll_event *events =
        array_grow(backend->events, &backend->capacity, (size_t)count + 1, sizeof *events);
    if (events != NULL)
        backend->events = events;
    return true;
}

const struct poller_ops poller_epoll = {
    .name = "epoll",
    .open = open_epoll,
    .close = close_epoll,
    .update = update_epoll,
    .wait = wait_epoll,
};
