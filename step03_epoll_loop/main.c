/* An echo server on an event loop. This file only connects the parts: the loop does the waiting,
 * and calls the acceptor, the connections and handle_signal when there is work for them.
 *
 * It takes the flags of command_line.h, and prints "listening on ADDRESS" once it can take clients.
 * A failure to start is logged, and gives status 1. On SIGINT or SIGTERM it closes and frees
 * everything, and gives status 0. docs/specification.md, in the course, has the details. */
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "acceptor.h"
#include "command_line.h"
#include "connection.h"
#include "log.h"
#include "process.h"
#include "signals.h"
#include "socket.h"

struct server {
    struct options options;
    struct event_loop loop;
    struct acceptor acceptor;
    int signals;
};

static void serve(void *arg, int fd, const struct address *peer) {
    struct server *server = arg;
    connection_open(&server->loop, &server->options, fd, peer);
}

static void handle_signal(void *arg) {
    struct server *server = arg;
    event_loop_quit(&server->loop);
}

static const struct io_handlers signal_handlers = {.on_read = handle_signal};

/* Returns false, with errno set, on failure. */
static bool run(struct server *server) {
    server->signals = signals_open();
    if (server->signals < 0 ||
        !event_loop_watch(&server->loop, server->signals, EPOLLIN, &signal_handlers, server))
        return false;

    struct address address;
    int listener = socket_listen(server->options.host, server->options.port, &address);
    server->acceptor = (struct acceptor){.on_accept = serve, .arg = server, .listener = listener};
    if (listener < 0 || !acceptor_start(&server->acceptor, &server->loop))
        return false;
    printf("listening on %s\n", address_format(&address).text);
    fflush(stdout); /* into a pipe, stdout would hold the line back */
    return event_loop_run(&server->loop);
}

int main(int argc, char **argv) {
    struct server server = {.options = options_default(), .acceptor.listener = -1};
    int status;
    if (!options_parse(&server.options, argc, argv, &status))
        return status;
    if (!process_prepare())
        return 1;

    if (!event_loop_init(&server.loop)) {
        log_error("cannot make an event loop: %s", strerror(errno));
        return 1;
    }
    bool ok = run(&server);
    if (!ok)
        log_error("cannot serve on %s port %d: %s", server.options.host, server.options.port,
                  strerror(errno));

    event_loop_destroy(&server.loop);
    if (server.acceptor.listener >= 0)
        close(server.acceptor.listener);
    if (server.signals >= 0)
        close(server.signals);
    return ok ? 0 : 1;
}
