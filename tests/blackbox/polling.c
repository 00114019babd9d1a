/* That each flag selects the mechanism it names, and what edge triggering demands. */
#include "common.h"

#include <sys/epoll.h>

Test(polling, uses_what_the_flags_name,
     FROM(3, .did = "read the server's epoll registrations in /proc while it had a client")) {
    const unsigned mode = test_mode()->bit;
    const struct server *server = server_start("");
    server_expect_idle(server);
    const int edges_before = proc_registrations(server->pid, EPOLLET);
    connect_served(server);
    server_expect_idle(server);

    const int all = proc_registrations(server->pid, 0);
    check((all > 0) == (mode != MODE_POLL), "epoll unless --poller poll", "%d registrations", all);
    const int edges = proc_registrations(server->pid, EPOLLET) - edges_before;
    check((edges > 0) == ((mode & EDGE_MODES) != 0),
          "EPOLLET on a client with --edge-triggered, and only then", "%d registrations with it",
          edges);
    const int exclusive = proc_registrations(server->pid, EPOLLEXCLUSIVE);
    const int expected = mode & (MODE_EXCLUSIVE | MODE_EDGE_EXCLUSIVE) ? 2 : 0;
    check(exclusive == expected, "%d registrations with EPOLLEXCLUSIVE", "%d", expected, exclusive);
}

Test(polling, one_edge_brings_all_the_data,
     FROM(3, .did = "sent 10,000 bytes at once, while each recv gave only 100")) {
    const struct server *server = server_start("");
    struct stream stream = stream_open(server);
    stream_echo(&stream, 1);
    freeze(server);
    inject(server->injector, CALL_RECV, (struct fault){.limit = 100});
    stream_send(&stream, 10000);
    thaw(server);
    stream_echo(&stream, 10000);
    expect_struck(server, CALL_RECV);
}

Test(polling, sleeps_when_nothing_happens,
     FROM(2, .did = "left the server alone with a client that had been served")) {
    const struct server *server = server_start("");
    connect_served(server);
    server_expect_idle(server);
}
