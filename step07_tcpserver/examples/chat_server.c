/* A chat room: each line that a client sends goes, unchanged, to all the others.
 *
 * The members live on different loops, and connection_send may be called from any of them. It keeps
 * the order of one thread's sends and never mixes two, so each sender's lines arrive whole and in
 * order. It never waits either: a member that does not read only grows its own output, and is
 * dropped when that reaches the high-water mark. */
#include <stdlib.h>
#include <sys/queue.h>

#include "log.h"
#include "service.h"

enum { MAX_LINE = 4096 }; /* bytes, with the newline */

struct member {
    struct connection *conn;
    struct buffer said; /* the start of a line, kept here so that the end of input can finish it */
    LIST_ENTRY(member) link;
};

/* A member leaves the list in on_close, under the lock. So whoever has the lock may use every
 * connection in the list, without a reference. */
struct room {
    pthread_mutex_t lock;
    LIST_HEAD(member_list, member) members;
};

static void drop(struct connection *conn, const char *cause) {
    log_warn("%s: dropped: %s", connection_name(conn).text, cause);
    connection_abort(conn);
}

/* Echo pauses the source of the output. Here that would let one slow reader silence the room. */
static void drop_if_behind(struct connection *conn) {
    if (conn->state == CONNECTION_CONNECTED && connection_is_backed_up(conn))
        drop(conn, "too far behind");
}

static void join(struct connection *conn) {
    struct room *room = connection_context(conn);
    struct member *member = malloc(sizeof *member);
    if (member == NULL) {
        drop(conn, "out of memory");
        return;
    }
    *member = (struct member){.conn = conn};
    conn->data = member;
    pthread_mutex_lock(&room->lock);
    LIST_INSERT_HEAD(&room->members, member, link);
    pthread_mutex_unlock(&room->lock);
    log_info("%s: joined", connection_name(conn).text);
}

static void leave(struct connection *conn) {
    struct room *room = connection_context(conn);
    struct member *member = conn->data;
    if (member == NULL)
        return;
    pthread_mutex_lock(&room->lock);
    LIST_REMOVE(member, link);
    pthread_mutex_unlock(&room->lock);
    buffer_free(&member->said);
    free(member);
    log_info("%s: left", connection_name(conn).text);
}

/* Sends the first size bytes of what a member has said to all the others. A send that fails closes
 * that connection, but on_close is deferred: leave cannot run in here, and deadlock.
 *
 * on_high_water_mark comes only at the end of a turn, and in one turn every member may speak. So
 * the mark is looked at before each send too. */
static void broadcast(struct member *sender, size_t size) {
    struct room *room = connection_context(sender->conn);
    pthread_mutex_lock(&room->lock);
    for (struct member *to = LIST_FIRST(&room->members); to != NULL; to = LIST_NEXT(to, link)) {
        if (to == sender)
            continue;
        drop_if_behind(to->conn);
        connection_send(to->conn, buffer_data(&sender->said), size);
    }
    pthread_mutex_unlock(&room->lock);
    buffer_consume(&sender->said, size);
}

/* The size of the whole lines at the front, up to the first that is unfinished or too long. */
static size_t measure_lines(const struct buffer *said) {
    size_t size = 0;
    for (;;) {
        const char *newline = buffer_search(said, size, "\n", 1);
        if (newline == NULL)
            return size;
        size_t end = (size_t)(newline - buffer_data(said)) + 1;
        if (end - size > MAX_LINE)
            return size;
        size = end;
    }
}

/* Adds to what a member has said, and passes on the whole lines, all in one send. */
static void say(struct member *member, const char *data, size_t size) {
    static const char too_long[] = "error: a line may have at most 4096 bytes, with its newline\n";
    if (!buffer_append(&member->said, data, size)) {
        drop(member->conn, "out of memory");
        return;
    }
    size_t whole = measure_lines(&member->said);
    if (whole > 0)
        broadcast(member, whole);
    if (buffer_length(&member->said) >= MAX_LINE) {
        buffer_free(&member->said);
        connection_send(member->conn, too_long, sizeof too_long - 1);
        connection_shutdown(member->conn);
    }
    buffer_trim(&member->said);
}

static void hear(struct connection *conn, struct buffer *input, int64_t received) {
    (void)received;
    if (conn->state == CONNECTION_CONNECTED) /* input still arrives after a shutdown */
        say(conn->data, buffer_data(input), buffer_length(input));
    buffer_consume(input, buffer_length(input));
}

static void hear_end(struct connection *conn) {
    struct member *member = conn->data;
    if (buffer_length(&member->said) > 0)
        say(member, "\n", 1);
    connection_shutdown(conn);
}

static const struct protocol chat_protocol = {
    .on_connection = join,
    .on_message = hear,
    .on_end_of_input = hear_end,
    .on_high_water_mark = drop_if_behind,
    .on_close = leave,
};

int main(int argc, char **argv) {
    struct room room = {.lock = PTHREAD_MUTEX_INITIALIZER};
    struct tcp_server server = {
        .options = options_default(), .protocol = &chat_protocol, .context = &room};
    int status;
    if (!options_parse(&server.options, argc, argv, &status))
        return status;
    return service_run(&server);
}
