/* A connection's life: opening, what to wait for, and the ways to end. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "connection_internal.h"
#include "log.h"
#include "socket.h"

static atomic_ullong next_id = 1;

struct address_text connection_name(const struct connection *conn) {
    struct address_text name = address_format(&conn->peer);
    size_t length = strlen(name.text);
    snprintf(name.text + length, sizeof name.text - length, "#%llu", conn->id);
    return name;
}

/* ---- Reaching the loop, and references ---- */

/* The state cannot change under the lock. So a task is in the queue ahead of the destruction, or it
 * is refused. */
static bool queue_if_open(struct connection *conn, task_fn task, void *arg) {
    bool queued = false;
    pthread_mutex_lock(&conn->lock);
    if (!is_closed(conn))
        queued = event_loop_queue(conn->channel.loop, task, arg);
    pthread_mutex_unlock(&conn->lock);
    return queued;
}

bool connection_run_in_loop(struct connection *conn, task_fn task) {
    if (is_closed(conn))
        return false;
    if (!is_on_loop(conn))
        return queue_if_open(conn, task, conn);
    task(conn);
    return true;
}

void connection_hold(struct connection *conn) {
    conn->references++;
}

/* The loop's own reference outlasts every queued task, so this one is never the last. */
static void release_in_loop(void *arg) {
    struct connection *conn = arg;
    conn->references--;
    connection_update(conn);
}

void connection_release(struct connection *conn) {
    /* An open connection may be waiting for this in order to end. It hears by way of the queue, so
     * after the tasks that the caller has queued. */
    if (queue_if_open(conn, release_in_loop, conn))
        return;
    /* One operation counts down and reads, so exactly one thread sees itself as the last. */
    if (atomic_fetch_sub(&conn->references, 1) == 1)
        free(conn); /* the free list is for the loop's thread alone, and may be gone by now */
}

bool connection_queue(struct connection *conn, task_fn task, void *arg) {
    connection_hold(conn); /* the reply is under way until the task has run */
    bool queued = queue_if_open(conn, task, arg);
    connection_release(conn);
    return queued;
}

/* ---- Closing ---- */

static void connection_destroy(void *arg) {
    struct connection *conn = arg;
    buffer_free(&conn->input);
    conn->table->unfinished--;
    if (atomic_fetch_sub(&conn->references, 1) == 1)
        free_list_put(&conn->table->free_list, conn, sizeof *conn);
}

static void finish(void *arg) {
    struct connection *conn = arg;
    if (conn->protocol->on_close != NULL)
        conn->protocol->on_close(conn);
    connection_destroy(conn);
}

void connection_set_error(struct connection *conn, int error) {
    int none = 0;
    atomic_compare_exchange_strong(&conn->error, &none, error);
}

int connection_close_reason(const struct connection *conn) {
    return conn->error;
}

/* Whether a plain close would drop output. Closing with unread input sends a reset, which discards
 * what the kernel has not delivered. */
static bool would_lose_output(const struct connection *conn) {
    if (conn->unsent > 0)
        return true;
    if (conn->input_ended || socket_unread(conn->channel.fd) == 0)
        return false;
    return !connection_is_delivered(conn);
}

static const char *describe(int error) {
    switch (error) {
    case ENOBUFS:
        return "waiting output would pass its limit";
    case EMSGSIZE:
        return "unconsumed input has passed its limit";
    case ESHUTDOWN:
        return "the server has stopped";
    default:
        return strerror(error);
    }
}

/* Makes the loss loud. But a peer that has gone is everyday life, and no cause for a warning. */
static void prepare_reset(const struct connection *conn) {
    int error = conn->error;
    size_t lost = conn->unsent + socket_unacknowledged(conn->channel.fd);
    bool peer_gone =
        error == ECONNRESET || error == EPIPE || !socket_is_connected(conn->channel.fd);
    bool harmless = peer_gone || (error == ECONNABORTED && lost == 0);
    log_write(harmless ? LOG_LEVEL_DEBUG : LOG_LEVEL_WARN, "%s: reset, with %zu bytes dropped: %s",
              connection_name(conn).text, lost, describe(error));
    socket_abort(conn->channel.fd);
}

