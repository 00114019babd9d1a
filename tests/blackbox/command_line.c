/* Flags, the one line on stdout, and exit statuses. */
#include "common.h"

#include <netinet/in.h>

/* Runs the server with these flags. Expects the status, and a message that has one of the texts. */
static void expect_refusal(const char *flags, int status, const char *text, const char *other) {
    char all[128];
    snprintf(all, sizeof all, "--port 0 %s", flags);
    struct server *server = server_spawn((struct launch){.flags = all, .bare = true});
    server_expect_exit(server, status);
    const char *log = server_log(server);
    check(strstr(log, text) || strstr(log, other), "a message on stderr with \"%s\"", "none", text);
    check(*server_output(server) == '\0', "nothing on stdout", "\"%.80s\"", server->output);
}

static void expect_bad_values(const char *flag, const char *const values[]) {
    const char *name = flag + strlen("--");
    for (; *values; values++) {
        char flags[100];
        snprintf(flags, sizeof flags, "%s %s", flag, *values);
        expect_refusal(flags, 2, name, *values);
    }
    expect_refusal(flag, 2, flag, name);
}

static void expect_announcement(struct server *server, const char *host) {
    char line[64];
    snprintf(line, sizeof line, "listening on %s:%d\n", host, server->port);
    check(server->port > 0, "the port that the kernel chose", "port 0");
    expect_serving(server);
    server_stop(server);
    check(strcmp(server_output(server), line) == 0, "on stdout, only %s", "%.200s", line,
          server->output);
}

Test(command_line, announces_its_address,
     FROM(1, .did = "started the server with --port 0 --verbose and read all of its stdout")) {
    expect_announcement(server_start("--verbose"), "127.0.0.1");
}

Test(command_line, listens_on_ipv6,
     FROM(1, .did = "started the server with --host ::1 and sent it a line")) {
    const struct sockaddr_in6 loopback = {.sin6_family = AF_INET6,
                                          .sin6_addr = IN6ADDR_LOOPBACK_INIT};
    const int probe = socket(AF_INET6, SOCK_STREAM, 0);
    if (bind(probe, (const struct sockaddr *)&loopback, sizeof loopback) < 0)
        cr_skip_test("this machine has no IPv6 loopback");
    close(probe);
    expect_announcement(server_start("--host ::1"), "[::1]");
}

Test(command_line, help_names_every_flag, ONCE(1, .did = "ran the server with --help")) {
    static const struct {
        int first;
        const char *name;
    } flags[] = {{1, "--host"},         {1, "--port"},           {1, "--verbose"},
                 {3, "--idle-timeout"}, {3, "--edge-triggered"}, {4, "--poller"},
                 {6, "--threads"},      {6, "--accept"},         {7, "--high-water-mark"}};
    struct server *server = server_spawn((struct launch){.flags = "--help"});
    server_expect_exit(server, 0);
    for (size_t i = 0; i < COUNT_OF(flags) && flags[i].first <= test_step; i++)
        check(strstr(server_output(server), flags[i].name), "%s on stdout", "%.600s", flags[i].name,
              server->output);
}

Test(command_line, refuses_unknown_words,
     ONCE(1, .did = "passed an unknown flag, then a word that is no flag")) {
    expect_refusal("--colour", 2, "--colour", "colour");
    expect_refusal("stray", 2, "stray", "stray");
}

Test(command_line, refuses_a_bad_port,
     ONCE(1, .did = "passed ports that are out of range or not numbers")) {
    expect_bad_values("--port",
                      (const char *[]){"65536", "-1", "0x", "http", "99999999999999999999", NULL});
}

Test(command_line, refuses_a_bad_host, ONCE(1, .did = "passed hosts that are no numeric address")) {
    expect_bad_values("--host",
                      (const char *[]){"localhost", "127.0.0.256", "::1::1", "127.0.0.1:80", NULL});
}

Test(command_line, refuses_a_bad_idle_timeout,
     ONCE(3, .did = "passed idle timeouts that are negative or not numbers")) {
    expect_bad_values("--idle-timeout", (const char *[]){"-1", "soon", "5s", "nan", NULL});
}

Test(command_line, refuses_a_bad_poller,
     ONCE(4, .did = "passed an unknown poller, then poll with edges")) {
    expect_bad_values("--poller", (const char *[]){"kqueue", "pollx", NULL});
    expect_refusal("--poller poll --edge-triggered", 2, "edge-triggered", "poller");
    expect_refusal("--edge-triggered --poller poll", 2, "edge-triggered", "poller");
}

Test(command_line, refuses_bad_threads,
     ONCE(6, .did = "passed bad values for --threads and --accept")) {
    expect_bad_values("--threads", (const char *[]){"-1", "1.5", "many", "4294967297", NULL});
    expect_bad_values("--accept", (const char *[]){"anyone", NULL});
    expect_refusal("--accept exclusive --poller poll", 2, "exclusive", "poller");
}

Test(command_line, refuses_a_bad_high_water_mark,
     ONCE(7, .did = "passed marks that are below 1 or not numbers")) {
    expect_bad_values("--high-water-mark",
                      (const char *[]){"0", "-1", "lots", "99999999999999999999", NULL});
}

Test(command_line, reports_a_port_in_use,
     FROM(1, .did = "started a second server on the port of the first")) {
    struct server *first = server_start("");
    char flags[32];
    snprintf(flags, sizeof flags, "--port %d", first->port);
    expect_refusal(flags, 1, "in use", "EADDRINUSE");
    expect_serving(first);
}

Test(command_line, restarts_on_the_same_port,
     FROM(1, .did = "stopped a server that had a client, and started another on its port")) {
    struct server *old = server_start("");
    const int client = connect_served(old);
    kill(old->pid, SIGTERM);
    client_expect_eof(client);
    close(client); /* the server closed first, so its end now lingers in TIME_WAIT */
    server_expect_exit(old, 0);

    char flags[32];
    snprintf(flags, sizeof flags, "--port %d", old->port);
    const struct server *new = server_start(flags);
    check(new->port == old->port, "port %d", "%d", old->port, new->port);
    expect_serving(new);
}

Test(command_line, verbose_shows_events,
     FROM(1, .did = "served one client without --verbose and one with it")) {
    struct server *quiet = server_start("");
    expect_serving(quiet);
    server_stop(quiet);
    check(server_log_count(quiet, "DEBUG") == 0, "no DEBUG line without --verbose", "some");

    struct server *verbose = server_start("--verbose");
    expect_serving(verbose);
    server_expect_log(verbose, "DEBUG");
}
