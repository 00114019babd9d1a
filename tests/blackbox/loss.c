/* A client gets its whole reply, or else a reset while the log warns. */
#include "common.h"

static const int64_t minute = 60 * 1000000000LL;
static const char request[321];

static void expect_loud_loss(struct server *server, int client) {
    client_expect_reset(client);
    check_eventually(count_warnings(server) > 0, "a warning in the log", "none");
}

/* Leaves the reply in the server's own buffer, and nothing unread that would cause a reset. */
static int connect_and_be_owed(const struct server *server) {
    const int client = connect_served(server);
    inject(server->injector, CALL_SEND, (struct fault){.error = EAGAIN, .delay_ms = 1});
    client_send_bytes(client, request, sizeof request);
    expect_struck(server, CALL_SEND);
    return client;
}

Test(loss, is_loud_at_a_stop,
     FROM(2, .modes = MODE_DEFAULT | MODE_EDGE,
          .did = "sent SIGTERM while a reply of 321 bytes waited for room")) {
    struct server *server = server_start("");
    const int client = connect_and_be_owed(server);
    server_stop(server);
    expect_loud_loss(server, client);
    check(server_log_count(server, "321") > 0, "a count of the bytes in the log", "none");
}

Test(loss, is_loud_when_unread_input_destroys_the_reply,
     ONCE(2, .did = "sent SIGTERM while the kernel held a reply, and a byte of input was unread")) {
    struct server *server = server_start("");
    struct stream stream = stream_open(server);
    setsockopt(stream.fd, SOL_SOCKET, SO_RCVBUF, &(int){64 * KIB}, sizeof(int));
    stream_send(&stream, 512 * KIB);
    server_expect_idle(server);
    inject(server->injector, CALL_RECV, (struct fault){.error = EAGAIN, .delay_ms = 1});
    client_send(stream.fd, "x");
    expect_struck(server, CALL_RECV);
    server_stop(server);
    expect_loud_loss(server, stream.fd);
}

Test(loss, is_loud_at_a_timeout,
     FROM(3, .modes = MODE_DEFAULT | MODE_POLL,
          .did = "let the idle timeout pass while a reply waited for room")) {
    struct server *server = server_start("--idle-timeout 0.1");
    freeze_clock(server);
    const int client = connect_and_be_owed(server);
    thaw_clock(server);
    expect_loud_loss(server, client);
}

Test(loss, is_loud_after_a_failure,
     FROM(2, .did = "failed the send of a reply of 321 bytes, or the malloc to keep it")) {
    for (int lacks_memory = 0; lacks_memory <= 1; lacks_memory++) {
        struct server *server = server_start("");
        const int client = client_connect(server);
        server_expect_idle(server);
        inject(server->injector, CALL_SEND,
               (struct fault){.error = lacks_memory ? EAGAIN : ENOBUFS});
        if (lacks_memory)
            inject(server->injector, CALL_ALLOC, (struct fault){.error = ENOMEM});
        client_send_bytes(client, request, sizeof request);
        if (lacks_memory && !client_wait(client, POLLIN, 1))
            server_stop(server); /* it has needed no memory, so the stop cuts the reply */
        client_expect_reset(client);
        /* Step 7 refuses a send that it cannot keep, so it has accepted no bytes to count. */
        server_expect_log(server, lacks_memory && test_step >= 7 ? "WARN" : "321");
        inject_clear(server->injector, CALL_ALLOC);
    }
}

Test(loss, is_not_claimed_without_cause,
     FROM(2, .did = "reset a client that was owed a reply, and stopped with one owed nothing")) {
    struct server *server = server_start("");
    freeze_clock(server); /* on a busy machine, any callback can be slow */
    const int content = connect_served(server);
    const int descriptors = descriptors_at_rest(server);
    struct stream stream = stream_open(server);
    stream_flood(&stream, server);
    client_reset(stream.fd);
    server_expect_descriptors(server, descriptors);
    server_expect_idle(server);
    thaw_clock(server); /* a stop may need its timers */
    kill(server->pid, SIGTERM);
    client_expect_eof(content);
    close(content);
    server_expect_exit(server, 0);
    check(count_warnings(server) == 0, "no warning", "%d", count_warnings(server));
}

Test(idle_timeout, spares_requests_that_wait_for_the_server,
     FROM(3, .did = "held the loop up for longer than the timeout, while 80 clients sent a line")) {
    const struct server *server = start_with_one_loop("--idle-timeout 60");
    freeze_clock(server);
    int clients[80];
    for (size_t i = 0; i < COUNT_OF(clients); i++)
        clients[i] = connect_served(server);
    inject(server->injector, CALL_SEND, (struct fault){.hold = true});
    client_send(clients[0], "in time\n");
    expect_struck(server, CALL_SEND);
    for (size_t i = 1; i < COUNT_OF(clients); i++)
        client_send(clients[i], "in time\n");
    server->injector->advanced_ns += 2 * minute;
    inject_clear(server->injector, CALL_SEND);
    for (size_t i = 0; i < COUNT_OF(clients); i++) {
        client_expect(clients[i], "in time\n");
        close(clients[i]);
    }
}
