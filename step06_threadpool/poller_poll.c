/* The poll back end. The kernel remembers nothing, so every wait hands it the whole array. */
#include <stdlib.h>

#include "array.h"
#include "poller.h"

struct poll_backend {
    struct pollfd *fds; /* indexed by descriptor; poll skips an entry whose fd is -1 */
    size_t count, capacity;
};

static bool open_poll(struct poller *poller) {
    poller->backend = calloc(1, sizeof(struct poll_backend));
    return poller->backend != NULL;
}

static void close_poll(struct poller *poller) {
    struct poll_backend *backend = poller->backend;
    free(backend->fds);
    free(backend);
}

static bool update_poll(struct poller *poller, const struct channel *channel, unsigned events) {
    struct poll_backend *backend = poller->backend;
    size_t index = (size_t)channel->fd;
    struct pollfd *fds = array_grow(backend->fds, &backend->capacity, index + 1, sizeof *fds);
    if (fds == NULL)
        return false;
    backend->fds = fds;
    for (; backend->count <= index; backend->count++)
        fds[backend->count].fd = -1;
    fds[index] = (struct pollfd){.fd = events != 0 ? channel->fd : -1, .events = (short)events};
    /* poll refuses more entries than the process may have descriptors. */
    while (backend->count > 0 && fds[backend->count - 1].fd < 0)
        backend->count--;
    return true;
}

static bool wait_poll(struct poller *poller, int timeout_ms) {
    const struct poll_backend *backend = poller->backend;
    if (poll(backend->fds, backend->count, timeout_ms) < 0)
        return false;
    for (size_t i = 0; i < backend->count; i++)
        if (backend->fds[i].revents != 0)
            poller_report(poller, backend->fds[i].fd, (unsigned)backend->fds[i].revents);
    return true;
}

const struct poller_ops poller_poll = {
    .name = "poll",
    .open = open_poll,
    .close = close_poll,
    .update = update_poll,
    .wait = wait_poll,
};
