/* A server with one client, for the scenarios of step 7. The server and its base loop are on the
 * heap, and are freed as early as the headers allow, so that a late touch is seen. */
#ifndef INTERLEAVE_CONNECTED_H
#define INTERLEAVE_CONNECTED_H

#include "interleave/scenario.h"

#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "log.h"
#include "tcp_server.h"

static struct event_loop *loop;
static struct tcp_server *server;
static struct protocol protocol;
static struct connection *conn;
static void (*when_open)(void);
static int client;
static bool opened, closed, stopping;
static char received[16];

static void note_connection(struct connection *fresh) {
    conn = fresh;
    opened = true;
    when_open();
}

static void note_close(struct connection *ending) {
    expect(!closed, "on_close is called only once");
    expect(ending == conn && event_loop_current() == connection_loop(conn),
           "on_close runs on the connection's loop");
    note("on_close");
    closed = true;
    if (!stopping)
        event_loop_quit(loop);
}

/* Makes a server with no threads, whose options the scenario may then change. */
static void prepare(void) {
    log_set_level(LOG_LEVEL_ERROR);
    loop = malloc(sizeof *loop);
    expect(event_loop_init(loop, &poller_epoll), "event_loop_init succeeds");
    protocol.on_connection = note_connection;
    protocol.on_close = note_close;
    server = malloc(sizeof *server);
    *server = (struct tcp_server){.options = options_default(), .protocol = &protocol};
    server->options.threads = 0;
}

/* Starts it, and connects the client. on_connection will call then(). */
static void start(void (*then)(void)) {
    when_open = then;
    expect(tcp_server_start(server, loop), "tcp_server_start succeeds");
    client = dial();
}

static const char *receive(void) {
    recv(client, received + strlen(received), sizeof received - 1 - strlen(received), 0);
    return received;
}

/* Runs the loop until the connection has closed, and destroys it without waiting for any thread. */
static void serve_and_vanish(void) {
    event_loop_run(loop);
    tcp_server_destroy(server);
    free(server);
    expect(closed == opened, "a connection has had its on_close when the server is destroyed");
    event_loop_destroy(loop);
    free(loop);
    join_spawned();
    receive();
}

/* The thread must release the reference that it is given. */
static inline void spawn_holder(const char *name, void (*run)(void)) {
    connection_hold(conn);
    spawn(name, run);
}

static inline bool send_text(const char *text) {
    const bool sent = connection_send(conn, text, strlen(text));
    note(sent ? "has sent" : "is refused");
    return sent;
}

#endif
