#include "support/test.h"
#include "support/client.h"
#include "support/stream.h"

#include <sys/resource.h>
#include <sys/select.h>
#include <unistd.h>

Test(select, echoes,
     FROM(4, .modes = MODE_DEFAULT,
          .did =
              "stalled one client under --poller select, served another, and drained the first")) {
    const struct server *server = server_start("--poller select");
    struct stream stalled = stream_open(server);
    stream_flood(&stalled, server);
    client_echo(client_connect(server), "hello\n");
    stream_finish(&stalled);
    server_expect_idle(server);
    check(server->injector->last_wait_ms == 0, "it sleeps in select", "in poll or epoll_wait");
}

Test(select, notices_a_reset,
     FROM(4, .modes = MODE_DEFAULT, .did = "reset a client whose replies were waiting")) {
    const struct server *server = server_start("--poller select");
    const int descriptors = server_descriptors(server);
    struct stream stalled = stream_open(server);
    stream_flood(&stalled, server);
    client_reset(stalled.fd);
    server_expect_descriptors(server, descriptors);
    client_echo(client_connect(server), "hello\n");
}

Test(select, wakes_for_a_timer,
     FROM(4, .modes = MODE_DEFAULT, .did = "left a client silent under --idle-timeout 1.1")) {
    const struct server *server = server_start("--poller select --idle-timeout 1.1");
    const int client = client_connect(server);
    server_expect_idle(server);
    client_expect_eof(client);
}

Test(select, refuses_descriptors_past_its_limit,
     FROM(4, .modes = MODE_DEFAULT, .did = "connected more clients than an fd_set has bits")) {
    struct rlimit files;
    getrlimit(RLIMIT_NOFILE, &files);
    files.rlim_cur = 2 * FD_SETSIZE;
    if (setrlimit(RLIMIT_NOFILE, &files) < 0)
        cr_skip_test("this needs a hard limit of %d descriptors", 2 * FD_SETSIZE);

    struct server *server = server_start("--poller select");
    const int first = client_connect(server);
    client_echo(first, "hello\n");
    for (int fd = server_descriptors(server); fd < FD_SETSIZE; fd++)
        client_echo(client_connect(server), "hello\n");
    client_expect_closed(client_connect(server));
    server_expect_log(server, "Too many open files");

    client_echo(first, "still served\n");
    close(first);
    server_expect_descriptors(server, FD_SETSIZE - 1);
    client_echo(client_connect(server), "room again\n");
}
