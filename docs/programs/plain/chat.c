/* A chat on the plain connection. Each line goes to all the others; "/kick" throws them out. */
#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>

#include "connection.h"

struct member {
    struct connection *conn;
    LIST_ENTRY(member) link;
};

static LIST_HEAD(member_list, member) room;

static void join(struct connection *conn) {
    struct member *member = malloc(sizeof *member);
    conn->data = member;
    if (member == NULL) {
        connection_close(conn);
        return;
    }
    member->conn = conn;
    LIST_INSERT_HEAD(&room, member, link);
}

static void leave(struct connection *conn) {
    struct member *member = conn->data;
    if (member != NULL)
        LIST_REMOVE(member, link);
    free(member);
}

static void say(const struct connection *sender, const char *line, size_t size) {
    bool kick = size == 6 && memcmp(line, "/kick\n", 6) == 0;
    for (struct member *to = LIST_FIRST(&room); to != NULL; to = LIST_NEXT(to, link)) {
        if (to->conn == sender)
            continue;
        if (kick)
            connection_close(to->conn);
        else
            connection_send(to->conn, line, size);
    }
}

static void hear(struct connection *conn, struct buffer *input) {
    const char *newline;
    while ((newline = memchr(buffer_data(input), '\n', buffer_length(input))) != NULL) {
        size_t size = (size_t)(newline - buffer_data(input)) + 1;
        say(conn, buffer_data(input), size);
        buffer_consume(input, size);
    }
}

const struct protocol protocol = {.on_connection = join, .on_message = hear, .on_close = leave};
