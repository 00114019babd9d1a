/* Each suite runs the program of its name, from docs/programs/recipes/. */
#include "support/client.h"
#include "support/test.h"

#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>

/* Expects the line, and then that many dots. */
static void expect_part(int client, const char *word, int number, size_t dots) {
    static char text[32 + 1000000];
    const int length = sprintf(text, "%s %d\n", word, number);
    memset(text + length, '.', dots);
    text[(size_t)length + dots] = '\0';
    client_expect(client, text);
}

Test(lines, numbers_them_for_a_late_reader,
     FROM(7, .did = "sent lines without reading, until the server took no more"), .timeout = 90) {
    enum { SIZE = 1000 };
    char line[SIZE + 1];
    sprintf(line, "%*s", SIZE, "\n");
    const int client = client_connect(server_start(""));
    size_t sent = 0;
    while (client_wait(client, POLLOUT, 0.1)) {
        const ssize_t n = send(client, line + sent % SIZE, SIZE - sent % SIZE, MSG_DONTWAIT);
        check(n > 0 && sent < 60000000, "the server stops reading", "%zu bytes went", sent);
        sent += (size_t)n;
    }
    shutdown(client, SHUT_WR);
    for (size_t i = 1; i <= sent / SIZE; i++) {
        char reply[32 + SIZE];
        sprintf(reply, "%zu %s", i, line);
        client_expect(client, reply);
    }
    client_expect_eof(client);
}

Test(reply, answers_100_pipelined_requests,
     FROM(7, .did = "asked for 100 MB in one write, shut down the write side, and read late"),
     .timeout = 90) {
    char requests[100 * 16];
    for (int i = 0, size = 0; i < 100; i++)
        size += sprintf(requests + size, "page %d\n", i);
    const struct server *server = server_start("");
    const int client = client_connect(server);
    client_send(client, requests);
    shutdown(client, SHUT_WR);
    server_expect_idle(server);
    for (int i = 0; i < 100; i++)
        expect_part(client, "page", i, 1000000);
    client_expect_eof(client);
}

Test(reply, refuses_a_line_without_end,
     FROM(7, .modes = MODE_DEFAULT, .did = "sent 40 MB with no newline, and only then read"),
     .timeout = 90) {
    static const char zeros[1000000];
    const int client = client_connect(server_start(""));
    for (int i = 0; i < 40; i++)
        client_send_bytes(client, zeros, sizeof zeros);
    client_expect(client, "error: a line has at most 4096 bytes\n");
    client_expect_eof(client);
}

Test(stream, keeps_its_pace,
     FROM(7, .did = "shut down the write side, read the stream, and counted the server's turns"),
     .timeout = 90) {
    const struct server *server = server_start("");
    const int client = client_connect(server);
    shutdown(client, SHUT_WR);
    for (int i = 1; i <= 2000; i++)
        expect_part(client, "chunk", i, 16384);
    client_expect_eof(client);
    const long turns = inject_calls(server->injector, CALL_WAIT);
    check(turns >= 2000 / 2, "at most two chunks in a turn", "2000 in %ld", turns);
}

Test(slow_job, replies_in_order,
     FROM(7, .did = "sent quick requests and slow ones in turn, in one write")) {
    client_echo(client_connect(server_start("")), "a2b0c");
}

Test(slow_job, replies_to_a_client_that_has_finished,
     FROM(7, .did = "sent a quick request and a slow one, and shut down the write side")) {
    const int client = client_connect(server_start(""));
    client_send(client, "a2");
    shutdown(client, SHUT_WR);
    client_expect(client, "a2");
    client_expect_eof(client);
}

Test(slow_job, is_finished_by_a_stop,
     FROM(7, .did = "sent SIGTERM during a job, with another client idle, and closed neither")) {
    struct server *server = server_start("--stop-limit 100");
    const int idle = client_connect(server), busy = client_connect(server);
    client_echo(idle, "0");
    client_send(busy, "a5");
    client_expect(busy, "a");
    server_stop(server);
    client_expect_eof(idle);
    client_expect(busy, "5");
    client_expect_eof(busy);
}
