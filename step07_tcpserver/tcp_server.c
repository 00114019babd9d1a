#include "tcp_server.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "connection_internal.h"
#include "log.h"
#include "socket.h"

/* Gives a loop its table. The pool starts its loops one after the other, so this needs no lock. */
static bool init_loop(struct event_loop *loop, void *arg) {
    struct tcp_server *server = arg;
    server->tables[server->table_count] = (struct connection_table){
        .loop = loop, .options = &server->options, .context = server->context};
    server->table_count++;
    return server->init == NULL || server->init(loop, server->context);
}

/* The calling thread must be one of the server's loops. */
static struct connection_table *current_table(const struct tcp_server *server) {
    struct connection_table *table = server->tables;
    while (table->loop != event_loop_current())
        table++;
    return table;
}

static void serve(void *arg, int fd, const struct address *peer) {
    const struct tcp_server *server = arg;
    connection_open(current_table(server), fd, peer, server->protocol, NULL);
}

struct connection *tcp_server_adopt(struct tcp_server *server, int fd,
                                    const struct protocol *protocol, void *data) {
    struct connection_table *table = current_table(server);
    struct address peer;
    if (table->drained || event_loop_is_stopped(table->loop))
        errno = ESHUTDOWN;
    else if (socket_prepare(fd, &peer))
        return connection_open(table, fd, &peer, protocol, data);
    int error = errno;
    close(fd);
    errno = error;
    return NULL;
}

bool tcp_server_start(struct tcp_server *server, struct event_loop *base) {
    if (server->tables != NULL)
        return true;
    const char *mistake = options_conflict(&server->options);
    if (server->protocol == NULL || mistake != NULL) {
        log_error("%s", mistake != NULL ? mistake : "the server has no protocol");
        errno = EINVAL;
        return false;
    }
    size_t threads = server->options.threads;
    server->tables = calloc(threads > 0 ? threads : 1, sizeof *server->tables);
    if (server->tables == NULL)
        return false;
    server->base = base;
    server->pool =
        (struct loop_pool){.name = "io", .thread_count = threads, .init = init_loop, .arg = server};
    server->acceptors =
        (struct acceptor_group){.pool = &server->pool, .serve = serve, .arg = server};
    bool started = loop_pool_start(&server->pool, base);
    if (started)
        started = acceptor_group_start(&server->acceptors, base, &server->options);
    if (!started) {
        int error = errno;
        tcp_server_destroy(server);
        errno = error;
    }
    return started;
}

void tcp_server_destroy(struct tcp_server *server) {
    if (server->stop_deadline != 0)
        event_loop_cancel(server->base, &server->stop_timer);
    loop_pool_stop(&server->pool); /* first: the threads use everything else */
    acceptor_group_free(&server->acceptors);
    for (size_t i = 0; i < server->table_count; i++) {
        buffer_free(&server->tables[i].scratch);
        free_list_clear(&server->tables[i].free_list);
    }
    free(server->tables);
    server->tables = NULL;
    server->table_count = 0;
    server->stop_deadline = 0;
}
