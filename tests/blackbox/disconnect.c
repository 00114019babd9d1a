/* Clients that leave rudely. Each must cost the server one close, and nothing else. */
#include "common.h"

static void expect_recovery(const struct server *server, int descriptors) {
    expect_serving(server);
    server_expect_descriptors(server, descriptors);
    server_expect_idle(server);
}

Test(disconnect, reset_in_mid_transfer,
     FROM(1, .did = "reset connections before their accept, with data unread, and while idle")) {
    const struct server *server = server_start("");
    const int descriptors = descriptors_at_rest(server);
    freeze(server);
    client_reset(client_connect(server));
    thaw(server);

    const int busy = connect_served(server);
    freeze(server);
    client_send(busy, "never mind\n");
    client_reset(busy);
    thaw(server);

    client_reset(connect_served(server));
    expect_recovery(server, descriptors);
}

Test(disconnect, no_death_by_sigpipe,
     FROM(1, .did = "closed connections whose replies the server had yet to send")) {
    const struct server *server = server_start("");
    const int descriptors = descriptors_at_rest(server);

    /* The first send draws a reset from the peer, and only the second meets it. */
    static const enum call calls[] = {CALL_RECV, CALL_SEND};
    for (size_t i = 0; i < COUNT_OF(calls); i++) {
        const int client = connect_served(server);
        freeze(server);
        inject(server->injector, calls[i], (struct fault){.limit = 1});
        client_send(client, "goodbye\n");
        close(client);
        thaw(server);
        server_expect_descriptors(server, descriptors);
        inject_clear(server->injector, calls[i]);
    }
    expect_recovery(server, descriptors);
}

Test(disconnect, reset_while_output_waits,
     FROM(1, .did = "sent until the server stopped reading, then reset the connection")) {
    const struct server *server = server_start("");
    const int descriptors = descriptors_at_rest(server);
    struct stream stream = stream_open(server);
    stream_flood(&stream, server);
    client_reset(stream.fd);
    expect_recovery(server, descriptors);
}

Test(disconnect, many_in_one_batch,
     FROM(2,
          .did = "made 60 clients reset, close or talk, and 20 more connect, all in one batch")) {
    enum { COUNT = 60 };
    const struct server *server = server_start("");
    const int descriptors = descriptors_at_rest(server);
    int clients[COUNT];
    for (int i = 0; i < COUNT; i++)
        clients[i] = connect_served(server);

    freeze(server);
    for (int i = 0; i < COUNT; i += 3) {
        client_send(clients[i], "reset\n");
        client_reset(clients[i]);
        close(clients[i + 1]);
        clients[i] = client_connect(server);
        client_send(clients[i], "new\n");
        client_send(clients[i + 2], "old\n");
    }
    thaw(server);

    for (int i = 0; i < COUNT; i += 3) {
        client_expect(clients[i], "new\n");
        client_expect(clients[i + 2], "old\n");
        close(clients[i]);
        close(clients[i + 2]);
    }
    expect_recovery(server, descriptors);
}

Test(disconnect, an_io_error_closes_one_connection,
     FROM(1, .did = "made one recv, then one send, fail with ETIMEDOUT")) {
    const struct server *server = server_start("");
    const int descriptors = descriptors_at_rest(server);
    static const enum call calls[] = {CALL_RECV, CALL_SEND};
    for (size_t i = 0; i < COUNT_OF(calls); i++) {
        freeze(server);
        inject(server->injector, calls[i], (struct fault){.error = ETIMEDOUT, .times = 1});
        const int client = client_connect(server);
        client_send(client, "hello\n");
        thaw(server);
        client_expect_closed(client);
        close(client);
    }
    expect_recovery(server, descriptors);
}
