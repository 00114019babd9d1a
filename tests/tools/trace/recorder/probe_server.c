/* Follows what step 7's library and its protocol ask of each other. */
#include "recorder.h"
#include "tcp_server.h"

/* The first server's callbacks, and those that it is given in their place. */
static struct protocol real, relays;

static void note_callback(struct connection *conn, const char *name, uintptr_t function,
                          uintptr_t site) {
    trace_name(conn, trace_client_at(conn->peer.v4.sin_port));
    trace_line("%%%d\tprotocol\t&%jx\t:%jx\t*%u\t%s", trace_self, (uintmax_t)function,
               (uintmax_t)site, trace_object(conn), name);
}

static void on_message(struct connection *conn, struct buffer *input, int64_t received) {
    note_callback(conn, "on_message", (uintptr_t)real.on_message, SITE);
    FROM_CALLER(real.on_message)(conn, input, received);
    trace_muted = true;
    trace_event("consume", SITE, "*%u\t%zu", trace_object(conn), buffer_length(input));
    trace_muted = false;
}

#define CALLBACKS(X)                                                                               \
    X(on_connection)                                                                               \
    X(on_end_of_input) X(on_write_complete) X(on_high_water_mark) X(on_idle) X(on_stop) X(on_close)
#define DEFINE_RELAY(name)                                                                         \
    static void name(struct connection *conn) {                                                    \
        note_callback(conn, #name, (uintptr_t)real.name, SITE);                                    \
        FROM_CALLER(real.name)(conn);                                                              \
    }
#define SET_RELAY(name) relays.name = real.name != NULL ? (name) : NULL;
CALLBACKS(DEFINE_RELAY)

PUBLIC(bool, tcp_server_start, struct tcp_server *server, struct event_loop *base) {
    static bool relayed;
    if (!relayed && server->protocol != NULL) {
        relayed = true;
        relays = real = *server->protocol;
        CALLBACKS(SET_RELAY) SET_RELAY(on_message);
        server->protocol = &relays;
        trace_event("mark", SITE, "%zu", server->options.high_water_mark);
    }
    return REAL(tcp_server_start)(server, base);
}

static void note_request(struct connection *conn, const char *what, size_t size, uintptr_t site) {
    trace_event("ask", site, "*%u\t%s\t%zu", trace_object(conn), what, size);
}

PUBLIC(bool, connection_send, struct connection *conn, const void *data, size_t size) {
    note_request(conn, "send", size, SITE);
    bool accepted = REAL(connection_send)(conn, data, size);
    if (!accepted)
        note_request(conn, "refused", size, SITE);
    return accepted;
}

PUBLIC(bool, connection_shutdown, struct connection *conn) {
    note_request(conn, "shutdown", 0, SITE);
    return REAL(connection_shutdown)(conn);
}

PUBLIC(void, connection_pause_reading, struct connection *conn) {
    note_request(conn, "pause", 0, SITE);
    REAL(connection_pause_reading)(conn);
}

PUBLIC(void, connection_resume_reading, struct connection *conn) {
    note_request(conn, "resume", 0, SITE);
    REAL(connection_resume_reading)(conn);
}
