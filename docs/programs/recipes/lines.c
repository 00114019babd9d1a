/* Sends each line back with its number. */
#include <oneloop/service.h>
#include <stdio.h>
#include <stdlib.h>

static void on_connection(struct connection *conn) {
    conn->data = calloc(1, sizeof(unsigned long));
    if (conn->data == NULL)
        connection_abort(conn);
}

/* Half a line stays in the input, and is offered again when more has come. */
static void on_message(struct connection *conn, struct buffer *input, int64_t received) {
    (void)received;
    unsigned long *count = conn->data;
    while (!connection_is_backed_up(conn)) {
        const char *end = buffer_search(input, 0, "\n", 1);
        if (end == NULL)
            return;
        size_t size = (size_t)(end - buffer_data(input)) + 1;
        *count += 1;
        char number[32];
        int length = snprintf(number, sizeof number, "%lu ", *count);
        connection_send(conn, number, (size_t)length);
        connection_send(conn, buffer_data(input), size);
        buffer_consume(input, size);
    }
    connection_pause_reading(conn); /* until the client has read its replies */
}

static void on_close(struct connection *conn) {
    free(conn->data);
}

static const struct protocol lines = {
    .on_connection = on_connection,
    .on_message = on_message,
    .on_write_complete = connection_resume_reading,
    .on_close = on_close,
};

int main(int argc, char **argv) {
    struct tcp_server server = {.options = options_default(), .protocol = &lines};
    server.options.gather_writes = true;
    /* A line of 4 KiB, and the one read that a pause can leave. With more, the client is closed. */
    server.options.max_input = 4096 + BUFFER_RECEIVE_SIZE;
    int status;
    if (!options_parse(&server.options, argc, argv, &status))
        return status;
    return service_run(&server);
}
