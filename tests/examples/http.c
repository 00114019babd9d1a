/* http_server with clients that behave: its routes, keep-alive and pipelining. */
#include "http_client.h"

Test(http, answers_each_route, FROM(7, .did = "asked for every route on one connection")) {
    const int fd = client_connect(http_start(NULL));
    client_send(fd, HTTP_GET_REQUEST("/?a=b") HTTP_GET_REQUEST("/missing"));
    http_expect(fd, 200, GREETING);
    http_expect(fd, 404, NULL);
    client_send(fd,
                "PUT /stats" HTTP_REST "Content-Type: text/html\r\nContent-Length: 3\r\n\r\n<b>");
    const struct reply echo = http_expect(fd, 200, "<b>");
    http_expect_header(&echo, "Content-Type: application/octet-stream");
    client_send(fd, "POST /a" HTTP_REST "Transfer-Encoding: chunked\r\n\r\n1\r\na\r\n0\r\n\r\n");
    http_expect(fd, 200, "a");
    http_ask(fd, HTTP_GET_REQUEST("/sleep/0"), 200, "Slept.\n");
    static const size_t sizes[] = {0, 1, 65535, 65536, 65537, 300000};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        dprintf(fd, HTTP_GET_REQUEST("/bytes/%zu"), sizes[i]);
        http_expect_bytes(fd, sizes[i]);
    }
}

Test(http, refuses_bad_numbers_and_goes_on,
     ONCE(7, .did = "gave /bytes and /sleep numbers that they do not take")) {
    static const char *const paths[] = {"/bytes/",   "/bytes/-1",    "/bytes/18446744073709551617",
                                        "/bytes/1x", "/sleep/10001", "/sleep/0.5"};
    const int fd = client_connect(http_start(NULL));
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        dprintf(fd, HTTP_GET_REQUEST("%s"), paths[i]);
        http_expect(fd, 400, NULL);
    }
    http_greet(fd);
}

Test(http, gives_head_a_length_without_a_body,
     ONCE(7, .did = "sent HEAD for a text, a stream, a job and an error")) {
    const int fd = client_connect(http_start(NULL));
    client_send(fd, "HEAD /" HTTP_REST "\r\nHEAD /bytes/9223372036854775807" HTTP_REST "\r\n"
                    "HEAD /sleep/1" HTTP_REST "\r\nHEAD /" HTTP_REST "bad\r\n");
    struct reply reply = http_expect_head(fd, 200);
    http_expect_header(&reply, "Content-Length: 19");
    reply = http_expect_head(fd, 200);
    http_expect_header(&reply, "Content-Length: 9223372036854775807");
    http_expect_head(fd, 200);
    http_expect_head(fd, 400);
    client_expect_eof(fd);
}

Test(http, keeps_alive_or_closes_as_asked,
     ONCE(7, .did = "spoke as ab -k does, as ab does, and asked to close")) {
    const struct server *server = http_start(NULL);
    int fd = client_connect(server);
    client_send(fd, "GET / HTTP/1.0\r\nConnection: Keep-Alive\r\n\r\n");
    const struct reply reply = http_expect(fd, 200, GREETING);
    http_expect_header(&reply, "Connection: keep-alive");
    client_send(fd, "GET /bytes/200000 HTTP/1.0\n\n");
    http_expect_last(fd, 200);

    fd = client_connect(server);
    client_send(fd, "GET /sleep/1" HTTP_REST "CONNECTION: Close\r\n\r\n" HTTP_GET_REQUEST("/"));
    http_expect_last(fd, 200);
}

Test(http, says_continue_before_the_body,
     ONCE(7, .did = "held a body back, as curl does, until it was asked for")) {
    const int fd = client_connect(http_start(NULL));
    client_send(fd, "POST /" HTTP_REST "Expect: 100-continue\r\nContent-Length: 2\r\n\r\n");
    client_expect(fd, "HTTP/1.1 100 Continue\r\n\r\n");
    http_ask(fd, "hi", 200, "hi");
}

/* Its Date must lie between two looks at the clock. */
static time_t ask_date(int fd) {
    const time_t before = time(NULL);
    const struct reply reply = http_ask(fd, HTTP_GET_REQUEST("/"), 200, GREETING);
    const char *line = strstr(reply.head, "\r\nDate: ");
    struct tm parts = {0};
    check(line && strptime(line, "\r\nDate: %a, %d %b %Y %H:%M:%S GMT", &parts), "a Date", "%s",
          reply.head);
    const time_t date = timegm(&parts);
    check(before <= date && date <= time(NULL), "the present time in GMT", "%s", reply.head);
    return date;
}

