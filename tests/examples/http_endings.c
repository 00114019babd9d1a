/* http_server when it stops, and with clients that are slow to ask or to read. */
#include "http_client.h"

static const long long second = 1000000000;

/* Moves the server's clock on, and has its one loop look at the timers. */
static void let_pass(const struct server *server, long long duration) {
    server_expect_idle(server);
    server->injector->advanced_ns += duration;
    const int visitor = client_connect(server);
    http_greet(visitor);
    http_greet(visitor);
    close(visitor);
}

/* A client between requests is let go at once, so its end shows that the stop has begun. */
static void begin_stop(const struct server *server, int between_requests) {
    kill(server->pid, SIGTERM);
    client_expect_eof(between_requests);
}

Test(http_limits, finishes_the_requests_under_way_at_a_stop,
     FROM(7,
          .did =
              "sent SIGTERM during a stream of 16 MB and half a request, beside an idle client")) {
    struct server *server = http_start("--stop-limit 1000");
    const int streaming = client_connect(server), asking = client_connect(server);
    const int between = client_connect(server);
    http_greet(between);
    client_send(asking, HTTP_GET_REQUEST("/") "PUT /" HTTP_REST "Content-Length: 4\r\n\r\nab");
    http_expect(asking, 200, GREETING);
    client_send(streaming, HTTP_GET_REQUEST("/bytes/16000000") HTTP_GET_REQUEST("/"));
    check(client_wait(streaming, POLLIN, test_patience()), "a reply", "silence");
    begin_stop(server, between);

    http_ask(asking, "cd", 200, "abcd");
    client_expect_eof(asking);
    http_expect_bytes(streaming, 16000000);
    client_expect_closed(streaming);
    server_expect_exit(server, 0);
}

Test(http_limits, announces_the_close_at_a_stop,
     FROM(7, .modes = MODE_NO_THREADS, .did = "finished a request after the stop had begun")) {
    struct server *server = http_start("--stop-limit 1000");
    const int asking = client_connect(server), between = client_connect(server);
    http_greet(between);
    http_ask(asking, HTTP_GET_REQUEST("/") "GET / HT", 200, GREETING);
    const int descriptors = server_descriptors(server);
    begin_stop(server, between);
    server_expect_descriptors(server, descriptors - 2); /* the listener too; all have been told */
    client_send(asking, "TP/1.1\r\nHost: a\r\n\r\n");
    http_expect_last(asking, 200);
    server_expect_exit(server, 0);
}

Test(workers, finish_a_job_at_a_stop,
     FROM(7, .did = "sent SIGTERM while a worker slept for 400 ms")) {
    struct server *server = http_start("--stop-limit 1000");
    const int fd = http_start_sleep(server, 400);
    kill(server->pid, SIGTERM);
    http_expect(fd, 200, "Slept.\n");
    client_expect_eof(fd);
    server_expect_exit(server, 0);
}

Test(workers, skip_the_jobs_of_clients_that_reset,
     FROM(7,
          .did = "reset 24 clients whose jobs of 10 s waited in the queue, and asked for 1 ms")) {
    const struct server *server = http_start(NULL);
    int fds[4 + 24];
    for (int i = 0; i < 4 + 24; i++)
        fds[i] = http_start_sleep(server, i < 4 ? 1500 : 10000);
    const int descriptors = server_descriptors(server);
    for (int i = 4; i < 4 + 24; i++)
        client_reset(fds[i]);
    server_expect_descriptors(server, descriptors - 24);
    const int patient = client_connect(server);
    http_ask(patient, HTTP_GET_REQUEST("/sleep/1"), 200, "Slept.\n");
}

Test(
    http_limits, lingers_for_a_client_that_still_reads,
    FROM(
        7, .modes = MODE_NO_THREADS,
        .did =
            "read a last reply of 2 MB over 16 s of the server's clock, sending CR LF meanwhile")) {
    const struct server *server = http_start(NULL);
    const int fd = client_connect(server);
    client_send(fd, "GET /bytes/2000000" HTTP_REST "Connection: close\r\n\r\n");
    http_expect_head(fd, 200);
    static char data[500000];
    for (int quarter = 0; quarter < 4; quarter++) {
        let_pass(server, 4 * second);
        client_send(fd, "\r\n");
        receive_all(fd, data, sizeof data);
    }
    client_expect_eof(fd);
}