void connection_close(struct connection *conn, int reason) {
    if (is_closed(conn))
        return;
    bool announced = conn->state != CONNECTION_CONNECTING;
    pthread_mutex_lock(&conn->lock);
    conn->state = CONNECTION_DISCONNECTED;
    pthread_mutex_unlock(&conn->lock);

    connection_flush(conn); /* some bytes may never have been offered to the socket */
    bool reset = conn->error != 0 || would_lose_output(conn);
    connection_set_error(conn, reason);
    if (reset)
        prepare_reset(conn);
    buffer_free(&conn->output);
    conn->unsent = 0;
    log_debug("%s: closed", connection_name(conn).text);
    conn->channel.loop->stats.active--;
    LIST_REMOVE(conn, link);
    connection_free_timeout(conn);
    channel_close(&conn->channel, announced ? finish : connection_destroy);
}

/* ---- What to wait for ---- */

static bool waits_for_room(const struct connection *conn) {
    return conn->output_state == OUTPUT_WAITING || conn->output_state == OUTPUT_HIGH;
}

bool connection_is_busy(const struct connection *conn) {
    return conn->wrote || waits_for_room(conn) || conn->input_state != INPUT_FLOWING ||
           conn->references > 1;
}

/* Whether the input has ended, or the server is stopping, and the protocol leaves that to us. At a
 * stop, a request that has already arrived is read first. */
static bool should_end(const struct connection *conn) {
    if (conn->input_ended && conn->protocol->on_end_of_input == NULL)
        return true;
    if (!conn->table->stopping || conn->protocol->on_stop != NULL)
        return false;
    return conn->input_ended || !socket_is_readable(conn->channel.fd);
}

/* Once the output is gone, closes; or if the peer still sends, only shuts the write side. A close
 * would answer further input with a reset, which can destroy the reply on its way. */
static void continue_ending(struct connection *conn) {
    if (conn->wrote || waits_for_room(conn))
        return;
    if (conn->input_ended) {
        connection_close(conn, 0);
    } else if (conn->output_state == OUTPUT_EMPTY) {
        conn->output_state = OUTPUT_SHUT;
        /* ENOTCONN means that a reset has come, and the poller will report that. */
        if (shutdown(conn->channel.fd, SHUT_WR) < 0 && errno != ENOTCONN)
            connection_fail(conn, errno);
    }
}

/* A socket nearly always has room, so asking for EVENT_WRITE without need would spin. With nothing
 * else to wait for, ask for EVENT_ERROR, so that a reset is still noticed. */
static unsigned wanted_events(const struct connection *conn) {
    unsigned events = wants_input(conn) ? EVENT_READ : 0;
    if (waits_for_room(conn))
        events |= EVENT_WRITE;
    return events != 0 ? events : EVENT_ERROR;
}

void connection_update(struct connection *conn) {
    /* The state first, and only then the error and the output: once the connection is ending, no
     * other thread can add output, and one that failed it has stored its error. */
    enum connection_state state = conn->state;
    if (conn->error != 0 && wants_input(conn))
        connection_queue_read(conn); /* what arrived before the failure is still delivered */
    else if (conn->error != 0)
        connection_close(conn, conn->error);
    else if (state == CONNECTION_DISCONNECTING)
        continue_ending(conn);
    else if (state == CONNECTION_CONNECTED && should_end(conn) && !connection_is_busy(conn))
        connection_shutdown(conn);

    if (!is_closed(conn) && !channel_set_events(&conn->channel, wanted_events(conn)))
        connection_fail(conn, errno);
}

