/* One client of the echo service.
 *
 * What it reads, it sends straight back. What the socket will not take waits in a buffer, and until
 * that is empty the connection reads nothing more. So a client that does not read its replies costs
 * one read's worth of memory, 64 KiB, which is freed once it catches up. The end of its input is
 * seen only after the last reply has gone. An error closes this connection and no other.
 *
 * A client gets every byte back, or a reset. If the connection closes, for whatever cause, with
 * output that the kernel has not taken or with input unread, it resets. Unless the client had gone,
 * it also warns "NAME: reset, with N bytes of output undelivered and M of input unread", where N
 * includes what the kernel held. Otherwise the kernel delivers what it holds after the close.
 *
 * NAME is the client's address. A failure is logged as "NAME: cannot ACTION: CAUSE", as a warning
 * unless the client had gone. An ordinary exchange logs no warning, and "NAME: closed" at the DEBUG
 * level.
 *
 * A connection owns itself. It closes when its client is done, when it has been idle for too long,
 * or when its loop stops, and it is freed once nothing on the loop points to it. Level-triggered,
 * it reads once for each event; edge-triggered, until EAGAIN, but at most 16 times a turn.
 *
 * One timer keeps its idle timeout. A byte received or sent is progress; so is one that the client
 * takes from the kernel, and input that waits only for the loop. A client that makes none is closed
 * after one timeout, or two if it has stopped reading, with "NAME: timed out" at the DEBUG level.
 */
#ifndef ONELOOP_CONNECTION_H
#define ONELOOP_CONNECTION_H

#include "address.h"
#include "buffer.h"
#include "event_loop.h"
#include "options.h"

struct connection {
    /* Private. */
    struct address peer;
    int fd;
    struct event_loop *loop;
    const struct options *options;
    struct buffer output; /* bytes that the socket has not taken yet */
    size_t dropped;       /* bytes that could be neither sent nor kept */
    struct timer timer;
    int64_t last_progress; /* when a byte last moved, either way */
    struct deferred release;
    bool read_queued;
    bool closed;
    unsigned unacknowledged; /* what the kernel held for the peer when the timer last fired */
};

/* Serves a new client on loop. fd may be any stream socket, a Unix one too. It is the connection's
 * to close from now on; on failure it does so at once, with a warning. *options must outlast the
 * connection. */
void connection_open(struct event_loop *loop, const struct options *options, int fd,
                     const struct address *peer);

/* ---- Private ---- */

/* The connection's name in the log: its peer's address. */
struct address_text connection_name(const struct connection *conn);

#endif
