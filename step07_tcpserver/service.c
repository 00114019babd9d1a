#include "service.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

#include "log.h"
#include "process.h"
#include "signals.h"

struct service {
    struct tcp_server *server;
    struct event_loop loop;
    struct channel signals;
};

/* SIGUSR1 logs the counters; the other signals stop the server. */
static void handle_signal(void *arg) {
    struct service *service = arg;
    int number = signals_take(service->signals.fd);
    if (number == SIGUSR1)
        loop_pool_log_stats(&service->server->pool);
    else if (number != 0)
        tcp_server_stop(service->server);
}

static const struct io_handlers signal_handlers = {.name = "signal", .on_read = handle_signal};

/* Starts and runs the server. Returns false, with errno set, on failure. */
static bool run(struct service *service) {
    int fd = signals_open();
    service->signals = (struct channel){
        .loop = &service->loop, .fd = fd, .handlers = &signal_handlers, .owner = service};
    if (fd < 0)
        return false;
    if (!channel_set_events(&service->signals, EVENT_READ))
        return false;
    if (!tcp_server_start(service->server, &service->loop))
        return false;
    printf("listening on %s\n", address_format(&service->server->acceptors.address).text);
    fflush(stdout);
    return event_loop_run(&service->loop);
}

int service_run(struct tcp_server *server) {
    struct service service = {.server = server};
    if (!process_prepare())
        return 1;
    const char *conflict = options_conflict(&server->options);
    if (conflict != NULL) {
        log_error("%s", conflict);
        return 1;
    }
    if (!event_loop_init(&service.loop, server->options.poller)) {
        log_error("cannot make an event loop: %s", strerror(errno));
        return 1;
    }
    bool ok = run(&service);
    if (!ok)
        log_error("cannot serve on %s port %d: %s", server->options.host, server->options.port,
                  strerror(errno));
    tcp_server_destroy(server);
    channel_close(&service.signals, NULL);
    event_loop_destroy(&service.loop);
    return ok ? 0 : 1;
}
