/* Several clients: in turn in step 1, and together from step 2. */
#include "common.h"

#include <sys/resource.h>

Test(clients, are_served_in_turn,
     FROM(1, .did = "served 20 clients one after another, every second of which sent nothing")) {
    const struct server *server = server_start("");
    const int descriptors = descriptors_at_rest(server);
    for (int i = 0; i < 10; i++) {
        close(client_connect(server));
        expect_serving(server);
    }
    server_expect_descriptors(server, descriptors);
}

/* A table or a free list may grow for the first clients. A leak grows in every round. */
Test(clients, leave_no_memory_behind,
     FROM(1, .did = "served rounds of 60 clients, which closed, reset or sent nothing")) {
    enum { ROUNDS = 8, EACH_KIND = 20 };
    const struct server *server = server_start("");
    const int descriptors = descriptors_at_rest(server);
    long growth = 1;
    for (int round = 0; round < ROUNDS && growth > 0; round++) {
        const long before = server->injector->heap_bytes;
        for (int i = 0; i < EACH_KIND; i++) {
            close(client_connect(server));
            client_reset(connect_served(server));
            expect_serving(server);
        }
        server_expect_descriptors(server, descriptors);
        server_expect_idle(server);
        growth = server->injector->heap_bytes - before;
    }
    check(growth <= 0, "the heap stops growing", "%ld more bytes in round %d", growth, ROUNDS);
}

Test(clients, the_second_waits,
     FROM(1, .last = 1,
          .did = "left one client silent, sent from a second, then closed the first")) {
    const struct server *server = server_start("");
    const int first = connect_served(server);
    const int second = client_connect(server);
    client_send(second, "anyone there?\n");
    server_expect_idle(server);
    check(!client_wait(second, POLLIN, 0), "no answer while the first client stays", "one");
    close(first);
    client_expect(second, "anyone there?\n");
}

Test(clients, the_second_does_not_wait,
     FROM(2, .did = "left one client silent and sent lines from another")) {
    const struct server *server = start_with_one_loop("");
    const int silent = client_connect(server);
    const int other = connect_served(server);
    client_echo(silent, "now me\n");
    client_echo(other, "and me\n");
}

Test(clients, each_gets_its_own_bytes,
     FROM(2, .did = "kept 30 clients sending different bytes, while others left and came")) {
    enum { COUNT = 30 };
    const struct server *server = server_start("");
    struct stream streams[COUNT];
    for (int i = 0; i < COUNT; i++)
        streams[i] = stream_open(server);
    for (int round = 0; round < 10; round++) {
        for (int i = 0; i < COUNT; i++)
            stream_send(&streams[i], streams[i].sent + 1000);
        for (int i = round % 7; i < COUNT; i += 7) {
            stream_finish(&streams[i]);
            streams[i] = stream_open(server);
        }
        for (int i = 0; i < COUNT; i++)
            stream_echo(&streams[i], streams[i].sent);
    }
}

/* Raises this process's limit, which the server inherits. Returns how many clients fit. */
static int make_room_for(int clients) {
    enum { SPARE = 100 };
    struct rlimit limit;
    getrlimit(RLIMIT_NOFILE, &limit);
    limit.rlim_cur = limit.rlim_max;
    cr_assert(setrlimit(RLIMIT_NOFILE, &limit) == 0);
    return limit.rlim_max >= (rlim_t)clients + SPARE ? clients : (int)limit.rlim_max - SPARE;
}

static void hold_many(int wanted) {
    const int count = make_room_for(wanted);
    int *clients = calloc((size_t)count, sizeof *clients);
    cr_assert(clients);
    const struct server *server = server_start("");
    const int descriptors = descriptors_at_rest(server);

    for (int i = 0; i < count; i++)
        clients[i] = client_connect_aside(server);
    char line[16];
    for (int i = 0; i < count; i++) {
        snprintf(line, sizeof line, "%d\n", i);
        client_send(clients[i], line);
    }
    for (int i = 0; i < count; i++) {
        snprintf(line, sizeof line, "%d\n", i);
        client_expect(clients[i], line);
    }
    server_expect_descriptors(server, descriptors + count);

    /* A reset leaves no port in TIME_WAIT for the tests that follow. */
    for (int i = 0; i < count; i++)
        client_reset(clients[i]);
    server_expect_descriptors(server, descriptors);
    free(clients);
}

Test(clients, a_thousand_at_once,
     FROM(2, .did = "held 1,100 clients, or as many as `ulimit -Hn` allows, and echoed on each")) {
    hold_many(1100);
}

Test(clients, ten_thousand_at_once,
     FROM(2, .modes = MODE_DEFAULT | MODE_POLL,
          .did = "held 10,000 clients, or as many as `ulimit -Hn` allows, and echoed on each"),
     .timeout = 60) {
    hold_many(10000);
}
