/* Private. What the parts of a connection, and its server, call in each other.
 *
 *     connection.c          its life: opening, what to wait for, closing
 *     connection_input.c    reading, pausing and resuming
 *     connection_output.c   sending, and the end of the turn
 *     connection_timeout.c  the idle timeout and linger
 *
 * All of this is for the connection's own loop, unless the comment says otherwise. Where arg is a
 * void pointer, it is the connection. */
#ifndef ONELOOP_CONNECTION_INTERNAL_H
#define ONELOOP_CONNECTION_INTERNAL_H

#include "connection.h"

static inline bool is_closed(const struct connection *conn) {
    return conn->state == CONNECTION_DISCONNECTED;
}

static inline bool wants_input(const struct connection *conn) {
    return !is_closed(conn) && conn->input_state != INPUT_PAUSED && !conn->input_ended;
}

/* Any thread may ask. Only the pointers are compared: a closed connection's loop may be gone. */
static inline bool is_on_loop(const struct connection *conn) {
    return conn->channel.loop == event_loop_current();
}

/* Makes a connection of a connected, non-blocking socket, and calls on_connection. On failure it
 * closes the socket, warns, calls no callback, and returns NULL with errno set. */
struct connection *connection_open(struct connection_table *table, int fd,
                                   const struct address *peer, const struct protocol *protocol,
                                   void *data);

/* Acts on whatever has changed: takes an ending connection a step further, and tells the channel
 * what to wait for. */
void connection_update(struct connection *conn);

/* Whether a reply is under way, as protocol.h defines it. */
bool connection_is_busy(const struct connection *conn);

/* On the loop, calls task(conn); on another thread, queues it. Returns false as connection_queue
 * does. */
bool connection_run_in_loop(struct connection *conn, task_fn task);

/* Stores the error, unless an earlier one is stored. Any thread may call this. */
void connection_set_error(struct connection *conn, int error);

/* Closes the socket now, and frees the connection later. The peer gets a reset if an error is
 * stored or output is lost. Closing twice is harmless. */
void connection_close(struct connection *conn, int reason);

/* Stores the error and closes, so with a reset. Threads and result are as for connection_abort. */
bool connection_fail(struct connection *conn, int error);

/* The handler for EVENT_READ. */
void connection_handle_read(void *arg);

/* Has a task of this turn, or the next, read whatever has come. */
void connection_queue_read(struct connection *conn);

/* Has the output attended to at the end of the turn. It is also the handler for EVENT_WRITE. */
void connection_mark_dirty(void *arg);

/* Flushes, calls back what the output buffer then shows, and updates. */
void connection_attend_to_output(struct connection *conn);

/* Gives the socket as much of the output buffer as it takes. A failure is stored as the error. */
void connection_flush(struct connection *conn);

/* Whether the peer has acknowledged all the output. */
bool connection_is_delivered(const struct connection *conn);

/* Sets the timer for the limit that applies now, if any. A failure closes the connection. */
void connection_set_timer(struct connection *conn);
void connection_free_timeout(struct connection *conn);

/* Puts the time limit off: for a byte that was written, by any thread, or for one that was read. */
void connection_note_progress(struct connection *conn);
void connection_note_input(struct connection *conn);

#endif
