/* Signals that interrupt the server, and signals that stop it. */
#include "common.h"

Test(signals, stop_and_continue,
     FROM(1,
          .did = "sent SIGSTOP and SIGCONT while the server waited, with and without a client")) {
    const struct server *server = server_start("");
    server_expect_idle(server);
    freeze(server);
    thaw(server);
    const int client = connect_served(server);
    server_expect_idle(server);
    freeze(server);
    thaw(server);
    client_echo(client, "awake?\n");
}

Test(signals, eintr_is_retried,
     FROM(1, .did = "made every second accept, recv, send and wait give EINTR")) {
    const struct server *server = server_start("");
    static const enum call calls[] = {CALL_ACCEPT, CALL_RECV, CALL_SEND, CALL_WAIT};
    for (size_t i = 0; i < COUNT_OF(calls); i++)
        inject(server->injector, calls[i], (struct fault){.error = EINTR, .every = 2});
    for (int i = 0; i < 3; i++) {
        struct stream stream = stream_open(server);
        stream_echo(&stream, 1);
        stream_echo(&stream, 200 * KIB);
        stream_finish(&stream);
    }
    expect_struck(server, CALL_RECV);
}

Test(signals, close_is_not_retried,
     FROM(1, .did = "made a close give EINTR after it had closed, as Linux does")) {
    struct server *server = server_start("");
    inject(server->injector, CALL_CLOSE, (struct fault){.error = EINTR, .times = 1});
    expect_serving(server);
    expect_struck(server, CALL_CLOSE);
    expect_serving(server);
    server_stop(server);
}

Test(stop, on_sigint_and_sigterm,
     FROM(1, .did = "sent SIGINT to one server and SIGTERM to another, just after they started")) {
    struct server *server = server_start("");
    kill(server->pid, SIGINT);
    server_expect_exit(server, 0);
    server_stop(server_start(""));
}

static void expect_tidy_exit(struct server *server) {
    server_expect_exit(server, 0);
    check(server->injector->heap_bytes <= 0, "all memory is freed", "%ld bytes are not",
          (long)server->injector->heap_bytes);
}

Test(stop, frees_everything,
     FROM(2, .did = "stopped a server with open, closed and just-connected clients")) {
    struct server *server = server_start("");
    int clients[10];
    for (int i = 0; i < 5; i++) {
        clients[i] = connect_served(server);
        expect_serving(server);
    }
    freeze(server);
    for (int i = 5; i < 10; i++)
        clients[i] = client_connect(server);
    kill(server->pid, SIGTERM);
    thaw(server);

    for (int i = 0; i < 10; i++) {
        client_expect_closed(clients[i]);
        close(clients[i]);
    }
    expect_tidy_exit(server);
}

Test(stop, within_three_seconds,
     ONCE(1, .did = "sent SIGTERM while output waited for a client that never reads")) {
    enum { PROMISED_SECONDS = 3, ALLOWANCE_FOR_A_BUSY_MACHINE = 2 };
    struct server *server = server_start("");
    struct stream stream = stream_open(server);
    stream_flood(&stream, server);
    const double start = test_now();
    server_stop(server);
    check(test_now() - start < PROMISED_SECONDS + ALLOWANCE_FOR_A_BUSY_MACHINE,
          "an exit within %d s", "one after %.1f s", PROMISED_SECONDS, test_now() - start);
}

Test(stop, despite_a_client_that_never_reads,
     FROM(2, .did = "sent SIGTERM while output waited for a client that never reads")) {
    struct server *server = server_start("");
    struct stream stream = stream_open(server);
    stream_flood(&stream, server);
    kill(server->pid, SIGTERM);

    /* Its clock runs fast, so that a deadline need not be waited out under every mode. */
    const double give_up_at = test_now() + test_patience();
    while (!client_wait(stream.fd, POLLRDHUP, 0.005) && test_now() < give_up_at)
        server->injector->advanced_ns += 500000000;
    expect_tidy_exit(server);
}

/* Returns a client whose arrival has left one of the server's threads stuck in that call. */
static int get_stuck(const struct server *server, enum call call) {
    inject(server->injector, call, (struct fault){.hold = true});
    const int client = client_connect(server);
    client_send(client, "x");
    expect_struck(server, call);
    return client;
}

static bool is_pending(const struct server *server, int number) {
    const char *line = strstr(proc_read(server->pid, "status"), "ShdPnd:");
    const unsigned long long pending = strtoull(line + strlen("ShdPnd:"), NULL, 16);
    return (pending & 1ULL << (number - 1)) != 0;
}

static bool main_thread_sleeps(const struct server *server) {
    return strstr(proc_read(server->pid, "status"), "State:\tS") != NULL;
}

/* The kernel offers a signal to the main thread first. Once that has taken it and sleeps, the
 * handler has run. */
static void signal_and_wait(const struct server *server, int number) {
    kill(server->pid, number);
    check_eventually(!is_pending(server, number), "a stuck server still takes a signal",
                     "it stays pending");
    check_eventually(main_thread_sleeps(server), "the server goes on waiting",
                     "it has ended, or spins");
}

Test(stop, at_the_second_signal_even_if_stuck,
     FROM(2, .did = "held a thread in recv, or in accept, and sent two signals a second apart")) {
    static const struct {
        enum call call;
        int number;
    } cases[] = {{CALL_RECV, SIGINT}, {CALL_ACCEPT, SIGTERM}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct server *server = server_start("");
        get_stuck(server, cases[i].call);
        signal_and_wait(server, SIGINT);
        server->injector->advanced_ns += 1000000000;
        kill(server->pid, cases[i].number);
        server_expect_exit(server, 128 + cases[i].number);
    }
}

Test(stop, tidily_if_one_signal_arrives_twice,
     ONCE(2, .did = "sent SIGTERM twice in one instant, as timeout(1) does")) {
    struct server *server = server_start("");
    freeze_clock(server);
    const int client = get_stuck(server, CALL_RECV);
    signal_and_wait(server, SIGTERM);
    signal_and_wait(server, SIGTERM);
    close(client);
    thaw_clock(server);
    inject_clear(server->injector, CALL_RECV);
    expect_tidy_exit(server);
}

Test(stop, flushes_queued_replies,
     FROM(7, .modes = LEVEL_MODES,
          .did = "sent SIGTERM while a reply waited in the output buffer")) {
    struct server *server = server_start("");
    const int client = connect_served(server);
    inject(server->injector, CALL_SEND, (struct fault){.error = EAGAIN, .delay_ms = 1});
    client_send(client, "last reply\n");
    expect_struck(server, CALL_SEND);
    kill(server->pid, SIGTERM);
    const long tries = inject_struck(server->injector, CALL_SEND);
    check_eventually(inject_struck(server->injector, CALL_SEND) > tries + 30,
                     "the server keeps trying to send", "it has given up");
    inject_clear(server->injector, CALL_SEND);

    client_expect(client, "last reply\n");
    client_expect_eof(client);
    close(client);
    server_expect_exit(server, 0);
}