Test(http_limits, times_out_by_default,
     FROM(7, .modes = MODE_NO_THREADS,
          .did = "let 31 s pass after a whole request, and after half")) {
    const struct server *server = http_start(NULL);
    const int between = client_connect(server), within = client_connect(server);
    http_greet(between);
    http_ask(within, HTTP_GET_REQUEST("/") "GET / HT", 200, GREETING);
    let_pass(server, 31 * second);
    client_expect_eof(between);
    http_expect_last(within, 408);
}

Test(http_limits, times_out_a_client_that_does_not_read,
     FROM(7, .modes = MODE_NO_THREADS, .did = "asked for a stream and never read it")) {
    struct server *server = http_start("--idle-timeout 0.1");
    const int fd = client_connect(server);
    client_send(fd, HTTP_GET_REQUEST("/bytes/1000000000000"));
    check(client_wait(fd, 0, test_patience()), "a reset", "the connection stays open");
}

Test(workers, are_not_cut_off_by_the_idle_timeout,
     FROM(7, .modes = MODE_NO_THREADS, .did = "let the idle timeout pass during a sleep")) {
    const struct server *server = http_start(NULL);
    const int sleeper = http_start_sleep(server, 10000), idler = client_connect(server);
    http_greet(idler);
    let_pass(server, 31 * second);
    client_expect_eof(idler);
    check(!client_wait(sleeper, POLLIN, 0), "the sleeper is left alone", "a reply or a close");
}

Test(http_limits, gives_a_head_one_idle_timeout_in_all,
     FROM(7, .modes = MODE_NO_THREADS,
          .did = "trickled a head, and empty lines, beside a client that always has half a head "
                 "sent but finishes each in time")) {
    const struct server *server = http_start("--idle-timeout 1000");
    const int trickling = client_connect(server), blank = client_connect(server);
    const int steady = client_connect(server);
    client_send(steady, "GET /");
    for (int i = 0; i < 3; i++) {
        client_send(trickling, "G");
        client_send(blank, "\r\n");
        http_ask(steady, HTTP_REST "\r\nGET /", 200, GREETING);
        check(!client_wait(trickling, POLLIN, 0), "patience for 1,000 s", "a reply");
        let_pass(server, 400 * second);
    }
    http_expect_last(trickling, 408);
    client_expect_eof(blank);
    http_ask(steady, HTTP_REST "\r\n", 200, GREETING);
}

Test(http_limits, drops_a_client_that_talks_on_and_takes_no_reply,
     FROM(7, .modes = MODE_NO_THREADS,
          .did = "took none of a last reply of 8 MB, and sent a byte every 400 s, under an idle "
                 "timeout of 1,000")) {
    const struct server *server = http_start("--idle-timeout 1000");
    const int fd = client_connect(server);
    static const char body[8000000];
    client_send(fd, "PUT /" HTTP_REST "Connection: close\r\nContent-Length: 8000000\r\n\r\n");
    client_send_bytes(fd, body, sizeof body);
    for (int i = 0; !client_wait(fd, 0, 0); i++) {
        check(i < 12, "a reset", "it is still open after 4,800 s");
        client_try_send(fd, "x", 1, 0);
        let_pass(server, 400 * second);
    }
}

Test(http_limits, does_not_blame_a_head_for_its_own_delay,
     FROM(7, .modes = MODE_DEFAULT | MODE_EDGE | MODE_POLL,
          .did = "finished a head while the server was stopped for three idle timeouts")) {
    const struct server *server = http_start("--idle-timeout 1000");
    const int fd = client_connect(server);
    http_ask(fd, HTTP_GET_REQUEST("/") "GET /", 200, GREETING);
    server_expect_idle(server);
    freeze(server);
    client_send(fd, HTTP_REST "\r\n");
    server->injector->advanced_ns += 3000 * second;
    thaw(server);
    http_expect(fd, 200, GREETING);
}
