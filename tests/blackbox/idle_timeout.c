/* --idle-timeout. Where a slow machine could make a client late, the test holds the server's clock
 * still and moves it by hand. */
#include "common.h"

#include <stdint.h>

static const int64_t millisecond = 1000000;
static const int64_t day = 24 * 3600 * 1000000000LL;

Test(idle_timeout, closes_a_silent_client,
     FROM(3, .did = "connected under --idle-timeout 0.1 and sent nothing")) {
    const struct server *server = server_start("--idle-timeout 0.1");
    const int descriptors = descriptors_at_rest(server);
    const double start = test_now();
    const int client = client_connect(server);
    client_expect_closed(client);
    check(test_now() - start >= 0.1, "a close after 0.1 s", "one after %.3f s", test_now() - start);
    server_expect_descriptors(server, descriptors);
}

Test(idle_timeout, keeps_a_busy_client,
     FROM(3, .did = "sent a line every 30 ms under --idle-timeout 0.1, and then fell silent")) {
    const struct server *server = server_start("--idle-timeout 0.1");
    freeze_clock(server);
    const int client = connect_served(server);
    for (int i = 0; i < 20; i++) {
        server->injector->advanced_ns += 30 * millisecond;
        client_echo(client, "busy\n");
    }
    thaw_clock(server);
    client_expect_closed(client);
}

Test(idle_timeout, counts_output_as_progress,
     FROM(3, .modes = LEVEL_MODES, .did = "let a reply trickle out for longer than the timeout")) {
    const struct server *server = server_start("--idle-timeout 0.1");
    freeze_clock(server);
    struct stream stream = stream_open(server);
    throttle_sends(server, (struct fault){.limit = 1, .delay_ms = 1});
    stream_send(&stream, 1000);
    for (int i = 0; i < 10; i++) {
        const long sends = inject_struck(server->injector, CALL_SEND);
        check_eventually(inject_struck(server->injector, CALL_SEND) >= sends + 6 || sends > 900,
                         "the reply keeps coming", "it stops after %ld sends", sends);
        server->injector->advanced_ns += sends > 900 ? 0 : 30 * millisecond;
    }
    inject_clear(server->injector, CALL_SEND);
    stream_finish(&stream);
}

Test(idle_timeout, keeps_a_client_that_reads_steadily,
     FROM(3, .did = "took a part of a 1 MiB echo every 47 s, and then sent another byte")) {
    const struct server *server = start_with_one_loop("--idle-timeout 60");
    freeze_clock(server);
    struct stream stream = stream_open(server);
    /* Left to itself, this end's buffer would grow until it held the whole reply. */
    setsockopt(stream.fd, SOL_SOCKET, SO_RCVBUF, &(int){64 * KIB}, sizeof(int));
    stream_send(&stream, MIB);
    for (int part = 0; part < 4; part++) {
        const size_t goal = stream.received + 192 * KIB;
        while (stream.received < goal) {
            check(client_wait(stream.fd, POLLIN, test_patience()), "more of the echo", "nothing");
            stream_pull(&stream);
        }
        server_expect_idle(server);
        server->injector->advanced_ns += 47000 * millisecond;
        expect_serving(server); /* wakes the loop, which then runs its timers */
    }
    stream_send(&stream, MIB + 1);
    stream_finish(&stream);
}

Test(idle_timeout, closes_a_client_that_never_reads,
     FROM(3, .did = "sent until the server stopped reading, and then let the timeout pass")) {
    const struct server *server = start_with_one_loop("--idle-timeout 3600");
    const int descriptors = descriptors_at_rest(server);
    struct stream stream = stream_open(server);
    stream_flood(&stream, server);
    for (int i = 0; i < 3; i++) {
        server->injector->advanced_ns += day;
        expect_serving(server); /* wakes the loop, which then runs its timers */
        server_expect_idle(server);
    }
    server_expect_descriptors(server, descriptors);
}

Test(idle_timeout, ends_with_its_connection,
     FROM(3, .did = "closed a client, gave its descriptor to another, and passed its deadline")) {
    const struct server *server = start_with_one_loop("--idle-timeout 0.1");
    freeze_clock(server);
    expect_serving(server);
    server_expect_idle(server);
    server->injector->advanced_ns += 60 * millisecond;
    const int next = connect_served(server);
    server->injector->advanced_ns += 60 * millisecond;
    client_echo(next, "one turn for the timers\n");
    client_echo(next, "and still here\n");
    close(next);
}

Test(idle_timeout, is_off_by_default,
     FROM(3, .did = "left a client silent for a day of the server's clock, without the flag")) {
    const struct server *server = start_with_one_loop("");
    const int client = connect_served(server);
    server_expect_idle(server);
    server->injector->advanced_ns += day;
    expect_serving(server);
    client_echo(client, "good morning\n");
}

Test(idle_timeout, may_be_very_long,
     FROM(3, .did = "set a timeout of 2^32 ms, and moved the date on by a year")) {
    const struct server *server = start_with_one_loop("--idle-timeout 4294967.296");
    const int client = connect_served(server);
    server_expect_idle(server);
    server->injector->date_shift_ns = 365 * day;
    expect_serving(server);
    client_echo(client, "happy new year\n");
}

Test(idle_timeout, fires_beside_a_firehose,
     FROM(3, .did = "kept one socket readable for good, beside a silent client")) {
    const struct server *server = start_with_one_loop("--idle-timeout 0.1");
    freeze_clock(server);
    const int silent = connect_served(server);
    const int firehose = open_firehose(server);
    thaw_clock(server);
    client_expect_closed(silent);
    close_firehose(server, firehose);
}
