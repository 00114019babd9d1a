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
 * level. */
#ifndef ONELOOP_CONNECTION_H
#define ONELOOP_CONNECTION_H

#include "address.h"
#include "buffer.h"

struct connection {
    int fd;
    bool closed; /* the socket is closed, and only connection_destroy is left to call */

    /* Private. */
    struct address peer;
    struct buffer output; /* bytes that the socket has not taken yet */
    size_t dropped;       /* bytes that could be neither sent nor kept */
};

/* Makes a connection of a new client's socket, which is the connection's to close from now on.
 * Without memory it closes the socket, warns, and returns NULL. */
struct connection *connection_open(int fd, const struct address *peer);

/* What to poll for: POLLOUT while output waits, otherwise POLLIN. */
short connection_events(const struct connection *conn);

/* Writes if output waits, and otherwise reads once. Call it when poll reports anything at all:
 * after a hang-up or an error, that write or read finds out what happened. Afterwards `closed` says
 * whether the connection is over. */
void connection_handle(struct connection *conn);

/* Closes the socket, if it is still open, and frees the connection. */
void connection_destroy(struct connection *conn);

/* ---- Private ---- */

/* The connection's name in the log: its peer's address. */
struct address_text connection_name(const struct connection *conn);

#endif
