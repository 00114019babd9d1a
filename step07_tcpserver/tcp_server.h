/* A TCP server: acceptors, a pool of loops, and on each loop the connections that it serves. It is
 * started from a base loop, and only that loop's thread may call these functions, unless the
 * comment says otherwise.
 *
 *     tcp_server_start, event_loop_run (until tcp_server_stop), tcp_server_destroy,
 *     event_loop_destroy
 *
 * service_run does all of that for a program that is one server. */
#ifndef ONELOOP_TCP_SERVER_H
#define ONELOOP_TCP_SERVER_H

#include "acceptor_group.h"
#include "connection.h"

struct tcp_server {
    /* The owner sets these, and zeroes the rest. The server must not move once it has started. */
    struct options options;          /* begin with options_default() */
    const struct protocol *protocol; /* for the clients that it accepts */
    void *context;                   /* callbacks find it with connection_context */
    loop_init_fn init;               /* gets context, on each loop before any client; may be NULL */
    /* Ends a stop, on the base loop, in place of quitting that; may be NULL. The listeners are
     * closed by then, and every connection has had its on_close. */
    void (*on_stopped)(struct tcp_server *server);

    /* These can be read once it has started. */
    struct event_loop *base;
    struct loop_pool pool;
    struct acceptor_group acceptors; /* acceptors.address is where it listens */

    /* Private. */
    struct connection_table *tables; /* one for each of pool.loops */
    size_t table_count;
    struct timer stop_timer;
    int64_t stop_deadline; /* 0 until the stop */
};

/* Starts the threads, named io0, io1, ..., and listens. Starting twice is harmless. On failure it
 * returns false with errno set, and there is nothing to destroy. Without a protocol, or with
 * options that cannot work (see options_conflict), it logs the cause and errno is EINVAL. The
 * threads get the same kind of poller as base, so make that with options.poller. */
bool tcp_server_start(struct tcp_server *server, struct event_loop *base);

/* Makes a connection of a TCP socket that the program has connected, with its own protocol. It sets
 * conn->data, and calls on_connection before it returns. The connection is like a client of the
 * calling thread's loop: it has the server's context and options, and takes part in the stop. Call
 * this on one of the server's loops, but not from init.
 *
 * The socket is the server's to close from now on. On failure it does so at once, calls no
 * callback, and returns NULL with errno set: ESHUTDOWN if the stop is over for this loop. */
struct connection *tcp_server_adopt(struct tcp_server *server, int fd,
                                    const struct protocol *protocol, void *data);

/* Begins to stop, and returns at once. The server accepts no more clients, and tells the protocol
 * (see on_stop). It closes each connection once that is ending, its peer has acknowledged all its
 * output, and nobody has a reference to it. After options.stop_limit it resets the rest. Then it
 * calls on_stopped, or if that is unset quits the base loop. Without memory for its timer it quits
 * the base loop at once. Stopping twice is harmless. */
void tcp_server_stop(struct tcp_server *server);

/* Closes the connections that are left, each with its on_close, and with a reset if a reply is
 * under way. It joins the threads, and frees the server. Call it from on_stopped onwards, or after
 * event_loop_run has returned on the base loop; and before that loop is destroyed. To give up on a
 * started server without serving, call event_loop_quit and then event_loop_run, which returns at
 * once. */
void tcp_server_destroy(struct tcp_server *server);

#endif
