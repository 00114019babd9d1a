#include "connection.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "clock.h"
#include "log.h"
#include "socket.h"

enum { READ_SIZE = 64 * 1024 };
enum { READ_BUDGET = 16 }; /* reads for one connection in one turn */

struct address_text connection_name(const struct connection *conn) {
    return address_format(&conn->peer);
}

/* ---- Closing ---- */

static void connection_destroy(void *arg) {
    struct connection *conn = arg;
    buffer_free(&conn->output);
    free(conn);
}

/* After a plain close the kernel still delivers what it holds, and then a clean end. That is right
 * only if the client is owed nothing more. */
static void reset_if_incomplete(const struct connection *conn) {
    int fd = conn->channel.fd;
    size_t unsent = buffer_length(&conn->output) + conn->dropped;
    size_t unread = socket_unread(fd);
    if (unsent == 0 && unread == 0)
        return;
    if (socket_is_connected(fd))
        log_warn("%s: reset, with %zu bytes of output undelivered and %zu of input unread",
                 connection_name(conn).text, unsent + socket_unacknowledged(fd), unread);
    socket_abort(fd);
}

/* Closes now, and frees later: the functions that led here, and tasks in the queue, still point to
 * the connection. Calling it again is harmless. */
static void handle_close(void *arg) {
    struct connection *conn = arg;
    if (conn->closed)
        return;
    conn->closed = true;
    reset_if_incomplete(conn);
    log_debug("%s: closed", connection_name(conn).text);
    event_loop_cancel(conn->channel.loop, &conn->timer);
    channel_close(&conn->channel, connection_destroy);
}

/* errno has the cause. A client that vanishes is everyday life, and no cause for a warning. */
static void fail(struct connection *conn, const char *action) {
    bool routine =
        errno == ECONNRESET || errno == EPIPE || errno == ETIMEDOUT || errno == ESHUTDOWN;
    log_write(routine ? LOG_LEVEL_DEBUG : LOG_LEVEL_WARN, "%s: cannot %s: %s",
              connection_name(conn).text, action, strerror(errno));
    handle_close(conn);
}

/* A connection that is reading meets the error there, after the bytes that came before it. */
static void handle_error(void *arg) {
    struct connection *conn = arg;
    if (!(conn->channel.events & EVENT_READ))
        handle_close(conn);
}

/* ---- What to wait for ---- */

static bool wants_input(const struct connection *conn) {
    return !conn->closed && buffer_length(&conn->output) == 0;
}

/* Never both events: a socket nearly always has room, so asking without need would spin. */
static void update(struct connection *conn) {
    if (!channel_set_events(&conn->channel, wants_input(conn) ? EVENT_READ : EVENT_WRITE))
        fail(conn, "watch");
}

/* ---- Writing ---- */

/* Moving the timer for every read and write would work the heap hard. This only notes the time, and
 * the timer looks at the note when it fires. */
static void note_progress(struct connection *conn) {
    if (conn->options->idle_timeout > 0)
        conn->last_progress = clock_now();
}

/* Returns as socket_send does. */
static ssize_t transmit(struct connection *conn, const char *data, size_t size) {
    ssize_t sent = socket_send(conn->channel.fd, data, size);
    if (sent > 0) {
        log_debug("%s: sent %zd of %zu bytes", connection_name(conn).text, sent, size);
        note_progress(conn);
    }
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
        return;
    }
    update(conn);
}

static void handle_write(void *arg) {
    struct connection *conn = arg;
    ssize_t sent = transmit(conn, buffer_data(&conn->output), buffer_length(&conn->output));
    if (sent < 0) {
        fail(conn, "send");
        return;
    }
    buffer_consume(&conn->output, (size_t)sent);
    if (buffer_length(&conn->output) == 0)
        buffer_free(&conn->output);
    update(conn);
}

/* ---- Reading ---- */

