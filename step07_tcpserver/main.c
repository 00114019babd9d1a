/* The echo service, as a protocol on top of the library. */
#include "service.h"

static void echo(struct connection *conn, struct buffer *input, int64_t received) {
    (void)received;
    /* After a failed send the connection closes by itself, so there is nothing to do here. */
    connection_send(conn, buffer_data(input), buffer_length(input));
    buffer_consume(input, buffer_length(input));
}

/* A client that does not read its replies is not read from, until it has caught up. */
static const struct protocol echo_protocol = {
    .on_message = echo,
    .on_high_water_mark = connection_pause_reading,
    .on_write_complete = connection_resume_reading,
};

int main(int argc, char **argv) {
    struct tcp_server server = {.options = options_default(), .protocol = &echo_protocol};
    int status;
    if (!options_parse(&server.options, argc, argv, &status))
        return status;
    return service_run(&server);
}
