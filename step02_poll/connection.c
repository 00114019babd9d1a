#include "connection.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "log.h"
#include "socket.h"

enum { READ_SIZE = 64 * 1024 };

struct address_text connection_name(const struct connection *conn) {
    return address_format(&conn->peer);
}

/* ---- Closing ---- */

/* After a plain close the kernel still delivers what it holds, and then a clean end. That is right
 * only if the client is owed nothing more. */
static void reset_if_incomplete(const struct connection *conn) {
    int fd = conn->fd;
    size_t unsent = buffer_length(&conn->output) + conn->dropped;
    size_t unread = socket_unread(fd);
    if (unsent == 0 && unread == 0)
        return;
    if (socket_is_connected(fd))
        log_warn("%s: reset, with %zu bytes of output undelivered and %zu of input unread",
                 connection_name(conn).text, unsent + socket_unacknowledged(fd), unread);
    socket_abort(fd);
}

/* Calling it again is harmless. */
static void handle_close(struct connection *conn) {
    if (conn->closed)
        return;
    conn->closed = true;
    reset_if_incomplete(conn);
    log_debug("%s: closed", connection_name(conn).text);
    close(conn->fd);
}

void connection_destroy(struct connection *conn) {
    handle_close(conn);
    buffer_free(&conn->output);
    free(conn);
}

/* errno has the cause. A client that vanishes is everyday life, and no cause for a warning. */
static void fail(struct connection *conn, const char *action) {
    bool routine = errno == ECONNRESET || errno == EPIPE || errno == ETIMEDOUT;
    log_write(routine ? LOG_LEVEL_DEBUG : LOG_LEVEL_WARN, "%s: cannot %s: %s",
              connection_name(conn).text, action, strerror(errno));
    handle_close(conn);
}

/* ---- What to wait for ---- */

short connection_events(const struct connection *conn) {
    return buffer_length(&conn->output) > 0 ? POLLOUT : POLLIN;
}

/* ---- Writing ---- */

/* Returns as socket_send does. */
static ssize_t transmit(struct connection *conn, const char *data, size_t size) {
    ssize_t sent = socket_send(conn->fd, data, size);
    if (sent > 0)
        log_debug("%s: sent %zd of %zu bytes", connection_name(conn).text, sent, size);
    return sent;
}

/* Sends at once, since there is usually room, and keeps only what is left over. Nothing may be
 * waiting already: these bytes would overtake it. */
static void connection_send(struct connection *conn, const char *data, size_t size) {
    ssize_t sent = transmit(conn, data, size);
    if (sent < 0) {
        conn->dropped = size;
        fail(conn, "send");
        return;
    }
    size_t left = size - (size_t)sent;
    if (!buffer_append(&conn->output, data + sent, left)) {
        conn->dropped = left;
        fail(conn, "send");
    }
}

static void handle_write(struct connection *conn) {
    ssize_t sent = transmit(conn, buffer_data(&conn->output), buffer_length(&conn->output));
    if (sent < 0) {
        fail(conn, "send");
        return;
    }
    buffer_consume(&conn->output, (size_t)sent);
    if (buffer_length(&conn->output) == 0)
        buffer_free(&conn->output);
}

/* ---- Reading ---- */

/* One read a turn gives every client its share. */
static void read_once(struct connection *conn) {
    char data[READ_SIZE];
    ssize_t count = socket_receive(conn->fd, data, sizeof data);
    if (count > 0) {
        log_debug("%s: received %zd bytes", connection_name(conn).text, count);
        connection_send(conn, data, (size_t)count);
    } else if (count == 0) {
        log_debug("%s: end of input", connection_name(conn).text);
        handle_close(conn); /* no reply is lost: it reads only when none waits */
    } else if (errno != EAGAIN) {
        fail(conn, "receive");
    }
}

void connection_handle(struct connection *conn) {
    if (buffer_length(&conn->output) > 0)
        handle_write(conn);
    else
        read_once(conn);
}

/* ---- Opening ---- */

struct connection *connection_open(int fd, const struct address *peer) {
    struct connection *conn = malloc(sizeof *conn);
    if (conn == NULL) {
        log_warn("%s: cannot open: %s", address_format(peer).text, strerror(errno));
        close(fd);
        return NULL;
    }
    *conn = (struct connection){.peer = *peer, .fd = fd};
    return conn;
}
