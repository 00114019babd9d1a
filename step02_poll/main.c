/* An echo server for many clients on one thread. It blocks in one place only, poll, which waits for
 * all the descriptors at once and says which of them can be served without waiting.
 *
 * It takes the flags of command_line.h, and prints "listening on ADDRESS" once it can take clients.
 * A failure to start is logged, and gives status 1. On SIGINT or SIGTERM it closes and frees
 * everything, and gives status 0. docs/specification.md, in the course, has the details. */
#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "acceptor.h"
#include "array.h"
#include "command_line.h"
#include "connection.h"
#include "log.h"
#include "process.h"
#include "signals.h"
#include "socket.h"

struct server {
    struct options options;
    struct acceptor acceptor;
    int signals;
    struct connection **clients;
    struct pollfd *fds; /* one for each client, then the signals, then the listener */
    size_t count, client_capacity, fd_capacity;
};

static void serve(void *arg, int fd, const struct address *peer) {
    struct server *server = arg;
    struct connection *conn = connection_open(fd, peer);
    if (conn == NULL)
        return;
    server->clients[server->count] = conn;
    server->count++;
}

/* Makes room in both arrays for a whole batch of new clients. */
static bool make_room(struct server *server) {
    size_t needed = server->count + ACCEPTOR_BATCH + 2;
    void *clients =
        array_grow(server->clients, &server->client_capacity, needed, sizeof *server->clients);
    if (clients != NULL)
        server->clients = clients;
    void *fds = array_grow(server->fds, &server->fd_capacity, needed, sizeof *server->fds);
    if (fds != NULL)
        server->fds = fds;
    return clients != NULL && fds != NULL;
}

/* Returns true when a stop signal comes, or false if poll fails. */
static bool run_turns(struct server *server) {
    for (;;) {
        /* poll remembers nothing, so every turn lists every descriptor. It skips an fd of -1. */
        struct pollfd *fds = server->fds;
        size_t count = server->count;
        bool paused = server->acceptor.paused;
        for (size_t i = 0; i < count; i++)
            fds[i] =
                (struct pollfd){server->clients[i]->fd, connection_events(server->clients[i]), 0};
        fds[count] = (struct pollfd){server->signals, POLLIN, 0};
        fds[count + 1] = (struct pollfd){paused ? -1 : server->acceptor.listener, POLLIN, 0};

        if (poll(fds, count + 2, paused ? ACCEPTOR_PAUSE_MS : -1) < 0 && errno != EINTR)
            return false;
        if (fds[count].revents != 0)
            return true;

        /* Backwards, so that the last client, which fills a closed one's place, has had its
         * turn. */
        for (size_t i = count; i-- > 0;) {
            if (fds[i].revents != 0)
                connection_handle(server->clients[i]);
            if (server->clients[i]->closed) {
                connection_destroy(server->clients[i]);
                server->count--;
                server->clients[i] = server->clients[server->count];
            }
        }
        server->acceptor.paused = false;
        if (fds[count + 1].revents == 0)
            continue;
        if (make_room(server))
            acceptor_accept(&server->acceptor);
        else
            server->acceptor.paused = true;
    }
}

/* Returns false, with errno set, on failure. */
static bool run(struct server *server) {
    server->signals = signals_open();
    if (server->signals < 0 || !make_room(server))
        return false;

    struct address address;
    int listener = socket_listen(server->options.host, server->options.port, &address);
    server->acceptor = (struct acceptor){.on_accept = serve, .arg = server, .listener = listener};
    if (listener < 0)
        return false;
    printf("listening on %s\n", address_format(&address).text);
    fflush(stdout); /* into a pipe, stdout would hold the line back */
    return run_turns(server);
}

int main(int argc, char **argv) {
    struct server server = {.options = options_default(), .acceptor.listener = -1};
    int status;
    if (!options_parse(&server.options, argc, argv, &status))
        return status;
    if (!process_prepare())
        return 1;

    bool ok = run(&server);
    if (!ok)
        log_error("cannot serve on %s port %d: %s", server.options.host, server.options.port,
                  strerror(errno));

    for (size_t i = 0; i < server.count; i++)
        connection_destroy(server.clients[i]);
    free(server.clients);
    free(server.fds);
    if (server.acceptor.listener >= 0)
        close(server.acceptor.listener);
    if (server.signals >= 0)
        close(server.signals);
    return ok ? 0 : 1;
}
