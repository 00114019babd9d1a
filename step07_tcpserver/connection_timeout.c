/* When a connection has had enough time: the idle timeout, and linger.
 *
 * The kernel taking a byte is not the peer receiving it. A socket holds megabytes, and no event
 * tells us as a slow reader works through them. So whatever gives up on a peer asks the kernel. */
#include <errno.h>
#include <stdlib.h>

#include "connection_internal.h"
#include "log.h"
#include "socket.h"

struct timeout {
    struct timer timer;
    _Atomic int64_t last_progress;
    size_t unacknowledged; /* bytes in the kernel at the last check */
};

bool connection_is_delivered(const struct connection *conn) {
    size_t fin = conn->output_state == OUTPUT_SHUT ? 1 : 0; /* the kernel counts it as a byte */
    return conn->unsent == 0 && socket_unacknowledged(conn->channel.fd) <= fin;
}

static bool is_lingering(const struct connection *conn) {
    return conn->state == CONNECTION_DISCONNECTING && conn->table->options->linger > 0;
}

/* How long the connection may go without progress; 0 is for ever. */
static int64_t time_limit(const struct connection *conn) {
    return is_lingering(conn) ? conn->table->options->linger : conn->table->options->idle_timeout;
}

/* Moving the timer for every read and write would work the heap hard. This only notes the time, and
 * the timer looks at the note when it fires. */
void connection_note_progress(struct connection *conn) {
    if (conn->timeout != NULL)
        conn->timeout->last_progress = clock_now();
}

/* A peer that takes none of its last reply must not be able to stay for ever by talking. */
static bool input_is_progress(const struct connection *conn) {
    if (conn->state == CONNECTION_CONNECTED)
        return true;
    return !is_lingering(conn) && connection_is_delivered(conn);
}

void connection_note_input(struct connection *conn) {
    if (conn->timeout != NULL && input_is_progress(conn))
        connection_note_progress(conn);
}

/* Whether the next move is the loop's, which may have been held up. */
static bool loop_is_behind(const struct connection *conn) {
    if (conn->input_state == INPUT_RESUMED || (conn->wrote && conn->unsent == 0))
        return true;
    return wants_input(conn) && input_is_progress(conn) && socket_is_readable(conn->channel.fd);
}

static int64_t time_left(const struct connection *conn) {
    return time_limit(conn) - (clock_now() - conn->timeout->last_progress);
}

/* A check cannot tell when the kernel's bytes last moved, only that they have. So a peer that stops
 * reading is overdue after one limit or two. */
static bool is_overdue(struct connection *conn) {
    if (conn->unsent > 0) {
        connection_flush(conn); /* the kernel reports room only when there is plenty */
        connection_mark_dirty(conn);
    }
    size_t unacknowledged = socket_unacknowledged(conn->channel.fd);
    if (unacknowledged != conn->timeout->unacknowledged)
        connection_note_progress(conn);
    conn->timeout->unacknowledged = unacknowledged;
    return time_left(conn) <= 0;
}

static void check_timeout(void *arg) {
    struct connection *conn = arg;
    if (!is_overdue(conn)) {
        connection_set_timer(conn);
        return;
    }
    bool delivered = connection_is_delivered(conn);
    bool protocol_decides = conn->protocol->on_idle != NULL && conn->state == CONNECTION_CONNECTED;
    bool peer_waits_for_resume = delivered && conn->input_state == INPUT_PAUSED;
    if (loop_is_behind(conn) || (peer_waits_for_resume && !protocol_decides)) {
        connection_note_progress(conn);
    } else if (protocol_decides) {
        connection_note_progress(conn);
        conn->protocol->on_idle(conn);
    } else {
        log_debug("%s: timed out", connection_name(conn).text);
        if (!delivered || connection_is_busy(conn))
            connection_set_error(conn, ETIME);
        connection_close(conn, ETIME);
    }
    connection_set_timer(conn);
}

void connection_set_timer(struct connection *conn) {
    if (is_closed(conn) || time_limit(conn) == 0)
        return;
    if (conn->timeout == NULL) {
        conn->timeout = malloc(sizeof *conn->timeout);
        if (conn->timeout == NULL) {
            connection_fail(conn, errno);
            return;
        }
        *conn->timeout = (struct timeout){.timer = {.callback = check_timeout, .arg = conn},
                                          .last_progress = clock_now()};
    }
    if (!event_loop_run_after(conn->channel.loop, &conn->timeout->timer, time_left(conn)))
        connection_fail(conn, errno);
}

void connection_free_timeout(struct connection *conn) {
    if (conn->timeout != NULL)
        event_loop_cancel(conn->channel.loop, &conn->timeout->timer);
    free(conn->timeout);
    conn->timeout = NULL;
}
