#include "http_client.h"

struct server *http_start(const char *flags) {
    return server_launch((struct launch){.program = "http_server", .flags = flags});
}

void receive_all(int fd, char *data, size_t size) {
    for (size_t got = 0, count; got < size; got += count) {
        count = client_receive(fd, data + got, size - got);
        check(count > 0, "%zu more bytes", "the end of input", size - got);
    }
}

/* Peeks first, so as to take nothing that follows the head. */
static void receive_head(int fd, char *head, size_t capacity) {
    for (size_t got = 0;;) {
        check(client_wait(fd, POLLIN, test_patience()), "a reply", "silence");
        const ssize_t count = recvfrom(fd, head + got, capacity - 1 - got, MSG_PEEK, NULL, NULL);
        check(count > 0, "a whole head", "\"%.*s\", and no more", (int)got, head);
        const char *end = memmem(head, got + (size_t)count, "\r\n\r\n", 4);
        const size_t size = end ? (size_t)(end - head) + 4 : got + (size_t)count;
        receive_all(fd, head + got, size - got);
        got = size;
        head[got] = '\0';
        if (end)
            return;
    }
}

struct reply http_expect_head(int fd, int status) {
    struct reply reply;
    receive_head(fd, reply.head, sizeof reply.head);
    char start[32];
    snprintf(start, sizeof start, "HTTP/1.1 %d ", status);
    const char *length = strstr(reply.head, "\r\nContent-Length: ");
    check(strncmp(reply.head, start, strlen(start)) == 0 && length, "status %d, with a length",
          "%s", status, reply.head);
    reply.length = strtoull(length + strlen("\r\nContent-Length: "), NULL, 10);
    return reply;
}

void http_expect_header(const struct reply *reply, const char *line) {
    char whole[128];
    snprintf(whole, sizeof whole, "\r\n%s\r\n", line);
    check(strstr(reply->head, whole), "the header \"%s\"", "%s", line, reply->head);
}

char *http_read_body(int fd, const struct reply *reply) {
    char *body = calloc(reply->length + 1, 1);
    cr_assert(body);
    receive_all(fd, body, reply->length);
    return body;
}

struct reply http_expect(int fd, int status, const char *body) {
    const struct reply reply = http_expect_head(fd, status);
    char *came = http_read_body(fd, &reply);
    check(!body || strcmp(came, body) == 0, "the body \"%.200s\"", "\"%.200s\"", body, came);
    free(came);
    return reply;
}

struct reply http_ask(int fd, const char *request, int status, const char *body) {
    client_send(fd, request);
    return http_expect(fd, status, body);
}

void http_expect_last(int fd, int status) {
    const struct reply reply = http_expect(fd, status, NULL);
    http_expect_header(&reply, "Connection: close");
    client_expect_eof(fd);
}

void http_expect_bytes(int fd, size_t size) {
    const struct reply reply = http_expect_head(fd, 200);
    check(reply.length == size, "a length of %zu", "%llu", size, reply.length);
    char data[64 * KIB];
    char *lines = repeat("0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.\n", KIB);
    for (size_t got = 0; got < size; got += sizeof data) {
        const size_t count = size - got < sizeof data ? size - got : sizeof data;
        receive_all(fd, data, count);
        check(memcmp(data, lines, count) == 0, "the same line again and again",
              "something else, after byte %zu", got);
    }
    free(lines);
}

void http_greet(int fd) {
    http_ask(fd, HTTP_GET_REQUEST("/"), 200, GREETING);
}

/* The greeting comes in the same read, so its reply shows that the job has been submitted. */
int http_start_sleep(const struct server *server, int milliseconds) {
    const int fd = client_connect(server);
    dprintf(fd, HTTP_GET_REQUEST("/") HTTP_GET_REQUEST("/sleep/%d"), milliseconds);
    http_expect(fd, 200, GREETING);
    return fd;
}

char *repeat(const char *text, size_t times) {
    const size_t total = strlen(text) * times;
    char *result = malloc(total + 1);
    cr_assert(result && times > 0);
    for (size_t done = (size_t)(stpcpy(result, text) - result); done < total; done *= 2)
        memcpy(result + done, result, done < total - done ? done : total - done);
    result[total] = '\0';
    return result;
}
