/* A connection's input: from the socket to the protocol, for as long as that wants it. */
#include <assert.h>
#include <errno.h>

#include "connection_internal.h"
#include "log.h"

enum { READ_BUDGET = 16 }; /* reads for one connection in one turn */

/* Offers input, which is the connection's own buffer or the table's scratch buffer, to the
 * protocol. Afterwards the connection's own holds what is left, and the scratch buffer nothing. */
static void deliver(struct connection *conn, struct buffer *input) {
    if (conn->protocol->on_message != NULL)
        conn->protocol->on_message(conn, input, conn->channel.loop->poll_time);
    else
        buffer_consume(input, buffer_length(input));

    size_t left = buffer_length(input);
    if (left > conn->table->options->max_input)
        connection_fail(conn, EMSGSIZE);
    if (input == &conn->input) {
        buffer_trim(input);
    } else if (left > 0) {
        if (!buffer_append(&conn->input, buffer_data(input), left))
            connection_fail(conn, errno);
        buffer_consume(input, left);
    }
}

/* A socket reports its error once. If a write has met the reset, a read finds only an end, which is
 * the peer's own just if its FIN came first: Linux then says EPIPE. */
static void end_input(struct connection *conn) {
    log_debug("%s: end of input", connection_name(conn).text);
    conn->input_ended = true;
    bool whole = conn->error == 0 || conn->error == EPIPE;
    if (whole && conn->protocol->on_end_of_input != NULL)
        conn->protocol->on_end_of_input(conn);
    connection_update(conn);
}

/* Reads once and delivers what came. Returns whether bytes came, and so whether more may wait. */
static bool read_once(struct connection *conn) {
    /* Most reads are consumed whole. So the loop's connections share one buffer, and each needs
     * memory of its own only while it has part of a message. */
    struct buffer *input = &conn->input;
    if (buffer_length(input) == 0 && buffer_reserve(&conn->table->scratch, BUFFER_RECEIVE_SIZE))
        input = &conn->table->scratch;
    ssize_t count = buffer_receive(input, conn->channel.fd);
    if (count > 0) {
        log_debug("%s: received %zd bytes", connection_name(conn).text, count);
        connection_note_input(conn);
        conn->channel.loop->stats.bytes_in += (size_t)count;
        deliver(conn, input);
    } else if (count == 0) {
        end_input(conn);
    } else if (errno != EAGAIN || conn->error != 0) {
        connection_fail(conn, errno);
    }
    return count > 0;
}

/* An edge is reported once, so this has to read until EAGAIN. But a fast client could keep it here
 * for ever. When the budget is spent it queues itself again, behind everyone else. */
static void read_batch(void *arg) {
    struct connection *conn = arg;
    conn->read_queued = false;
    if (conn->input_state == INPUT_RESUMED && !is_closed(conn)) {
        conn->input_state = INPUT_FLOWING;
        if (buffer_length(&conn->input) > 0)
            deliver(conn, &conn->input);
        connection_update(conn);
    }
    for (int i = 0; i < READ_BUDGET; i++) {
        if (!wants_input(conn) || conn->input_state == INPUT_RESUMED) /* a resume starts afresh */
            return;
        if (!read_once(conn))
            return;
    }
    connection_queue_read(conn);
}

void connection_queue_read(struct connection *conn) {
    if (is_closed(conn) || conn->read_queued)
        return;
    conn->read_queued = event_loop_queue(conn->channel.loop, read_batch, conn);
    if (!conn->read_queued)
        connection_fail(conn, errno);
}

/* Level-triggered, one read is enough: what is left makes the socket ready again. Edge-triggered,
 * all reading is left to the one task, so that no connection gets two budgets in a turn. */
void connection_handle_read(void *arg) {
    struct connection *conn = arg;
    if (conn->channel.edge_triggered)
        connection_queue_read(conn);
    else if (!conn->read_queued) /* the end of input must not overtake what a resume delivers */
        read_once(conn);
}

void connection_pause_reading(struct connection *conn) {
    assert(is_on_loop(conn));
    conn->input_state = INPUT_PAUSED;
    connection_update(conn);
}

void connection_resume_reading(struct connection *conn) {
    assert(is_on_loop(conn));
    if (conn->input_state != INPUT_PAUSED)
        return;
    conn->input_state = INPUT_RESUMED;
    connection_note_input(conn); /* the pause was our delay, not the peer's */
    connection_queue_read(conn);
    connection_update(conn);
}
