/* The service itself: what goes in comes out. */
#include "common.h"

#include <pthread.h>

Test(echo, returns_a_line,
     FROM(1, .did = "sent a line, then a byte with no newline, waiting for each to come back")) {
    const int client = client_connect(server_start(""));
    client_echo(client, "hello\n");
    client_echo(client, "x");
    close(client);
}

Test(echo, returns_any_bytes, FROM(1, .did = "echoed binary data in pieces from 1 byte to 2 MiB")) {
    struct stream stream = stream_open(server_start(""));
    for (size_t size = 1; size <= 2 * MIB; size *= 2) {
        stream_echo(&stream, stream.sent + size);
        stream_echo(&stream, stream.sent + size / 2 + 1);
    }
    stream_finish(&stream);
}

Test(echo, never_prints_a_clients_bytes_as_a_format,
     ONCE(1, .did = "sent %s%s%s%n, and 96 KiB more of it, under --verbose")) {
    static char text[96 * KIB + 1];
    for (size_t i = 0; i + 1 < sizeof text; i++)
        text[i] = "%s%s%s%n"[i % 8];
    const struct server *server = server_start("--verbose");
    const int client = client_connect(server);
    client_echo(client, "%s%s%s%n\n");
    client_echo(client, text);
    close(client);
    expect_serving(server);
}

Test(echo, warns_of_nothing,
     FROM(1, .did = "echoed a line and 1 MiB, closed in order, and read the log")) {
    struct server *server = server_start("");
    freeze_clock(server); /* on a busy machine, any callback can be slow */
    const int warnings_of_the_start = count_warnings(server);
    expect_serving(server);
    struct stream stream = stream_open(server);
    stream_echo(&stream, MIB);
    stream_finish(&stream);
    close(connect_served(server));
    server_expect_idle(server);
    const int warnings = count_warnings(server) - warnings_of_the_start;
    check(warnings == 0, "no warning in an ordinary exchange", "%d", warnings);
}

Test(echo, finishes_short_writes,
     FROM(1, .modes = LEVEL_MODES,
          .did = "let each send take only 1,000 bytes, and echoed 300 KiB")) {
    const struct server *server = server_start("");
    throttle_sends(server, (struct fault){.limit = 1000});
    struct stream stream = stream_open(server);
    stream_send(&stream, 30 * KIB);
    stream_echo(&stream, 300 * KIB);
    stream_finish(&stream);
    expect_struck(server, CALL_SEND);
}

Test(echo, takes_eagain_calmly,
     FROM(2, .modes = LEVEL_MODES, .did = "made every second recv and send give EAGAIN")) {
    const struct server *server = server_start("");
    inject(server->injector, CALL_RECV, (struct fault){.error = EAGAIN, .every = 2});
    inject(server->injector, CALL_SEND, (struct fault){.error = EAGAIN, .every = 2});
    struct stream stream = stream_open(server);
    stream_echo(&stream, MIB);
    stream_finish(&stream);
    expect_struck(server, CALL_RECV);
    expect_struck(server, CALL_SEND);
}

Test(echo, turns_nagle_off,
     FROM(1, .did = "watched the socket options that the server sets for a client")) {
    const struct server *server = server_start("");
    expect_serving(server);
    check(server->injector->set_no_delay, "setsockopt with TCP_NODELAY", "no such call");
}

Test(echo, answers_before_it_closes,
     FROM(1, .did = "sent a line and shut down the write side before the server read either")) {
    const struct server *server = server_start("");
    const int client = connect_served(server);
    freeze(server);
    client_send(client, "last words\n");
    shutdown(client, SHUT_WR);
    thaw(server);
    client_expect(client, "last words\n");
    client_expect_eof(client);
}

Test(echo, drains_its_output_after_eof,
     FROM(1, .modes = LEVEL_MODES,
          .did = "sent 20 KiB and shut down the write side, while each send took 100 bytes")) {
    const struct server *server = server_start("");
    throttle_sends(server, (struct fault){.limit = 100});
    struct stream stream = stream_open(server);
    freeze(server);
    stream_send(&stream, 20 * KIB);
    shutdown(stream.fd, SHUT_WR);
    thaw(server);
    stream_finish(&stream);
}

enum { LONG_TRANSFER = 24 * MIB };

static void *send_all_then_shut_down(void *arg) {
    struct stream *writer = arg;
    stream_send(writer, LONG_TRANSFER);
    shutdown(writer->fd, SHUT_WR);
    return NULL;
}

Test(echo, returns_everything_after_half_close,
     FROM(1, .did = "sent 24 MiB and shut down the write side, while another thread read late")) {
    const struct server *server = server_start("");
    struct stream writer = stream_open(server);
    struct stream reader = writer;
    reader.sent = LONG_TRANSFER;
    stream_send(&writer, 1);

    pthread_t thread;
    cr_assert(pthread_create(&thread, NULL, send_all_then_shut_down, &writer) == 0);
    server_expect_idle(server);
    stream_echo(&reader, LONG_TRANSFER);
    pthread_join(thread, NULL);
    client_expect_eof(reader.fd);
}
