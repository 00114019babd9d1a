/* A protocol is what a server does with its connections: a table of callbacks. Each may be NULL.
 * All of them run on the connection's own loop, one at a time, and must not block.
 *
 * Two of the defaults wait for a reply that is under way. One is under way while output waits, or
 * on_write_complete is due; while reading is paused, or a resume has input to offer; while a task
 * from connection_queue has not run; and while anyone has taken a reference (see connection_hold).
 */
#ifndef ONELOOP_PROTOCOL_H
#define ONELOOP_PROTOCOL_H

#include <stdint.h>

#include "buffer.h"

struct connection;

typedef void (*connection_fn)(struct connection *conn);

struct protocol {
    /* The first callback: the place to set conn->data. */
    connection_fn on_connection;

    /* Bytes have come. TCP keeps no boundaries, so input may hold part of a message, or several.
     * Consume what is complete; the rest is offered again with the next bytes. The buffer is lent
     * for this call only. received is the loop's poll_time. Unset, input is thrown away. */
    void (*on_message)(struct connection *conn, struct buffer *input, int64_t received);

    /* The peer will send no more, but can still receive. The connection stays open until it is shut
     * down or closed. This comes after our own shutdown too, but not for a stream that a reset has
     * cut. Unset, the connection is shut down as soon as no reply is under way. */
    connection_fn on_end_of_input;

    /* These two come at the end of a turn, or of the next, and say what the output buffer shows
     * then. So a turn brings one of them at most, and a closed connection gets neither.
     *
     * Write-complete: there has been a send, and the kernel has now taken all the output. */
    connection_fn on_write_complete;
    /* The socket has refused high_water_mark bytes or more. This comes again only after the output
     * has been below the mark. It only warns: pause the source of the output, or close. */
    connection_fn on_high_water_mark;

    /* No byte has moved for idle_timeout (or up to twice that, if the peer has stopped reading).
     * The connection stays open unless this ends it, and the call is repeated after each further
     * idle_timeout. Unset, or once the connection is ending, an idle connection is closed: with a
     * reset, if a reply is under way or the peer has not acknowledged all the output. A paused one
     * whose peer has all its output stays, since that peer is waiting for us. Once a connection is
     * ending, input counts as progress only after the peer has all the output. */
    connection_fn on_idle;

    /* The server is stopping. This comes once, after the input that has arrived, and not to a
     * connection that is ending already. Finish what is under way, and then call
     * connection_shutdown, within options.stop_limit. Unset, the connection is shut down as soon as
     * no reply is under way and no input waits to be read. */
    connection_fn on_stop;

    /* The last callback, exactly once for each on_connection: the place to free conn->data, and to
     * ask connection_close_reason. It is deferred, so it never runs inside another callback. */
    connection_fn on_close;
};

#endif
