#include "blackbox/common.h"

#include <sys/resource.h>
#include <sys/select.h>

Test(select, echoes,
     ONCE(4,
          .did =
              "stalled one client under --poller select, served another, and drained the first")) {
    const struct server *server = server_start("--poller select");
    struct stream stalled = stream_open(server);
    stream_flood(&stalled, server);
    connect_served(server);
    stream_finish(&stalled);
    server_expect_idle(server);
    check(server->injector->last_wait_ms == 0, "it sleeps in select", "in poll or epoll_wait");
}

Test(select, notices_a_reset, ONCE(4, .did = "reset a client whose replies were waiting")) {
    const struct server *server = server_start("--poller select");
    const int descriptors = server_descriptors(server);
    struct stream stalled = stream_open(server);
    stream_flood(&stalled, server);
    client_reset(stalled.fd);
    server_expect_descriptors(server, descriptors);
    connect_served(server);
}

Test(select, wakes_for_a_timer, ONCE(4, .did = "left a client silent under --idle-timeout 1.1")) {
    const struct server *server = server_start("--poller select --idle-timeout 1.1");
    const int client = client_connect(server);
    server_expect_idle(server);
    client_expect_eof(client);
}

Test(select, refuses_descriptors_past_its_limit,
     ONCE(4, .did = "connected more clients than an fd_set has bits")) {
    struct rlimit files;
    getrlimit(RLIMIT_NOFILE, &files);
    files.rlim_cur = 2 * FD_SETSIZE;
    if (setrlimit(RLIMIT_NOFILE, &files) < 0)
        cr_skip_test("this needs a hard limit of %d descriptors", 2 * FD_SETSIZE);

    struct server *server = server_start("--poller select");
    const int first = connect_served(server);
    for (int fd = server_descriptors(server); fd < FD_SETSIZE; fd++)
        connect_served(server);
    client_expect_closed(client_connect(server));
    server_expect_log(server, "Too many open files");

    client_echo(first, "still served\n");
    close(first);
    server_expect_descriptors(server, FD_SETSIZE - 1);
    client_echo(client_connect(server), "room again\n");
}
