/* Step 7's server, with a socket that the program has connected. */
#include "unit.h"

#if STEP >= 7
#include "connection_fixture.h"

#include <fcntl.h>

static int outgoing;

static void greet(struct connection *self) {
    expect(connection_context(self) == &server && connection_loop(self) == &loop);
    expect(address_port(&self->local) != 0 && address_port(&self->peer) != 0);
    note("%s", (const char *)self->data);
    expect(connection_send(self, "hello", 5));
}

static void shut_down(struct connection *self) {
    expect(connection_shutdown(self));
}

static void note_data(struct connection *self) {
    note("closed-%s", (const char *)self->data);
}

static const struct protocol own_protocol = {
    .on_connection = greet, .on_message = note_lines, .on_stop = shut_down, .on_close = note_data};

static void adopt(struct connection *unused) {
    (void)unused;
    conn = tcp_server_adopt(&server, outgoing, &own_protocol, (void *)"data");
    if (conn == NULL)
        note("%s", strerrorname_np(errno));
}

static void stop(struct connection *unused) {
    (void)unused;
    tcp_server_stop(&server);
}

static atomic_bool stopped;

static void note_stopped(struct tcp_server *unused) {
    (void)unused;
    stopped = true;
}

Test(connection_outgoing, has_its_own_protocol_and_takes_part_in_the_stop,
     WITH_SERVER(.did = "adopted a blocking socket, stopped the server, and tried another")) {
    server.context = &server;
    server.on_stopped = note_stopped;
    server.options.stop_limit = 100000 * CLOCK_SECOND;
    start_server();
    struct pair pair = tcp_pair_open();
    outgoing = pair.client;
    client = pair.server;
    on_loop(adopt);
    expect(fcntl(outgoing, F_GETFL) & O_NONBLOCK);
    client_expect(client, "hello");
    say("line\n");
    await_notes("data line");
    on_loop(stop);
    await((let_pass(1), stopped));
    expect_notes("closed-data");
    client_expect_eof(client);
    close(client);

    pair = tcp_pair_open();
    outgoing = pair.client;
    on_loop(adopt);
    expect_notes("ESHUTDOWN");
    client_expect_closed(pair.server);
    close(pair.server);
}

Test(connection_outgoing, must_be_connected,
     WITH_SERVER(.did = "adopted a socket that has no peer, which the server must then close")) {
    start_server();
    outgoing = socket(AF_INET, SOCK_STREAM, 0);
    on_loop(adopt);
    expect_notes("ENOTCONN");
}
#endif
