/* An echo server on two event loops. The main thread's accepts clients and takes signals; that of
 * the thread "io" serves the clients.
 *
 * It takes the flags of command_line.h, and prints "listening on ADDRESS" once it can take clients.
 * A failure to start is logged, and gives status 1. On SIGINT or SIGTERM it closes and frees
 * everything, and gives status 0. docs/specification.md, in the course, has the details. */
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "acceptor.h"
#include "command_line.h"
#include "connection.h"
#include "handoff.h"
#include "log.h"
#include "loop_thread.h"
#include "process.h"
#include "signals.h"
#include "socket.h"

struct server {
    struct options options;
    struct event_loop loop;
    struct loop_thread io;
    struct acceptor acceptor;
    struct channel signals;
};

/* Runs on the thread that will serve the client. */
static void serve(void *arg, int fd, const struct address *peer) {
    struct server *server = arg;
    connection_open(event_loop_current(), &server->options, fd, peer);
}

/* Runs on the main thread, which has accepted the client. */
static void deal(void *arg, int fd, const struct address *peer) {
    struct server *server = arg;
    handoff_client(server->io.loop, serve, server, fd, peer);
}

static void handle_signal(void *arg) {
    struct server *server = arg;
    event_loop_quit(&server->loop);
}

static const struct io_handlers signal_handlers = {.on_read = handle_signal};

/* Returns false, with errno set, on failure. */
static bool run(struct server *server) {
    int fd = signals_open();
    server->signals = (struct channel){
        .loop = &server->loop, .fd = fd, .handlers = &signal_handlers, .owner = server};
    if (fd < 0 || !channel_set_events(&server->signals, EVENT_READ))
        return false;

    server->io = (struct loop_thread){.poller = server->options.poller};
    if (loop_thread_start(&server->io, "io") == NULL)
        return false;

    struct address address;
    int listener = socket_listen(server->options.host, server->options.port, &address);
    server->acceptor = (struct acceptor){.on_accept = deal, .arg = server};
    if (listener < 0 || !acceptor_start(&server->acceptor, &server->loop, listener))
        return false;
    printf("listening on %s\n", address_format(&address).text);
    fflush(stdout); /* into a pipe, stdout would hold the line back */
    return event_loop_run(&server->loop);
}

int main(int argc, char **argv) {
    struct server server = {.options = options_default()};
    int status;
    if (!options_parse(&server.options, argc, argv, &status))
        return status;
    if (!process_prepare())
        return 1;

    if (!event_loop_init(&server.loop, server.options.poller)) {
        log_error("cannot make an event loop: %s", strerror(errno));
        return 1;
    }
    bool ok = run(&server);
    if (!ok)
        log_error("cannot serve on %s port %d: %s", server.options.host, server.options.port,
                  strerror(errno));

    loop_thread_stop(&server.io);
    channel_close(&server.signals, NULL);
    event_loop_destroy(&server.loop);
    return ok ? 0 : 1;
}
