/* A loop is made stuck by a recv that sleeps. */
#include "blackbox/common.h"

static void expect_report(struct server *server, const char *report) {
    const int client = connect_served(server);
    for (int times = 1; times <= 2; times++) {
        server_expect_idle(server);
        inject(server->injector, CALL_RECV, (struct fault){.delay_ms = 2000, .times = 1});
        client_send(client, "stuck\n");
        check_eventually(server_log_count(server, report) >= times, "\"%s\" in the log",
                         "no new line", report);
        check(!client_wait(client, POLLIN, 0), "the report comes while the loop is stuck",
              "only afterwards");
        client_expect(client, "stuck\n");
        check(server_log_count(server, "is stuck") == times, "one report each time",
              "%d after %d times", server_log_count(server, "is stuck"), times);
    }
}

Test(watchdog, reports_a_stuck_loop,
     ONCE(6, .did = "held io0 in a callback for 2 s, twice, under --watchdog 0.5")) {
    expect_report(server_start("--watchdog 0.5"), "io0 is stuck");
}

Test(watchdog, reports_the_main_loop,
     ONCE(6, .did = "held the only loop in a callback for 2 s, twice, under --threads 0")) {
    expect_report(server_start("--watchdog 0.5 --threads 0"), "main is stuck");
}

Test(watchdog, leaves_a_waiting_loop_alone,
     ONCE(6, .did = "left the loops without work for 2 s under --watchdog 0.5")) {
    struct server *server = server_start("--watchdog 0.5");
    connect_served(server);
    test_sleep(2);
    server_expect_idle(server);
    check(server_log_count(server, "is stuck") == 0, "no report", "the one below");
}

Test(watchdog, stops_with_the_server, ONCE(6, .did = "sent SIGTERM under --watchdog 1000")) {
    struct server *server = server_start("--watchdog 1000");
    server_expect_idle(server);
    server_stop(server);
}