/* A connection that is reading meets the error there, after the bytes that came before it. */
static void handle_error(void *arg) {
    struct connection *conn = arg;
    if (!wants_input(conn))
        connection_fail(conn, socket_error(conn->channel.fd));
}

/* A hang-up without an error is an orderly end, and a paused connection may have input left to
 * read. It stays, but stops listening, or it would hear of the hang-up on every wait. */
static void handle_close(void *arg) {
    struct connection *conn = arg;
    if (event_loop_is_stopped(conn->channel.loop)) {
        connection_attend_to_output(conn);
        if (conn->state == CONNECTION_CONNECTED && connection_is_busy(conn))
            connection_set_error(conn, ESHUTDOWN);
        connection_close(conn, ESHUTDOWN);
    } else if (!wants_input(conn)) {
        channel_set_events(&conn->channel, 0);
    }
}

/* ---- Ending, from any thread ---- */

/* Refuses further sends, and has the loop do the rest. CONNECTING has to stay, to tell
 * connection_close that no on_close is due. */
static bool begin_ending(struct connection *conn, task_fn task) {
    pthread_mutex_lock(&conn->lock);
    if (conn->state == CONNECTION_CONNECTED) {
        connection_note_progress(conn); /* linger counts from here */
        conn->state = CONNECTION_DISCONNECTING;
    }
    pthread_mutex_unlock(&conn->lock);
    return connection_run_in_loop(conn, task);
}

static void shutdown_in_loop(void *arg) {
    connection_resume_reading(arg);
    connection_set_timer(arg);
    connection_update(arg);
}

static void close_in_loop(void *arg) {
    connection_close(arg, ECONNABORTED);
}

bool connection_shutdown(struct connection *conn) {
    return begin_ending(conn, shutdown_in_loop);
}

bool connection_force_close(struct connection *conn) {
    return begin_ending(conn, close_in_loop);
}

bool connection_fail(struct connection *conn, int error) {
    if (!is_closed(conn))
        connection_set_error(conn, error);
    return begin_ending(conn, close_in_loop);
}

bool connection_abort(struct connection *conn) {
    return connection_fail(conn, ECONNABORTED);
}

/* ---- Opening ---- */

static const struct io_handlers handlers = {
    .name = "connection",
    .on_read = connection_handle_read,
    .on_write = connection_mark_dirty,
    .on_error = handle_error,
    .on_close = handle_close,
};

struct connection *connection_open(struct connection_table *table, int fd,
                                   const struct address *peer, const struct protocol *protocol,
                                   void *data) {
    struct event_loop *loop = table->loop;
    struct connection *conn = free_list_take(&table->free_list, sizeof *conn);
    if (conn == NULL) {
        log_warn("%s: cannot open: %s", address_format(peer).text, strerror(errno));
        close(fd);
        return NULL;
    }
    *conn = (struct connection){.data = data,
                                .peer = *peer,
                                .id = atomic_fetch_add(&next_id, 1),
                                .references = 1,
                                .table = table,
                                .protocol = protocol,
                                .lock = PTHREAD_MUTEX_INITIALIZER};
    conn->channel = (struct channel){.loop = loop, .fd = fd, .handlers = &handlers, .owner = conn};
    conn->channel.edge_triggered = table->options->edge_triggered;
    LIST_INSERT_HEAD(&table->clean, conn, link);
    table->unfinished++;
    loop->stats.active++;
    loop->stats.total++;
    log_debug("%s: opened", connection_name(conn).text);
    socklen_t size = sizeof conn->local;
    if (getsockname(fd, &conn->local.any, &size) < 0)
        connection_fail(conn, errno);
    connection_set_timer(conn);
    connection_update(conn);
    if (is_closed(conn)) {
        errno = conn->error;
        return NULL;
    }
    conn->state = CONNECTION_CONNECTED;
    if (protocol->on_connection != NULL)
        protocol->on_connection(conn);
    return conn;
}
