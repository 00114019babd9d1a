/* A plain connection. It is wrong on purpose: see connection.h. */
#include "connection.h"

#include <assert.h>
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "log.h"
#include "socket.h"

static void destroy(void *arg) {
    struct connection *conn = arg;
    buffer_free(&conn->input);
    buffer_free(&conn->output);
    free(conn);
}

void connection_close(struct connection *conn) {
    if (conn->channel.fd < 0)
        return;
    channel_close(&conn->channel, destroy);
    protocol.on_close(conn);
}

static void update(struct connection *conn) {
    unsigned events = EVENT_READ;
    if (buffer_length(&conn->output) > 0)
        events |= EVENT_WRITE;
    if (!channel_set_events(&conn->channel, events))
        connection_close(conn);
}

static void handle_write(void *arg) {
    struct connection *conn = arg;
    struct buffer *output = &conn->output;
    ssize_t sent = socket_send(conn->channel.fd, buffer_data(output), buffer_length(output));
    if (sent < 0) {
        connection_close(conn);
        return;
    }
    buffer_consume(output, (size_t)sent);
    update(conn);
}

void connection_send(struct connection *conn, const char *data, size_t size) {
    assert(event_loop_in_thread(conn->channel.loop));
    bool others_wait = buffer_length(&conn->output) > 0;
    if (!buffer_append(&conn->output, data, size))
        connection_close(conn);
    else if (!others_wait) /* there is usually room, so try at once */
        handle_write(conn);
}

static void handle_read(void *arg) {
    struct connection *conn = arg;
    char data[64 * 1024];
    ssize_t count = socket_receive(conn->channel.fd, data, sizeof data);
    if (count < 0 && errno == EAGAIN)
        return;
    if (count <= 0) {
        connection_close(conn);
        return;
    }
    if (buffer_append(&conn->input, data, (size_t)count))
        protocol.on_message(conn, &conn->input);
    else
        connection_close(conn);
}

static void handle_close(void *arg) {
    connection_close(arg);
}

static const struct io_handlers handlers = {
    .name = "connection",
    .on_read = handle_read,
    .on_write = handle_write,
    .on_close = handle_close,
};

void connection_open(struct event_loop *loop, const struct options *options, int fd,
                     const struct address *peer) {
    (void)options;
    struct connection *conn = calloc(1, sizeof *conn);
    if (conn == NULL) {
        close(fd);
        return;
    }
    log_info("%s: joined", address_format(peer).text);
    conn->channel = (struct channel){.loop = loop, .fd = fd, .handlers = &handlers, .owner = conn};
    protocol.on_connection(conn);
    update(conn);
}
