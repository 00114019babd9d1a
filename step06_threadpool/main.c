/* An echo server with one loop per thread. The main thread's loop takes signals and, by default,
 * accepts clients; the loops of the pool "io" serve them.
 *
 * It takes the flags of command_line.h, and prints "listening on ADDRESS" once it can take clients.
 * A failure to start is logged, and gives status 1. On SIGINT or SIGTERM it closes and frees
 * everything, and gives status 0. On SIGUSR1 it logs each serving loop's counters.
 * docs/specification.md, in the course, has the details. */
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

#include "acceptor_group.h"
#include "command_line.h"
#include "connection.h"
#include "log.h"
#include "process.h"
#include "signals.h"

struct server {
    struct options options;
    struct event_loop loop;
    struct loop_pool pool;
    struct acceptor_group acceptors;
    struct channel signals;
};

/* Runs on the thread that will serve the client. */
static void serve(void *arg, int fd, const struct address *peer) {
    struct server *server = arg;
    connection_open(event_loop_current(), &server->options, fd, peer);
}

static void handle_signal(void *arg) {
    struct server *server = arg;
    int number = signals_take(server->signals.fd);
    if (number == SIGUSR1)
        loop_pool_log_stats(&server->pool);
    else if (number != 0)
        event_loop_quit(&server->loop);
}

static const struct io_handlers signal_handlers = {.name = "signal", .on_read = handle_signal};

/* Returns false, with errno set, on failure. */
static bool run(struct server *server) {
    int fd = signals_open();
    server->signals = (struct channel){
        .loop = &server->loop, .fd = fd, .handlers = &signal_handlers, .owner = server};
    if (fd < 0 || !channel_set_events(&server->signals, EVENT_READ))
        return false;

    server->pool = (struct loop_pool){.name = "io", .thread_count = server->options.threads};
    server->acceptors =
        (struct acceptor_group){.pool = &server->pool, .serve = serve, .arg = server};
    if (!loop_pool_start(&server->pool, &server->loop))
        return false;
    if (!acceptor_group_start(&server->acceptors, &server->loop, &server->options))
        return false;
    printf("listening on %s\n", address_format(&server->acceptors.address).text);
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

    loop_pool_stop(&server.pool);
    acceptor_group_free(&server.acceptors);
    channel_close(&server.signals, NULL);
    event_loop_destroy(&server.loop);
    return ok ? 0 : 1;
}
