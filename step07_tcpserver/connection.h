/* One TCP connection, which moves bytes and leaves their meaning to a protocol (see protocol.h).
 *
 * A connection lives on one loop, which calls all its callbacks. The pointer is good on that loop's
 * thread from on_connection until on_close returns. To keep it longer, or to give it to another
 * thread, take a reference. "Any thread" below means its loop's thread, or any that has one. None
 * of these functions calls the protocol back, so each is safe inside every callback.
 *
 * The peer gets every byte that a send has accepted, or the loss is loud: the peer gets a reset in
 * place of a clean end, and the log gets a warning with the count, unless the peer itself has gone.
 * An error closes this connection and no other. It counts its bytes in its loop's stats.
 * Edge-triggered, it reads until EAGAIN, but at most 16 times a turn. */
#ifndef ONELOOP_CONNECTION_H
#define ONELOOP_CONNECTION_H

#include "address.h"
#include "buffer.h"
#include "connection_table.h"
#include "event_loop.h"
#include "options.h"
#include "protocol.h"

enum { CONNECTION_GATHER_LIMIT = 64 * 1024 }; /* gathered output stays below this many bytes */

/* The state only ever moves down this list. A failed write alone need not move it. */
enum connection_state {
    CONNECTION_CONNECTING, /* being set up; the protocol has not seen it */
    CONNECTION_CONNECTED,
    CONNECTION_DISCONNECTING, /* asked to end: it takes no more output */
    CONNECTION_DISCONNECTED,  /* the socket is closed */
};

struct connection {
    void *data; /* the protocol's own; NULL at first, but see tcp_server_adopt */

    /* Any thread may read these. The first three never change. */
    struct address local;
    struct address peer;
    unsigned long long id; /* no other connection of the process has the same */
    _Atomic enum connection_state state;

    /* Private. */
    atomic_uint references; /* the loop has one until on_close has returned */
    struct connection_table *table;
    const struct protocol *protocol;
    LIST_ENTRY(connection) link; /* in the table's clean or dirty list */
    struct channel channel;
    struct timeout *timeout; /* NULL if the options set no time limit */
    struct buffer input;     /* bytes that the protocol has not consumed yet */

    pthread_mutex_t lock; /* guards output, writes to the socket, and changes of state */
    struct buffer output; /* bytes that the socket has not taken yet */
    atomic_size_t unsent; /* their number, to read without the lock */
    atomic_int error;     /* the first thing that went wrong, or 0 */
    atomic_bool wrote;    /* there has been a send that the end of a turn has yet to see */

    /* For the loop alone. They are bit-fields because every idle connection pays for them. */
    enum output_state {
        OUTPUT_EMPTY,   /* what the buffer showed at the end of the last turn: nothing, */
        OUTPUT_WAITING, /* bytes that wait for room, */
        OUTPUT_HIGH,    /* or the high-water mark's worth */
        OUTPUT_SHUT,    /* the write side is shut */
    } output_state : 2;
    enum input_state {
        INPUT_FLOWING,
        INPUT_PAUSED,
        INPUT_RESUMED, /* a task will offer the unconsumed input, and then read on */
    } input_state : 2;
    bool input_ended : 1;
    bool read_queued : 1;
    bool told_of_stop : 1;
};

/* Its loop, and the context and the options of its server. Any thread may call these, until
 * on_close returns; a reference is not enough. */
static inline struct event_loop *connection_loop(const struct connection *conn) {
    return conn->table->loop;
}
static inline void *connection_context(const struct connection *conn) {
    return conn->table->context;
}
static inline const struct options *connection_options(const struct connection *conn) {
    return conn->table->options;
}

/* The peer's address and the id, such as "127.0.0.1:40312#7". Any thread may call this. */
struct address_text connection_name(const struct connection *conn);

/* ---- Input ---- */

/* Stops reading, and so in time makes TCP stop the peer. Until the resume there is no on_message
 * and no on_end_of_input, but a reset still closes the connection. Loop's thread only. */
