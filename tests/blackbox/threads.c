/* The loop thread of step 5, and the pool of step 6. */
#include "common.h"

static void expect_thread(const struct server *server, const char *name, bool wanted) {
    char line[32];
    snprintf(line, sizeof line, "\n%s\n", name);
    const char *names = proc_read(server->pid, "task/*/comm");
    check((strstr(names, line) != NULL) == wanted, "%s thread named %s", "these:%s",
          wanted ? "a" : "no", name, names);
}

Test(loop_thread, serves_the_clients,
     FROM(5, .last = 5, .did = "held up one client's recv, and connected another")) {
    const struct server *server = server_start("");
    expect_thread(server, "io", true);
    const int first = connect_served(server);
    const int descriptors = descriptors_at_rest(server);
    inject(server->injector, CALL_RECV, (struct fault){.hold = true});
    client_send(first, "slow\n");
    expect_struck(server, CALL_RECV);
    client_connect(server);
    check_eventually(server_descriptors(server) > descriptors, "the main thread goes on accepting",
                     "it does not");
    inject_clear(server->injector, CALL_RECV);
    client_expect(first, "slow\n");
}

static void disturb_the_start(struct injector *injector) {
    inject(injector, CALL_PTHREAD_CREATE, (struct fault){.delay_ms = 20});
    inject(injector, CALL_SEM_WAIT, (struct fault){.error = EINTR, .every = 2});
    inject(injector, CALL_COND_WAIT, (struct fault){.error = EINTR, .every = 2});
}

Test(loop_thread, starts_despite_interruptions,
     FROM(5, .modes = THREADED_MODES,
          .did = "started threads late, interrupted sem_wait and woke pthread_cond_wait early")) {
    const struct server *server = server_launch((struct launch){.prepare = disturb_the_start});
    expect_serving(server);
    expect_serving(server);
    expect_struck(server, CALL_PTHREAD_CREATE);
}

/* Asks with SIGUSR1 until the line appears: a loop may count a reply after the client has it. */
static void expect_counters(struct server *server, const char *line) {
    check_eventually(kill(server->pid, SIGUSR1) == 0 && strstr(server_log(server), line),
                     "\"%s\" in the log after SIGUSR1", "no such line", line);
}

Test(pool, names_its_threads,
     FROM(6, .modes = THREADED_MODES, .did = "looked at the threads' names, without --threads")) {
    const struct server *server = server_start("");
    expect_thread(server, "io0", true);
    expect_thread(server, "io1", true);
    expect_thread(server, "io2", false);
}

Test(pool, deals_clients_round_robin,
     FROM(6, .modes = MODE_DEFAULT | MODE_EDGE | MODE_POLL,
          .did = "gave 3 threads 7 clients, of which the nth sent n bytes")) {
    struct server *server = server_start("--threads 3");
    for (size_t size = 1; size <= 7; size++) {
        struct stream stream = stream_open(server);
        stream_echo(&stream, size);
    }
    expect_counters(server, "io0: active=3 total=3 bytes_in=12 bytes_out=12");
    expect_counters(server, "io1: active=2 total=2 bytes_in=7 bytes_out=7");
    expect_counters(server, "io2: active=2 total=2 bytes_in=9 bytes_out=9");
}

Test(pool, counts_connections_and_bytes,
     FROM(6, .did = "echoed 6 bytes on each of 3 clients, closed 2, and sent SIGUSR1")) {
    struct server *server = start_with_one_loop("");
    expect_serving(server);
    expect_serving(server);
    connect_served(server);
    expect_counters(server, test_mode()->bit == MODE_NO_THREADS
                                ? "main: active=1 total=3 bytes_in=18 bytes_out=18"
                                : "io0: active=1 total=3 bytes_in=18 bytes_out=18");
}

Test(pool, without_threads_the_main_loop_serves,
     FROM(6, .did = "served a client under --threads 0")) {
    struct server *server = server_start("--threads 0");
    expect_serving(server);
    expect_thread(server, "io0", false);
    expect_counters(server, "main: active=0 total=1 ");
}

Test(pool, reuseport_shares_one_port,
     FROM(6, .modes = MODE_REUSEPORT, .did = "connected 60 clients to the port that was printed")) {
    struct server *server = server_start("");
    for (int i = 0; i < 60; i++)
        expect_serving(server);
    expect_counters(server, "io0: active=0");
    expect_counters(server, "io1: active=0");
    /* The kernel's hash leaves a listener out of 60 once in 2^59 runs. */
    check(server_log_count(server, "total=0") == 0, "both loops have had clients", "one has not");
}

Test(pool, loops_run_side_by_side,
     ONCE(6, .did = "held up one loop's recv and talked to the other loop")) {
    const struct server *server = server_start("");
    const int slow = connect_served(server);
    const int quick = connect_served(server);
    server_expect_idle(server);
    inject(server->injector, CALL_RECV, (struct fault){.hold = true, .times = 1});
    client_send(slow, "slow\n");
    expect_struck(server, CALL_RECV);
    client_echo(quick, "quick\n");
    inject_clear(server->injector, CALL_RECV);
    client_expect(slow, "slow\n");
}

Test(pool, warns_of_a_slow_callback,
     FROM(6, .did = "let a minute of the server's clock pass inside one recv")) {
    struct server *server = server_start("");
    const int client = connect_served(server);
    server_expect_idle(server);
    const int before = count_warnings(server);
    inject(server->injector, CALL_RECV, (struct fault){.hold = true, .times = 1});
    client_send(client, "slow\n");
    expect_struck(server, CALL_RECV);
    server->injector->advanced_ns += 60 * 1000000000LL;
    inject_clear(server->injector, CALL_RECV);
    client_expect(client, "slow\n");
    check_eventually(count_warnings(server) > before, "a warning in the log", "none");
}

Test(pool, stops_with_many_threads,
     FROM(6, .modes = THREADED_MODES,
          .did = "sent SIGINT to a server with 16 threads and clients")) {
    enum { COUNT = 16 };
    struct server *server = server_start("--threads 16");
    int clients[COUNT];
    for (int i = 0; i < COUNT; i++)
        clients[i] = connect_served(server);
    kill(server->pid, SIGINT);
    for (int i = 0; i < COUNT; i++)
        close(clients[i]);
    server_expect_exit(server, 0);
}
