/* http_server with clients that send too much, or read too little. */
#include "http_client.h"

static void expect_heap_below(const struct server *server, long limit) {
    server_expect_idle(server);
    const long heap = server->injector->heap_bytes;
    check(heap < limit, "less than %ld bytes of heap", "%ld", limit, heap);
}

Test(http_limits, closes_after_a_malformed_request,
     ONCE(7, .did = "hid a request in a body of ambiguous length")) {
    const int fd = client_connect(http_start(NULL));
    client_send(fd, HTTP_GET_REQUEST(
                        "/") "POST /" HTTP_REST "Content-Length: 40\r\n"
                             "Transfer-Encoding: chunked\r\n\r\n0\r\n\r\n" HTTP_GET_REQUEST("/"));
    http_expect(fd, 200, GREETING);
    http_expect_last(fd, 400);
}

Test(http_limits, tells_a_client_that_ends_within_a_request,
     ONCE(7, .did = "sent half a body and shut the write side")) {
    const int fd = client_connect(http_start(NULL));
    client_send(fd, "POST /" HTTP_REST "Content-Length: 4\r\n\r\nab");
    shutdown(fd, SHUT_WR);
    http_expect_last(fd, 400);
}

Test(http_limits, lets_a_client_that_still_sends_read_its_refusal,
     FROM(7, .modes = MODE_DEFAULT | MODE_EDGE,
          .did = "went past each limit, and sent 8 MiB more before reading")) {
    static const struct {
        const char *start;
        int status;
    } cases[] = {
        {"GET /", 414},
        {"GET /" HTTP_REST "Cookie: ", 431},
        {"PUT /" HTTP_REST "Content-Length: 8388609\r\n\r\n", 413},
    };
    const struct server *server = http_start(NULL);
    char *flood = repeat("x", 8 * MIB);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const int fd = client_connect(server);
        client_send(fd, cases[i].start);
        client_send(fd, flood);
        http_expect_last(fd, cases[i].status);
    }
    expect_heap_below(server, MIB);
    free(flood);
}

Test(http_limits, echoes_the_largest_body_and_gives_the_memory_back,
     ONCE(7, .did = "announced 8 MiB, and only later sent it")) {
    const struct server *server = http_start(NULL);
    const int fd = client_connect(server);
    char *body = repeat("12345678", MIB);
    client_send(fd, "PUT /" HTTP_REST "Content-Length: 8388608\r\n\r\n");
    expect_heap_below(server, MIB);
    http_ask(fd, body, 200, body);
    expect_heap_below(server, MIB);
    free(body);
}

Test(http_limits, stops_reading_from_a_client_that_pipelines_without_reading,
     FROM(7, .modes = MODE_DEFAULT | MODE_EDGE | MODE_POLL,
          .did = "asked for 500 replies of 60 kB in one write, and read them only later")) {
    const struct server *server = http_start(NULL);
    const int fd = client_connect(server);
    char *requests = repeat(HTTP_GET_REQUEST("/bytes/60000"), 500);
    client_send(fd, requests);
    check(client_wait(fd, POLLIN, test_patience()), "a reply", "silence");
    expect_heap_below(server, 4 * MIB);
    for (int i = 0; i < 500; i++)
        http_expect_bytes(fd, 60000);
    free(requests);
}

Test(http_limits, streams_in_constant_memory,
     FROM(7, .modes = MODE_DEFAULT | MODE_EDGE,
          .did = "asked for a terabyte, read none, and left")) {
    const struct server *server = http_start(NULL);
    const int fd = client_connect(server);
    client_send(fd, HTTP_GET_REQUEST("/bytes/1000000000000"));
    http_expect_head(fd, 200);
    expect_heap_below(server, MIB);
    const int descriptors = server_descriptors(server);
    client_reset(fd);
    server_expect_descriptors(server, descriptors - 1);
}

Test(http_limits, serves_others_between_the_pieces_of_a_stream,
     FROM(7, .modes = MODE_NO_THREADS, .did = "streamed to a socket that is never full")) {
    const struct server *server = http_start(NULL);
    inject(server->injector, CALL_SEND, (struct fault){.delay_ms = 2});
    const int fast = client_connect(server), other = client_connect(server);
    client_send(fast, HTTP_GET_REQUEST("/bytes/1000000000000"));
    http_expect_head(fast, 200);
    const long sends = inject_calls(server->injector, CALL_SEND);
    const long waits = inject_calls(server->injector, CALL_WAIT);
    static char data[64 * KIB];
    for (size_t got = 0; got < 2 * MIB;)
        got += client_receive(fast, data, sizeof data);
    /* In this order, so that a turn between the two looks cannot count against the server. */
    const long pieces = inject_calls(server->injector, CALL_SEND) - sends;
    const long turns = inject_calls(server->injector, CALL_WAIT) - waits;
    check(turns >= pieces / 2, "a turn of the loop for each of %ld pieces", "%ld", pieces, turns);
    http_greet(other);
    client_reset(fast);
}

Test(http_limits, survives_each_failed_allocation,
     FROM(7, .modes = MODE_NO_THREADS,
          .did = "made each allocation for some requests fail in turn")) {
    const struct server *server = http_start(NULL);
    const int bystander = client_connect(server);
    http_greet(bystander);
    const char *requests = "PUT /" HTTP_REST "Content-Length: 1\r\n\r\na" HTTP_GET_REQUEST(
        "/sleep/0") "GET /bytes/200000 HTTP/1.0\r\n\r\n";
    for (int skip = 0;; skip++) {
        server_expect_idle(server); /* or the fault could strike the bystander */
        inject(server->injector, CALL_ALLOC,
               (struct fault){.error = ENOMEM, .skip = skip, .times = 1});
        const int fd = client_connect(server);
        client_try_send(fd, requests, strlen(requests), 0); /* it may have been reset already */
        client_expect_closed(fd);
        close(fd);
        const bool struck = inject_struck(server->injector, CALL_ALLOC) > 0;
        inject_clear(server->injector, CALL_ALLOC);
        http_greet(bystander);
        if (!struck) {
            check(skip > 3, "several allocations to fail", "%d", skip);
            break;
        }
    }
}
