/* A connection's output. Every send, from any thread, takes the same way:
 *
 *     under the lock:          to the socket, or else into the output buffer
 *     at the end of the turn:  the loop flushes the buffer, and calls back what it then shows
 */
#include <errno.h>

#include "connection_internal.h"
#include "log.h"
#include "socket.h"

/* ---- Writing, with the lock held ---- */

/* Gives the socket as much as it takes, and returns how much that was. After a failure it acts as a
 * full socket would, so that a protocol which sends until it is backed up comes to an end. */
static size_t transmit(struct connection *conn, const char *data, size_t size) {
    if (conn->error != 0)
        return 0;
    ssize_t sent = socket_send(conn->channel.fd, data, size);
    if (sent < 0)
        connection_set_error(conn, errno);
    if (sent <= 0)
        return 0;
    log_debug("%s: sent %zd of %zu bytes", connection_name(conn).text, sent, size);
    connection_note_progress(conn);
    conn->channel.loop->stats.bytes_out += (size_t)sent;
    return (size_t)sent;
}

static void flush_locked(struct connection *conn) {
    size_t sent = transmit(conn, buffer_data(&conn->output), buffer_length(&conn->output));
    buffer_consume(&conn->output, sent);
    buffer_trim(&conn->output);
    conn->unsent = buffer_length(&conn->output);
}

/* Whether a send must try the socket now. Other bytes can wait for the end of the turn, but not too
 * many, and the mark is only for bytes that the socket has refused. */
static bool must_write(const struct connection *conn, size_t waiting, size_t total) {
    const struct options *options = conn->table->options;
    if (waiting == 0 && !options->gather_writes && is_on_loop(conn))
        return true;
    if (waiting < options->high_water_mark && total >= options->high_water_mark)
        return true;
    return waiting / CONNECTION_GATHER_LIMIT != total / CONNECTION_GATHER_LIMIT;
}

/* Returns false, with errno set, if the bytes can be neither written nor kept. */
static bool add_output(struct connection *conn, const char *data, size_t size) {
    const struct options *options = conn->table->options;
    size_t waiting = buffer_length(&conn->output);
    size_t total = waiting + size;
    if (total > options->high_water_mark &&
        total - options->high_water_mark > options->max_overrun) {
        errno = ENOBUFS;
        return false;
    }
    size_t sent = 0;
    if (must_write(conn, waiting, total)) {
        if (waiting > 0)
            flush_locked(conn);
        if (buffer_length(&conn->output) == 0) /* or these bytes would overtake older ones */
            sent = transmit(conn, data, size);
    }
    if (sent == size)
        return true;
    if (!buffer_append(&conn->output, data + sent, size - sent))
        return false;
    conn->unsent = buffer_length(&conn->output);
    return true;
}

/* ---- Sending, from any thread ---- */

bool connection_send(struct connection *conn, const void *data, size_t size) {
    pthread_mutex_lock(&conn->lock);
    if (conn->state != CONNECTION_CONNECTED) {
        pthread_mutex_unlock(&conn->lock);
        return false;
    }
    bool kept = add_output(conn, data, size);
    if (!kept) /* under the lock, so that no other send can go on after the hole */
        connection_set_error(conn, errno);
    bool accepted = conn->error == 0;
    bool loop_knows = atomic_exchange(&conn->wrote, true);
    pthread_mutex_unlock(&conn->lock);

    if (!kept) {
        connection_abort(conn);
        return false;
    }
    if (loop_knows)
        return accepted;
    /* If it has closed meanwhile, the close has written the bytes or made their loss loud. */
    if (connection_run_in_loop(conn, connection_mark_dirty) || is_closed(conn))
        return accepted;
    connection_fail(conn, errno);
    return false;
}

size_t connection_output_length(const struct connection *conn) {
    return conn->unsent;
}

bool connection_is_backed_up(const struct connection *conn) {
    return conn->unsent >= conn->table->options->high_water_mark;
}

/* ---- The end of the turn ---- */

void connection_flush(struct connection *conn) {
    if (conn->unsent == 0)
        return;
    pthread_mutex_lock(&conn->lock);
    flush_locked(conn);
    pthread_mutex_unlock(&conn->lock);
}

void connection_attend_to_output(struct connection *conn) {
    /* First, so that a send which this misses tells the loop again. */
    bool wrote = atomic_exchange(&conn->wrote, false);
    connection_flush(conn);
    enum output_state before = conn->output_state;
    connection_fn callback = NULL;
    if (connection_is_backed_up(conn)) {
        conn->output_state = OUTPUT_HIGH;
        if (before != OUTPUT_HIGH)
            callback = conn->protocol->on_high_water_mark;
    } else if (conn->unsent > 0) {
        conn->output_state = OUTPUT_WAITING;
    } else if (wrote || before == OUTPUT_WAITING || before == OUTPUT_HIGH) {
        conn->output_state = OUTPUT_EMPTY;
        callback = conn->protocol->on_write_complete;
    }
    if (callback != NULL && conn->error == 0)
        callback(conn);
    connection_update(conn);
}

static void move_to(struct connection_list *list, struct connection *conn) {
    LIST_REMOVE(conn, link);
    LIST_INSERT_HEAD(list, conn, link);
}

/* A connection that a callback makes dirty again waits for the next turn, or a stream could keep
 * the loop here for ever. */
static void end_turn(void *arg) {
    struct connection_table *table = arg;
    table->turn_end_due = false;
    struct connection_list batch = LIST_HEAD_INITIALIZER(batch);
    while (!LIST_EMPTY(&table->dirty))
        move_to(&batch, LIST_FIRST(&table->dirty));
    while (!LIST_EMPTY(&batch)) {
        struct connection *conn = LIST_FIRST(&batch);
        move_to(&table->clean, conn);
        connection_attend_to_output(conn);
    }
}

void connection_mark_dirty(void *arg) {
    struct connection *conn = arg;
    struct connection_table *table = conn->table;
    if (is_closed(conn))
        return;
    move_to(&table->dirty, conn);
    if (!table->turn_end_due)
        event_loop_defer(table->loop, &table->turn_end, end_turn, table);
    table->turn_end_due = true;
}
