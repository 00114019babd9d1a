#include "blackbox/common.h"

enum { MAX_BODY = 1024 * 1024 };

/* A string literal that may hold zeros, as two arguments. */
#define BYTES(literal) literal, sizeof(literal) - 1

static void expect_bytes(int client, const char *wanted, size_t size) {
    for (size_t got = 0; got < size;) {
        char data[4096];
        const size_t n =
            client_receive(client, data, size - got < sizeof data ? size - got : sizeof data);
        check(n > 0, "%zu bytes of replies", "%zu, then the end of input", size, got);
        check(memcmp(data, wanted + got, n) == 0, "each header, then its body reversed",
              "other bytes, somewhere from byte %zu to %zu", got, got + n - 1);
        got += n;
    }
}

Test(length_prefix, answers_each_message_of_a_read,
     FROM(7, .did = "sent three messages, one of them empty, and half of a fourth in one write")) {
    const int client = client_connect(server_start(""));
    client_send_bytes(client, BYTES("\0\0\0\3abc\0\0\0\0\0\0\0\3x\0z\0\0\0\4ha"));
    shutdown(client, SHUT_WR);
    expect_bytes(client, BYTES("\0\0\0\3cba\0\0\0\0\0\0\0\3z\0x"));
    client_expect_eof(client);
}

Test(length_prefix, waits_for_a_whole_message, ONCE(7, .did = "sent a message a byte at a time")) {
    const char message[] = "\0\0\0\3abc";
    const struct server *server = server_start("");
    const int client = client_connect(server);
    for (size_t i = 0; i < sizeof message - 1; i++) {
        server_expect_idle(server);
        check(!client_wait(client, POLLIN, 0), "no reply to part of a message",
              "more bytes, or a close, after %zu", i);
        client_send_bytes(client, &message[i], 1);
    }
    expect_bytes(client, BYTES("\0\0\0\3cba"));
}

Test(length_prefix, takes_the_longest_message, ONCE(7, .did = "sent a body of exactly 1 MiB")) {
    static char message[4 + MAX_BODY] = "\0\x10\0\0";
    static char reply[4 + MAX_BODY] = "\0\x10\0\0";
    for (size_t i = 0; i < MAX_BODY; i++)
        message[4 + i] = reply[4 + MAX_BODY - 1 - i] = (char)(i % 251);
    const int client = client_connect(server_start(""));
    client_send_bytes(client, message, sizeof message);
    expect_bytes(client, reply, sizeof reply);
}

Test(length_prefix, refuses_a_longer_one,
     ONCE(7, .did = "sent a good message, a header for more than 1 MiB, and then more bytes")) {
    const char *const headers[] = {"\0\x10\0\1", "\xff\xff\xff\xff"};
    struct server *server = server_start("");
    for (int i = 0; i < 2; i++) {
        char request[] = "\0\0\0\2hi....";
        memcpy(request + 6, headers[i], 4);
        const int client = client_connect(server);
        client_send_bytes(client, request, sizeof request - 1);
        expect_bytes(client, BYTES("\0\0\0\2ih"));
        client_expect_eof(client);
        client_send(client, "the body");
        server_expect_idle(server);
        client_send(client, "and more of it");
        check(server_log_count(server, "message too long") == i + 1,
              "\"message too long\" in the log, once for each client", "%d times for %d",
              server_log_count(server, "message too long"), i + 1);
    }
}
