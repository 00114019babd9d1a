/* Step 2's connection, which its owner calls. From step 3 a loop does: see echo_connection.c. */
#include "unit.h"

#if STEP == 2
#include "connection.h"

static struct connection *conn;
static int client;
static struct address peer;
static struct resources at_start;

static void set_up(void) {
    at_start = resources_in_use();
    expect(address_parse(&peer, "127.0.0.1", 40312));
    const struct pair pair = unix_pair_open();
    client = pair.client;
    conn = connection_open(pair.server, &peer);
    expect(conn != NULL);
}

static void tear_down(void) {
    connection_destroy(conn);
    close(client);
    expect_no_leak(at_start);
}

#define CONNECTED(...) ONCE(2, .last = 2, __VA_ARGS__), .init = set_up, .fini = tear_down

/* All that has come back since the last call. */
static const char *echoed(void) {
    static char text[64];
    const ssize_t count = client_try_receive(client, text, sizeof text - 1, MSG_DONTWAIT);
    text[count > 0 ? count : 0] = '\0';
    return text;
}

/* From now on the socket takes three bytes, is full, takes three more, and so on. */
static void throttle(void) {
    inject(inject_self, CALL_SEND, (struct fault){.limit = 3, .error = EAGAIN});
}

Test(echo_connection, echoes_what_it_reads,
     CONNECTED(.did = "sent a line, and called connection_handle")) {
    expect_equal(connection_events(conn), POLLIN);
    client_send(client, "hello");
    connection_handle(conn);
    expect_text(echoed(), "hello");
    expect_equal(connection_events(conn), POLLIN);
    expect(!conn->closed);
}

Test(echo_connection, stays_open_when_nothing_came,
     CONNECTED(.did = "called connection_handle when there was nothing to read")) {
    connection_handle(conn);
    expect(!conn->closed);
}

Test(echo_connection, closes_at_the_end_of_input,
     CONNECTED(.did = "shut down the client's write side")) {
    shutdown(client, SHUT_WR);
    capture_begin(STDERR_FILENO);
    connection_handle(conn);
    expect_equal(warnings_in(capture_end()), 0);
    expect(conn->closed);
    expect(client_wait(client, POLLRDHUP, 0));
}

Test(echo_connection, closes_when_a_read_fails,
     CONNECTED(.did = "made recv fail with ECONNRESET")) {
    start_failing(CALL_RECV, ECONNRESET);
    capture_begin(STDERR_FILENO);
    connection_handle(conn);
    expect_equal(warnings_in(capture_end()), 0);
    expect(conn->closed);
}

Test(echo_connection, closes_when_a_send_fails,
     CONNECTED(.did = "sent a line, and made send fail with EPIPE")) {
    client_send(client, "hello");
    start_failing(CALL_SEND, EPIPE);
    connection_handle(conn);
    expect(conn->closed);
}

Test(echo_connection, closes_when_output_cannot_be_kept,
     CONNECTED(.did = "sent a line while the socket is full and malloc fails")) {
    client_send(client, "hello");
    start_failing(CALL_SEND, EAGAIN);
    start_failing(CALL_ALLOC, ENOMEM);
    capture_begin(STDERR_FILENO);
    connection_handle(conn);
    const bool warned = warnings_in(capture_end()) > 0;
    check(conn->closed ? warned
                       : connection_events(conn) == POLLOUT || client_wait(conn->fd, POLLIN, 0),
          "the line is kept, or the connection closes with a warning", "it is lost in silence");
}

Test(echo_connection, keeps_what_the_socket_did_not_take,
     CONNECTED(.did = "sent 8 bytes, and let the socket take only 3 of the echo")) {
    throttle();
    client_send(client, "abcdefgh");
    connection_handle(conn);
    expect_text(echoed(), "abc");
    expect_equal(connection_events(conn), POLLOUT);
}

Test(echo_connection, sends_what_waits_before_it_reads_on,
     CONNECTED(.did = "let the socket take 3 bytes a turn of 8, and sent more meanwhile")) {
    throttle();
    client_send(client, "abcdefgh");
    connection_handle(conn);
    client_send(client, "i");
    start_failing(CALL_SEND, EAGAIN);
    connection_handle(conn);
    throttle();
    connection_handle(conn);
    expect_text(echoed(), "abcdef");
    connection_handle(conn);
    expect_text(echoed(), "gh");
    expect_equal(connection_events(conn), POLLIN);
}

Test(echo_connection, gives_its_memory_back,
     CONNECTED(.did = "left most of 48 KiB waiting, and then let it go")) {
    static const char data[48 * 1024];
    const long heap_before = inject_self->heap_bytes;
    throttle();
    client_send_bytes(client, data, sizeof data);
    connection_handle(conn);
    stop_failing(CALL_SEND);
    connection_handle(conn);
    expect_equal(connection_events(conn), POLLIN);
    expect_range(inject_self->heap_bytes, 0, heap_before + 4096);
}

Test(echo_connection, closes_when_what_waits_cannot_go,
     CONNECTED(.did = "left output waiting, and then made send fail with EPIPE")) {
    throttle();
    client_send(client, "abcdefgh");
    connection_handle(conn);
    start_failing(CALL_SEND, EPIPE);
    connection_handle(conn);
    expect(conn->closed);
}

Test(echo_connection, resets_and_warns_if_it_drops_output,
     CONNECTED(.did = "ended a connection whose echo waited for room, could not be sent, or could "
                      "not be kept")) {
    for (int round = 0; round < 3; round++) {
        const struct pair pair = tcp_pair_open();
        struct connection *owing = connection_open(pair.server, &peer);
        client_send(pair.client, "x");
        expect(owing != NULL && client_wait(pair.server, POLLIN, test_patience()));
        start_failing(CALL_SEND, round == 1 ? ENOBUFS : EAGAIN);
        if (round == 2)
            start_failing(CALL_ALLOC, ENOMEM);
        capture_begin(STDERR_FILENO);
        connection_handle(owing);
        connection_destroy(owing);
        expect(warnings_in(capture_end()) > 0);
        expect_error(client_try_receive(pair.client, &(char){0}, 1, 0) < 0, ECONNRESET);
        close(pair.client);
    }
}

Test(echo_connection, a_failure_closes_it_cleanly,
     CONNECTED(.did = "opened a connection while malloc fails")) {
    const struct pair pair = unix_pair_open();
    close(pair.client);
    start_failing(CALL_ALLOC, ENOMEM);
    expect(connection_open(pair.server, &peer) == NULL && !is_open(pair.server));
}
#endif
