#include "acceptor_group.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "handoff.h"
#include "socket.h"

struct start_request {
    struct acceptor *acceptor;
    int listener;
    int error;
    sem_t done;
};

static void start_here(void *arg) {
    struct start_request *request = arg;
    if (!acceptor_start(request->acceptor, event_loop_current(), request->listener))
        request->error = errno;
    sem_post(&request->done);
}

/* Has loop start the acceptor, as only its own thread may, and waits for the outcome. The listener
 * is closed on failure. */
static bool start_on(struct event_loop *loop, struct acceptor *acceptor, int listener) {
    struct start_request request = {.acceptor = acceptor, .listener = listener};
    sem_init(&request.done, 0, 0);
    if (event_loop_run_in_loop(loop, start_here, &request)) {
        while (sem_wait(&request.done) < 0 && errno == EINTR)
            continue;
    } else {
        request.error = errno;
        close(listener);
    }
    sem_destroy(&request.done);
    errno = request.error;
    return request.error == 0;
}

/* Opens the next acceptor's listener. The first one settles the port, and the others follow it: as
 * sockets of their own in the reuseport mode, and otherwise as duplicates of its descriptor. */
static int open_listener(struct acceptor_group *group, const struct options *options) {
    bool reuse_port = options->accept == ACCEPT_REUSEPORT;
    if (group->count == 0)
        return socket_listen(options->host, options->port, reuse_port, &group->address);
    if (reuse_port)
        return socket_listen(options->host, address_port(&group->address), true, &group->address);
    /* The same socket under another number, so that each acceptor has its own to close. */
    return fcntl(group->acceptors[0].channel.fd, F_DUPFD_CLOEXEC, 0);
}

static void deal(void *arg, int fd, const struct address *peer) {
    struct acceptor_group *group = arg;
    handoff_client(loop_pool_next(group->pool), group->serve, group->arg, fd, peer);
}

bool acceptor_group_start(struct acceptor_group *group, struct event_loop *base,
                          const struct options *options) {
    bool dealing = options->accept == ACCEPT_MAIN && group->pool->thread_count > 0;
    size_t wanted = dealing ? 1 : group->pool->loop_count;
    group->acceptors = calloc(wanted, sizeof *group->acceptors);
    if (group->acceptors == NULL)
        return false;
    for (; group->count < wanted; group->count++) {
        struct acceptor *acceptor = &group->acceptors[group->count];
        acceptor->on_accept = dealing ? deal : group->serve;
        acceptor->arg = dealing ? group : group->arg;
        acceptor->exclusive = options->accept == ACCEPT_EXCLUSIVE;
        struct event_loop *loop = dealing ? base : group->pool->loops[group->count];
        int listener = open_listener(group, options);
        if (listener < 0 || !start_on(loop, acceptor, listener))
            return false;
    }
    return true;
}

void acceptor_group_free(struct acceptor_group *group) {
    free(group->acceptors);
    group->acceptors = NULL;
    group->count = 0;
}
