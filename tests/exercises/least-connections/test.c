#include "blackbox/common.h"

#define FLAGS "--threads 2 --balance least-connections"

/* Asks with SIGUSR1 how many clients loop io0 or io1 has. */
static int active(struct server *server, int loop) {
    server_expect_idle(server);
    const int reports = server_log_count(server, "io1: active=");
    const size_t old_length = strlen(server_log(server));
    kill(server->pid, SIGUSR1);
    check_eventually(server_log_count(server, "io1: active=") > reports,
                     "the counters in the log after SIGUSR1", "no new line");
    char label[32];
    snprintf(label, sizeof label, "io%d: active=", loop);
    const char *line = strstr(server_log(server) + old_length, label);
    check(line, "\"%s\" in the log", "no such line", label);
    return (int)strtol(line + strlen(label), NULL, 10);
}

/* Connects 8 clients and closes those that io1 got, which leaves 4 on io0 and none on io1. */
static void unbalance(struct server *server) {
    int on_io1[8];
    int count = 0;
    for (int i = 0; i < 8; i++) {
        const int client = connect_served(server);
        if (active(server, 1) > count)
            on_io1[count++] = client;
    }
    check(count == 4, "4 of 8 clients on io1", "%d", count);
    for (int i = 0; i < count; i++)
        close(on_io1[i]);
    check_eventually(active(server, 1) == 0, "no client left on io1", "%d", active(server, 1));
}

Test(least_connections, fills_the_emptiest_loop,
     ONCE(6, .did = "left 4 clients on io0 and none on io1, and added 4")) {
    struct server *server = server_start(FLAGS);
    unbalance(server);
    for (int i = 0; i < 4; i++) {
        connect_served(server);
        check(active(server, 1) == i + 1, "%d clients on io1", "%d", i + 1, active(server, 1));
    }
}

Test(least_connections, spreads_a_burst,
     ONCE(6,
          .did = "left 4 clients on io0 and none on io1, and added 20 while the loops were slow to "
                 "wake")) {
    struct server *server = server_start(FLAGS);
    unbalance(server);
    inject(server->injector, CALL_EVENTFD_READ, (struct fault){.delay_ms = 300, .times = 2});
    int clients[20];
    freeze(server);
    for (int i = 0; i < 20; i++)
        clients[i] = client_connect(server);
    thaw(server);
    for (int i = 0; i < 20; i++)
        client_echo(clients[i], "hello\n");
    const int on_io1 = active(server, 1);
    check(on_io1 >= 11 && on_io1 <= 13, "11 to 13 of the 24 on io1", "%d", on_io1);
}

Test(least_connections, needs_the_main_acceptor,
     ONCE(6, .did = "asked for it together with --accept reuseport")) {
    struct server *server = server_spawn((struct launch){.flags = FLAGS " --accept reuseport"});
    server_expect_exit(server, 2);
    check(server_log_count(server, "needs --accept main") == 1,
          "a message with \"needs --accept main\"", "another");
}