void connection_pause_reading(struct connection *conn);

/* Reads again, from a queued task: that offers to on_message the input that was left unconsumed,
 * and then reads the socket, all ahead of any task that is queued after this call. The idle timeout
 * starts afresh. Harmless if reading is not paused. Loop's thread only. */
void connection_resume_reading(struct connection *conn);

/* ---- Output ---- */

/* Sends a copy of the bytes, after all that were sent before and never mixed with another send's.
 * What the socket does not take at once waits in the output buffer. A send of no bytes succeeds,
 * and may or may not bring a write-complete. Any thread may call this.
 *
 * With options.gather_writes, and always from another thread, the sends of one turn leave in one
 * write before the loop next sleeps. They go sooner if they would reach CONNECTION_GATHER_LIMIT or
 * the mark.
 *
 * Returns false once the connection is ending, and the peer then gets none of these bytes. It
 * returns false, and resets the connection, if memory runs out or size and the waiting output
 * together pass high_water_mark + max_overrun. And it returns false once a write has failed: the
 * input that had arrived is then still delivered, and the connection closes at its end, or at a
 * pause. */
bool connection_send(struct connection *conn, const void *data, size_t size);

/* The number of bytes that were sent, and that the socket has not taken yet. Any thread may call
 * this. */
size_t connection_output_length(const struct connection *conn);

/* Whether that number is at the high-water mark or above. That happens only when the socket has
 * refused bytes, however busy the loop is, and a write-complete is then still to come. Unlike
 * on_high_water_mark this is never late, so ask it before each reply of a batch. Threads are as for
 * connection_loop. */
bool connection_is_backed_up(const struct connection *conn);

/* ---- Lifetime ---- */

/* Takes and releases a reference; match each hold with one release. A reference keeps the memory,
 * not the socket: once the connection has closed, the functions for any thread refuse, safely, even
 * after the server is gone. While it is open, a reference also says that a reply is under way (see
 * protocol.h). Any thread may call these. */
void connection_hold(struct connection *conn);
void connection_release(struct connection *conn);

/* Queues task(arg) on the connection's loop, to run before on_close, so conn->data is still there
 * for it. Any thread may call this. Returns false if the connection has closed, or as
 * event_loop_queue does: the task will never run, and arg still belongs to the caller. */
bool connection_queue(struct connection *conn, task_fn task, void *arg);

/* ---- Ending ----
 *
 * Any thread may call these three, and sends are refused from then on. Each returns false if the
 * connection has closed already, or its loop cannot be reached (see event_loop_queue). If that is
 * for want of memory, the connection ends only at its next event, so call again. */

/* Ends the connection gracefully: it writes what waits, shuts the write side, and closes when the
 * peer has finished too, however long that takes (but see options.linger). Input still arrives, and
 * an earlier pause ends, or nothing would see the peer's end. */
bool connection_shutdown(struct connection *conn);

/* Closes now, and leaves to the kernel the output that the socket takes at once. If it does not
 * take all, or if unread input would make the kernel drop that output, this is connection_abort. */
bool connection_force_close(struct connection *conn);

/* Closes now with a reset, which tells the peer that something has failed. All the output that the
 * peer has not acknowledged is dropped, with a warning if there is any. On the loop, its memory is
 * free when this returns. */
bool connection_abort(struct connection *conn);

/* Why the connection has closed, as a value for strerror. Ask it in on_close.
 *
 *     0             both directions ended in order
 *     ECONNABORTED  connection_force_close or connection_abort
 *     ETIME         options.idle_timeout or options.linger
 *     ENOBUFS       the output passed options.max_overrun
 *     EMSGSIZE      the input passed options.max_input
 *     ESHUTDOWN     the server or its loop stopped
 *     any other     a call failed with it; ECONNRESET and EPIPE mean that the peer has gone */
int connection_close_reason(const struct connection *conn);

#endif
