/* Streaming: each client is sent 2,000 chunks, a header and a body each, as fast as it reads. */
#include <oneloop/service.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { CHUNKS = 2000 };
static char body[16 * 1024];

static void send_chunk(struct connection *conn) {
    int *sent = conn->data;
    if (*sent == CHUNKS) {
        connection_shutdown(conn);
        return;
    }
    *sent += 1;
    char header[32];
    int length = snprintf(header, sizeof header, "chunk %d\n", *sent);
    connection_send(conn, header, (size_t)length);
    connection_send(conn, body, sizeof body);
}

static void on_connection(struct connection *conn) {
    conn->data = calloc(1, sizeof(int));
    if (conn->data == NULL)
        connection_abort(conn);
    else
        send_chunk(conn);
}

static void on_close(struct connection *conn) {
    free(conn->data);
}

static const struct protocol protocol = {
    .on_connection = on_connection,
    .on_write_complete = send_chunk,
    .on_close = on_close,
};

int main(int argc, char **argv) {
    memset(body, '.', sizeof body);
    struct tcp_server server = {.options = options_default(), .protocol = &protocol};
    int status;
    if (!options_parse(&server.options, argc, argv, &status))
        return status;
    return service_run(&server);
}
