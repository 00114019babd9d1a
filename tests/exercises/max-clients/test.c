#include "blackbox/common.h"

enum { LIMIT = 3, CLIENTS = 8 };

/* The client has sent "hello", and must be neither answered nor closed. */
static void expect_waiting(const struct server *server, int client) {
    server_expect_idle(server);
    check(!client_wait(client, POLLIN, 0), "a client past the limit waits",
          "it was answered or closed");
}

Test(max_clients, makes_the_rest_wait,
     FROM(2,
          .did =
              "connected 8 clients in one burst under --max-clients 3, and closed them in turn")) {
    struct server *server = server_start("--max-clients 3");
    int clients[CLIENTS];
    freeze(server);
    for (int i = 0; i < CLIENTS; i++) {
        clients[i] = client_connect(server);
        client_send(clients[i], "hello");
    }
    thaw(server);

    for (int i = 0; i < LIMIT; i++)
        client_expect(clients[i], "hello");
    for (int i = LIMIT; i < CLIENTS; i++) {
        expect_waiting(server, clients[i]);
        client_echo(clients[i - 1], "still served");
        close(clients[i - LIMIT]);
        client_expect(clients[i], "hello");
    }
}

Test(max_clients, stops_while_full, FROM(2, .did = "sent SIGTERM to a full server")) {
    struct server *server = server_start("--max-clients 1");
    client_echo(client_connect(server), "hello");
    const int second = client_connect(server);
    client_send(second, "hello");
    expect_waiting(server, second);
    server_stop(server);
}

Test(max_clients, takes_zero_for_no_limit,
     FROM(2, .did = "connected 8 clients under --max-clients 0")) {
    const struct server *server = server_start("--max-clients 0");
    for (int i = 0; i < CLIENTS; i++)
        client_echo(client_connect(server), "hello");
}