/* Returns whether bytes came, and so whether more may wait. */
static bool read_once(struct connection *conn) {
    char data[READ_SIZE];
    ssize_t count = socket_receive(conn->channel.fd, data, sizeof data);
    if (count > 0) {
        log_debug("%s: received %zd bytes", connection_name(conn).text, count);
        note_progress(conn);
        connection_send(conn, data, (size_t)count);
    } else if (count == 0) {
        log_debug("%s: end of input", connection_name(conn).text);
        handle_close(conn); /* no reply is lost: it reads only when none waits */
    } else if (errno != EAGAIN) {
        fail(conn, "receive");
    }
    return count > 0;
}

static void queue_read(struct connection *conn);

/* An edge is reported once, so this has to read until EAGAIN. But a fast client could keep it here
 * for ever. When the budget is spent it queues itself again, behind everyone else. */
static void read_batch(void *arg) {
    struct connection *conn = arg;
    conn->read_queued = false;
    for (int i = 0; i < READ_BUDGET; i++)
        if (!wants_input(conn) || !read_once(conn))
            return;
    queue_read(conn);
}

static void queue_read(struct connection *conn) {
    if (conn->closed || conn->read_queued)
        return;
    conn->read_queued = event_loop_queue(conn->channel.loop, read_batch, conn);
    if (!conn->read_queued)
        fail(conn, "queue a read");
}

/* Level-triggered, one read is enough: what is left makes the socket ready again. Edge-triggered,
 * all reading is left to the one task, so that no connection gets two budgets in a turn. */
static void handle_read(void *arg) {
    struct connection *conn = arg;
    if (conn->channel.edge_triggered)
        queue_read(conn);
    else
        read_once(conn);
}

/* ---- The idle timeout ---- */

static void start_timer(struct connection *conn, int64_t delay) {
    if (!event_loop_run_after(conn->channel.loop, &conn->timer, delay))
        fail(conn, "start a timer");
}

/* The kernel can hold megabytes, which a slow peer takes long after the last send. That is progress
 * too, though no event tells of it. */
static void note_delivery(struct connection *conn) {
    unsigned unacknowledged = (unsigned)socket_unacknowledged(conn->channel.fd);
    if (unacknowledged != conn->unacknowledged)
        note_progress(conn);
    conn->unacknowledged = unacknowledged;
}

static void check_timeout(void *arg) {
    struct connection *conn = arg;
    /* The kernel reports room only when there is plenty, and a slow reader may have made a
     * little. */
    handle_write(conn);
    if (conn->closed)
        return;
    note_delivery(conn);
    /* Input that only waits for a busy loop is no fault of the client's. */
    if (wants_input(conn) && socket_unread(conn->channel.fd) > 0)
        note_progress(conn);
    int64_t left = conn->options->idle_timeout - (clock_now() - conn->last_progress);
    if (left <= 0) {
        log_debug("%s: timed out", connection_name(conn).text);
        handle_close(conn);
    } else {
        start_timer(conn, left);
    }
}

/* ---- Opening ---- */

static const struct io_handlers handlers = {
    .on_read = handle_read,
    .on_write = handle_write,
    .on_error = handle_error,
    .on_close = handle_close,
};

void connection_open(struct event_loop *loop, const struct options *options, int fd,
                     const struct address *peer) {
    struct connection *conn = malloc(sizeof *conn);
    if (conn == NULL) {
        log_warn("%s: cannot open: %s", address_format(peer).text, strerror(errno));
        close(fd);
        return;
    }
    *conn = (struct connection){.peer = *peer, .options = options};
    conn->channel = (struct channel){.loop = loop, .fd = fd, .handlers = &handlers, .owner = conn};
    conn->channel.edge_triggered = options->edge_triggered;
    conn->timer = (struct timer){.callback = check_timeout, .arg = conn};
    note_progress(conn);
    if (options->idle_timeout > 0)
        start_timer(conn, options->idle_timeout);
    if (!conn->closed)
        update(conn);
}
