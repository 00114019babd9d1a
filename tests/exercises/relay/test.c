/* The test plays both ends: the client, and the upstream server that the relay connects to. */
#include "blackbox/common.h"

#include <netinet/in.h>

struct rig {
    struct server *relay;
    int listener, port; /* the upstream server's */
    int descriptors;    /* the relay's, without a client */
};

/* The upstream port is bound, so that no one else can take it, but refuses until it listens. */
static struct rig start_refusing(const char *more_flags) {
    struct rig rig = {.listener = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)};
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    cr_assert(bind(rig.listener, (struct sockaddr *)&address, size) == 0 &&
                  getsockname(rig.listener, (struct sockaddr *)&address, &size) == 0,
              "cannot bind: %s", strerror(errno));
    rig.port = ntohs(address.sin_port);
    char flags[128];
    snprintf(flags, sizeof flags, "--upstream-port %d %s", rig.port, more_flags);
    rig.relay = server_start(flags);
    rig.descriptors = server_descriptors(rig.relay);
    return rig;
}

static void start_listening(const struct rig *rig, int backlog) {
    cr_assert(listen(rig->listener, backlog) == 0, "listen: %s", strerror(errno));
}

static struct rig start(const char *more_flags) {
    const struct rig rig = start_refusing(more_flags);
    start_listening(&rig, SOMAXCONN);
    return rig;
}

static int accept_upstream(const struct rig *rig) {
    check(client_wait(rig->listener, POLLIN, test_patience()), "the relay connects upstream",
          "no connection");
    return accept4(rig->listener, NULL, NULL, SOCK_CLOEXEC);
}

static void expect_reset(int fd) {
    char byte;
    const ssize_t count = client_try_await(fd, &byte, 1);
    check(count < 0 && errno == ECONNRESET, "a reset", "%s", client_outcome(count));
}

static void pass(int from, int to, const char *text) {
    client_send(from, text);
    client_expect(to, text);
}

Test(relay, keeps_pairs_apart,
     FROM(7, .did = "relayed both ways for three clients at once, and stopped the server")) {
    const struct rig rig = start("--stop-limit 0.1");
    int clients[3];
    int upstreams[3];
    for (int i = 0; i < 3; i++) {
        clients[i] = client_connect(rig.relay);
        upstreams[i] = accept_upstream(&rig);
    }
    const char *const texts[] = {"one", "two", "three"};
    for (int i = 0; i < 3; i++) {
        pass(upstreams[i], clients[i], texts[i]);
        pass(clients[i], upstreams[i], texts[i]);
    }
    server_stop(rig.relay);
    expect_reset(clients[0]); /* the answer to its last bytes has not come */
}

Test(relay, passes_a_half_close_on,
     FROM(7, .did = "ended one direction, and used the other a minute later; from each side")) {
    const struct rig rig = start("");
    for (int first = 0; first < 2; first++) {
        int ends[2] = {client_connect(rig.relay)};
        ends[1] = accept_upstream(&rig);
        shutdown(ends[first], SHUT_WR);
        client_expect_eof(ends[!first]);
        server_expect_idle(rig.relay);
        rig.relay->injector->advanced_ns += INT64_C(60000000000);
        pass(ends[!first], ends[first], "a late answer");
        pass(ends[!first], ends[first], "and more of it");
        close(ends[!first]);
        client_expect_eof(ends[first]);
        server_expect_descriptors(rig.relay, rig.descriptors);
    }
}

Test(relay, passes_a_reset_on, FROM(7, .did = "reset one side of a pair; from each side")) {
    const struct rig rig = start("");
    for (int first = 0; first < 2; first++) {
        int ends[2] = {client_connect(rig.relay)};
        ends[1] = accept_upstream(&rig);
        pass(ends[0], ends[1], "hello");
        client_reset(ends[first]);
        expect_reset(ends[!first]);
        server_expect_descriptors(rig.relay, rig.descriptors);
    }
}

Test(
    relay, carries_back_pressure_both_ways,
    FROM(7,
         .did = "poured into one side while the other did not read, then read it all; both ways")) {
    const struct rig rig = start("--high-water-mark 65536");
    for (int source = 0; source < 2; source++) {
        struct stream stream = stream_open(rig.relay);
        const int ends[2] = {stream.fd, accept_upstream(&rig)};
        stream.fd = ends[source];
        stream_flood(&stream, rig.relay);
        check(rig.relay->injector->heap_bytes < 8 << 20, "the relay holds under 8 MiB", "%ld bytes",
              (long)rig.relay->injector->heap_bytes);
        pass(ends[!source], ends[source], "the other direction still flows");
        close(ends[source]);
        stream.fd = ends[!source];
        stream_echo(&stream, stream.sent);
        client_expect_eof(stream.fd);
    }
}

Test(relay, retries_until_upstream_listens,
     FROM(7, .did = "sent a request and its end, and listened upstream only after two refusals")) {
    const struct rig rig = start_refusing("--attempts 100");
    const int client = client_connect(rig.relay);
    client_send(client, "early");
    shutdown(client, SHUT_WR);
    server_expect_log(rig.relay, "retrying in 50 ms");
    server_expect_log(rig.relay, "retrying in 100 ms");
    start_listening(&rig, SOMAXCONN);
    const int upstream = accept_upstream(&rig);
    client_expect(upstream, "early");
    client_expect_eof(upstream);
    pass(upstream, client, "answer");
}

Test(relay, gives_up, ONCE(7, .did = "refused every attempt under --attempts 3")) {
    const struct rig rig = start_refusing("--attempts 3");
    const double began = test_now();
    expect_reset(client_connect(rig.relay));
    check(test_now() - began >= 0.15, "pauses of 50 and 100 ms", "a close after %.3f s",
          test_now() - began);
    server_expect_log(rig.relay, "giving up");
    check(server_log_count(rig.relay, "retrying in") == 2, "2 retries", "%d",
          server_log_count(rig.relay, "retrying in"));
    server_expect_descriptors(rig.relay, rig.descriptors);
}

Test(relay, stops_between_attempts,
     ONCE(7, .did = "stopped the server while it waited to try again")) {
    const struct rig rig = start_refusing("--attempts 100");
    client_connect(rig.relay);
    server_expect_log(rig.relay, "retrying in");
    server_stop(rig.relay);
}

Test(relay, serves_while_it_connects,
     FROM(7, .modes = MODE_NO_THREADS | MODE_DEFAULT,
          .did = "filled the upstream backlog so that a connect got no answer, used an older pair, "
                 "and stopped the server")) {
    const struct rig rig = start_refusing("");
    start_listening(&rig, 0); /* the queue holds one connection, and further SYNs are dropped */
    const int client = client_connect(rig.relay);
    const int upstream = accept_upstream(&rig);
    pass(client, upstream, "before");
    client_connect_port(rig.port);
    check(client_wait(rig.listener, POLLIN, test_patience()), "a full backlog", "an empty one");

    client_connect(rig.relay);
    server_expect_descriptors(rig.relay, rig.descriptors + 4);
    pass(client, upstream, "meanwhile");
    server_expect_idle(rig.relay);
}