Test(http, tells_the_date, ONCE(7, .did = "read the Date in two different seconds, far from GMT")) {
    setenv("TZ", "FAR-9", 1);
    const int fd = client_connect(http_start(NULL));
    const time_t first = ask_date(fd);
    check_eventually(time(NULL) > first, "the next second", "the same");
    ask_date(fd);
}

Test(http, answers_a_thousand_requests_in_one_write,
     FROM(7, .did = "sent 1,000 numbered requests at once")) {
    static char requests[1000 * 64];
    size_t length = 0;
    for (int i = 0; i < 1000; i++)
        length += (size_t)sprintf(requests + length,
                                  "PUT /" HTTP_REST "Content-Length: 3\r\n\r\n%03d", i);
    const int fd = client_connect(http_start(NULL));
    client_send(fd, requests);
    for (int i = 0; i < 1000; i++) {
        char body[16];
        snprintf(body, sizeof body, "%03d", i);
        http_expect(fd, 200, body);
    }
}

Test(http, takes_a_request_a_byte_at_a_time,
     FROM(7, .modes = MODE_DEFAULT | MODE_EDGE, .did = "made every read return a single byte")) {
    const struct server *server = http_start(NULL);
    inject(server->injector, CALL_RECV, (struct fault){.limit = 1});
    const int fd = client_connect(server);
    client_send(fd, "POST /" HTTP_REST "Transfer-Encoding: chunked\r\n\r\n2\r\nhi\r\n0\r\n\r\n");
    http_expect(fd, 200, "hi");
    check(inject_struck(server->injector, CALL_RECV) > 60, "a read for each byte", "fewer");
}

Test(http, writes_once_for_a_read,
     FROM(7, .modes = MODE_NO_THREADS, .did = "sent 16 requests together")) {
    const struct server *server = http_start(NULL);
    const int fd = client_connect(server);
    char *requests = repeat(HTTP_GET_REQUEST("/"), 16);
    client_send(fd, requests);
    for (int i = 0; i < 16; i++)
        http_expect(fd, 200, GREETING);
    const long sends = inject_calls(server->injector, CALL_SEND);
    check(sends == 1, "1 send", "%ld", sends);
    free(requests);
}

Test(http, keeps_replies_in_order_up_to_a_half_close,
     FROM(7, .did = "pipelined slow, long and quick requests, and shut the write side at once")) {
    const int fd = client_connect(http_start("--high-water-mark 100"));
    client_send(fd, HTTP_GET_REQUEST("/") HTTP_GET_REQUEST("/sleep/20") HTTP_GET_REQUEST("/x"));
    client_send(fd, HTTP_GET_REQUEST("/bytes/1000000") HTTP_GET_REQUEST("/bytes/70000"));
    client_send(fd, HTTP_GET_REQUEST("/") HTTP_GET_REQUEST("/sleep/1"));
    shutdown(fd, SHUT_WR);
    http_expect(fd, 200, GREETING);
    http_expect(fd, 200, "Slept.\n");
    http_expect(fd, 404, NULL);
    http_expect_bytes(fd, 1000000);
    http_expect_bytes(fd, 70000);
    http_expect(fd, 200, GREETING);
    http_expect(fd, 200, "Slept.\n");
    client_expect_eof(fd);
}

static void expect_stats(int fd, const char *const *parts) {
    client_send(fd, HTTP_GET_REQUEST("/stats"));
    const struct reply reply = http_expect_head(fd, 200);
    http_expect_header(&reply, "Content-Type: application/json");
    char *json = http_read_body(fd, &reply);
    for (; *parts; parts++)
        check(strstr(json, *parts), "%s", "%s", *parts, json);
    free(json);
}

#define FIGURES(connections, requests, rate)                                                       \
    "\"active_connections\": " #connections ", \"total_connections\": " #connections               \
    ", \"total_requests\": " #requests ", \"requests_per_second\": " #rate ","

Test(http, counts_requests_on_each_loop,
     ONCE(7, .did = "sent known requests to two loops and moved the clock")) {
    const struct server *server = http_start(NULL);
    const int64_t second = 1000000000;
    server->injector->frozen_ns = (int64_t)test_now() * second;
    const int first = client_connect(server), other = client_connect(server);
    http_greet(first);
    client_send(other, HTTP_GET_REQUEST("/") HTTP_GET_REQUEST("/") HTTP_GET_REQUEST("/"));
    for (int i = 0; i < 3; i++)
        http_expect(other, 200, GREETING);

    server->injector->advanced_ns += second;
    expect_stats(first, (const char *[]){"\"io0\", " FIGURES(1, 2, 1), "\"io1\", " FIGURES(1, 3, 3),
                                         "],\n " FIGURES(2, 5, 4), NULL});
    server->injector->advanced_ns += 2 * second;
    expect_stats(first, (const char *[]){"],\n " FIGURES(2, 6, 0), NULL});
    server->injector->frozen_ns = 0;
}
