/* Stopping a server without cutting a reply short. No event says that a peer has acknowledged its
 * bytes, so a timer on the base loop has every loop look at its connections, again and again. */
#include <errno.h>

#include "connection_internal.h"
#include "tcp_server.h"

static void tell_of_stop(void *arg) {
    struct connection *conn = arg;
    if (conn->state == CONNECTION_CONNECTED)
        conn->protocol->on_stop(conn);
}

/* Takes a connection a step towards its end. Without on_stop, connection_update begins that. */
static void drain_connection(struct connection *conn) {
    if (conn->state == CONNECTION_CONNECTED && conn->protocol->on_stop != NULL) {
        if (conn->told_of_stop)
            return;
        connection_queue_read(conn); /* a request that has reached us is under way too */
        conn->told_of_stop = connection_queue(conn, tell_of_stop, conn);
        return;
    }
    connection_update(conn);
    if (is_closed(conn) || conn->output_state != OUTPUT_SHUT || connection_is_busy(conn))
        return;
    if (connection_is_delivered(conn))
        connection_close(conn, ESHUTDOWN);
}

static void reset_connection(struct connection *conn) {
    connection_fail(conn, ESHUTDOWN);
}

static void for_each(const struct connection_list *list, connection_fn step) {
    struct connection *next;
    for (struct connection *conn = LIST_FIRST(list); conn != NULL; conn = next) {
        next = LIST_NEXT(conn, link); /* first, since closing takes conn off the list */
        step(conn);
    }
}

/* On the table's loop. The tasks that close the listener and hand over the last clients were queued
 * ahead of this one, so a table that is drained stays so. */
static void drain(void *arg) {
    struct connection_table *table = arg;
    table->stopping = true;
    for_each(&table->clean, drain_connection);
    for_each(&table->dirty, drain_connection);
    table->drained = table->unfinished == 0 && !table->turn_end_due;
}

/* The same, when the time is up. */
static void reset_all(void *arg) {
    struct connection_table *table = arg;
    drain(table);
    for_each(&table->clean, reset_connection);
    for_each(&table->dirty, reset_connection);
}

static void continue_stop(void *arg) {
    struct tcp_server *server = arg;
    bool late = clock_now() >= server->stop_deadline;
    bool drained = true;
    for (size_t i = 0; i < server->table_count; i++) {
        struct connection_table *table = &server->tables[i];
        bool asked = event_loop_run_in_loop(table->loop, late ? reset_all : drain, table);
        bool loop_stopped = !asked && errno == ESHUTDOWN; /* it closes its connections by itself */
        if (!table->drained && !loop_stopped)
            drained = false;
    }
    if (server->on_stopped == NULL) {
        if (drained || late)
            event_loop_quit(server->base);
    } else if (drained) {
        event_loop_cancel(server->base, &server->stop_timer);
        server->on_stopped(server);
    }
}

void tcp_server_stop(struct tcp_server *server) {
    if (server->tables == NULL || server->stop_deadline != 0)
        return;
    acceptor_group_stop(&server->acceptors);
    server->stop_deadline = clock_add(clock_now(), server->options.stop_limit);
    server->stop_timer = (struct timer){
        .callback = continue_stop, .arg = server, .interval = 10 * CLOCK_MILLISECOND};
    if (!event_loop_run_after(server->base, &server->stop_timer, 0))
        event_loop_quit(server->base);
}
