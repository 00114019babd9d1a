/* The server's clock stands still, and moves only when a test says so. */
#include "blackbox/common.h"

static struct server *start_frozen(const char *flags) {
    struct server *server = server_start(flags);
    server->injector->frozen_ns = (int64_t)(test_now() * 1e9);
    return server;
}

/* A wait in the kernel does not notice that the clock has moved, so a passing client ends it. */
static void advance(const struct server *server, int64_t milliseconds) {
    server_expect_idle(server);
    server->injector->advanced_ns += milliseconds * 1000000;
    const int passer = client_connect(server);
    shutdown(passer, SHUT_WR);
    client_expect_eof(passer);
}

static void expect_resting(const struct server *server, int client) {
    server_expect_idle(server);
    check(!client_wait(client, POLLIN, 0), "nothing more until the second is over",
          "more bytes, or a close");
}

Test(rate_limit, paces_a_client,
     FROM(3, .did = "sent 10 bytes and the end of input under --rate-limit 4")) {
    const struct server *server = start_frozen("--rate-limit 4");
    const int client = client_connect(server);
    client_echo(client, "0");
    advance(server, 500);
    client_send(client, "123456789");
    shutdown(client, SHUT_WR);
    client_expect(client, "123");
    advance(server, 400);
    expect_resting(server, client);
    advance(server, 101);
    client_expect(client, "4567");
    expect_resting(server, client);
    advance(server, 1001);
    client_expect(client, "89");
    client_expect_eof(client);
}

Test(rate_limit, counts_each_client_apart,
     FROM(3, .did = "spent one client's allowance, echoed on another, and stopped the server")) {
    const struct server *server = start_frozen("--rate-limit 4");
    const int first = client_connect(server);
    client_send(first, "01234");
    client_expect(first, "0123");
    client_echo(client_connect(server), "abcd");
    expect_resting(server, first);
}

Test(rate_limit, forgets_a_client_that_resets,
     FROM(3, .did = "reset a resting client, and let its second run out")) {
    const struct server *server = start_frozen("--rate-limit 4");
    const int client = client_connect(server);
    client_echo(client, "0123");
    expect_resting(server, client);
    const int descriptors = server_descriptors(server);
    client_reset(client);
    advance(server, 1001);
    server_expect_descriptors(server, descriptors - 1);
}

Test(rate_limit, does_not_count_a_rest_as_idle,
     FROM(3, .did = "made a client rest for longer than --idle-timeout 0.25")) {
    const struct server *server = start_frozen("--rate-limit 4 --idle-timeout 0.25");
    const int client = client_connect(server);
    client_send(client, "012345");
    client_expect(client, "0123");
    advance(server, 500);
    expect_resting(server, client);
    advance(server, 501);
    client_expect(client, "45");
}
