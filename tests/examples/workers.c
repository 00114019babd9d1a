/* The worker pool, through http_server's /sleep. */
#include "http_client.h"

enum { WORKERS = 4, QUEUE = 64 };

Test(workers, answer_late_but_not_early, ONCE(7, .did = "asked for a sleep of 300 ms")) {
    const struct server *server = http_start(NULL);
    const double start = test_now();
    const int fd = http_start_sleep(server, 300);
    http_expect(fd, 200, "Slept.\n");
    check(test_now() - start >= 0.3, "at least 0.3 s", "%.3f s", test_now() - start);
}

Test(workers, refuse_when_full_and_do_not_delay_a_stop,
     FROM(7, .modes = MODE_DEFAULT | MODE_NO_THREADS,
          .did =
              "filled the workers and their queue with sleeps of 10 s, then stopped the server")) {
    struct server *server = http_start(NULL);
    int last = -1;
    for (int i = 0; i < WORKERS + QUEUE; i++) {
        last = http_start_sleep(server, 10000);
        if (i == WORKERS - 1)
            server_expect_idle(server); /* so that these have left the queue */
    }
    const int fd = client_connect(server);
    http_ask(fd, HTTP_GET_REQUEST("/sleep/0"), 503, NULL);
    http_greet(fd);
    check(!client_wait(last, POLLIN, 0), "room for 64 jobs", "the last was refused");
    const double start = test_now();
    server_stop(server);
    check(test_now() - start < 3, "a stop within 3 s", "%.1f s", test_now() - start);
}

Test(workers, outlive_clients_that_leave,
     FROM(7, .modes = MODE_DEFAULT | MODE_NO_THREADS,
          .did = "lost 40 clients while their jobs waited or ran, and then served another")) {
    const struct server *server = http_start(NULL);
    for (int i = 0; i < 20; i++)
        client_reset(http_start_sleep(server, 5));
    /* These close at once, since the greeting cannot be sent. */
    inject(server->injector, CALL_SEND, (struct fault){.error = EPIPE});
    for (int i = 0; i < 20; i++) {
        const int unreachable = client_connect(server);
        client_send(unreachable, HTTP_GET_REQUEST("/") HTTP_GET_REQUEST("/sleep/5"));
        client_expect_closed(unreachable);
    }
    inject_clear(server->injector, CALL_SEND);
    const int patient = client_connect(server);
    http_ask(patient, HTTP_GET_REQUEST("/sleep/5"), 200, "Slept.\n");
    http_greet(patient);
}

static void fail_the_third_thread(struct injector *injector) {
    inject(injector, CALL_PTHREAD_CREATE, (struct fault){.error = EAGAIN, .skip = 2, .times = 1});
}

Test(workers, report_a_failure_to_start, ONCE(7, .did = "made the third worker fail to start")) {
    struct server *server =
        server_spawn((struct launch){.program = "http_server", .prepare = fail_the_third_thread});
    server_expect_exit(server, 1);
    server_expect_log(server, "cannot start: Resource temporarily unavailable");
}
