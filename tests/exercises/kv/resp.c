#include "resp.h"

#include <stdarg.h>

struct server *server;
int client;

void kv_start_with(const char *flags) {
    server = server_start(flags);
    client = client_connect(server);
}

void kv_start(void) {
    kv_start_with("");
}

const char *text(const char *format, ...) {
    static char result[4096];
    va_list args;
    va_start(args, format);
    vsnprintf(result, sizeof result, format, args);
    va_end(args);
    return result;
}

const char *pattern(size_t size, unsigned seed) {
    enum { PERIOD = 257 };
    static char bytes[8 * MIB + PERIOD];
    static size_t filled;
    for (; filled < size + PERIOD; filled++)
        bytes[filled] = (char)(filled % PERIOD);
    return bytes + seed % PERIOD;
}

const char *repeat(const char *before, const char *piece, int times, const char *after) {
    static char result[256 * 1024];
    char *end = stpcpy(result, before);
    for (int i = 0; i < times; i++)
        end = stpcpy(end, piece);
    stpcpy(end, after);
    return result;
}

struct shown {
    char text[160];
};

/* The first of the bytes, with line ends spelled out. */
static struct shown show(const char *bytes, size_t size) {
    struct shown shown = {0};
    char *at = shown.text;
    for (; size > 0 && at < shown.text + sizeof shown.text - 5; bytes++, size--) {
        if (*bytes == '\r' || *bytes == '\n')
            at = stpcpy(at, *bytes == '\r' ? "\\r" : "\\n");
        else
            *at++ = (char)(*bytes >= ' ' && *bytes <= '~' ? *bytes : '?');
    }
    stpcpy(at, size > 0 ? "..." : "");
    return shown;
}

static struct shown asked;

void send_bytes(int fd, const void *data, size_t size) {
    asked = show(data, size);
    client_send_bytes(fd, data, size);
}

void send_text(int fd, const char *request) {
    send_bytes(fd, request, strlen(request));
}

static void put_string(FILE *request, const void *data, size_t size) {
    fprintf(request, "$%zu\r\n", size);
    fwrite(data, 1, size, request);
    fputs("\r\n", request);
}

void send_words(int fd, const char *words, const void *last, size_t size) {
    size_t count = last ? 2 : 1;
    for (const char *at = words; *at; at++)
        count += *at == ' ';
    char *bytes;
    size_t length;
    FILE *request = open_memstream(&bytes, &length);
    cr_assert(request, "out of memory");
    fprintf(request, "*%zu\r\n", count);
    for (const char *at = words; *at; at += *at == ' ') {
        put_string(request, at, strcspn(at, " "));
        at += strcspn(at, " ");
    }
    if (last)
        put_string(request, last, size);
    fclose(request);
    send_bytes(fd, bytes, length);
    free(bytes);
    if (!last)
        asked = show(words, strlen(words));
}

static void expect_bytes(int fd, const char *bytes, size_t size) {
    for (size_t got = 0; got < size;) {
        char part[65536];
        const ssize_t n =
            client_try_await(fd, part, size - got < sizeof part ? size - got : sizeof part);
        check(n > 0 && memcmp(part, bytes + got, (size_t)n) == 0, "\"%s\" in reply to \"%s\"",
              "%zu right bytes of %zu, then %s", show(bytes, size).text, asked.text, got, size,
              n > 0 ? show(part, (size_t)n).text : client_outcome(n));
        got += (size_t)n;
    }
}

const char *receive_line(int fd) {
    static char line[1024];
    memset(line, 0, sizeof line);
    for (size_t size = 0; size < sizeof line - 1 && !strchr(line, '\n'); size++) {
        const ssize_t n = client_try_await(fd, &line[size], 1);
        check(n == 1, "a line in reply to \"%s\"", "\"%s\", then %s", asked.text,
              show(line, size).text, client_outcome(n));
    }
    check(strstr(line, "\r\n"), "a line that ends in \\r\\n, in reply to \"%s\"", "\"%s\"",
          asked.text, show(line, strlen(line)).text);
    return line;
}

void expect(int fd, const char *reply) {
    const char *newline = strchr(reply, '\n');
    const size_t first = newline ? (size_t)(newline - reply) + 1 : strlen(reply);
    const char *line = receive_line(fd);
    check(strncmp(line, reply, first) == 0, "\"%s%s\" in reply to \"%s\"", "\"%s\"",
          show(reply, strlen(reply)).text, newline ? "" : "...", asked.text,
          show(line, strlen(line)).text);
    expect_bytes(fd, reply + first, strlen(reply + first));
}

void expect_reply(int fd, const char *request, const char *reply) {
    asked = show(request, strlen(request));
    expect(fd, reply);
}

void expect_end(int fd) {
    char byte;
    const ssize_t n = client_try_await(fd, &byte, 1);
    check(n == 0, "an orderly end after \"%s\"", "%s", asked.text, client_outcome(n));
}

void expect_string(int fd, const void *data, size_t size) {
    char header[32];
    snprintf(header, sizeof header, "$%zu\r\n", size);
    expect(fd, header);
    expect_bytes(fd, data, size);
    expect_bytes(fd, BYTES("\r\n"));
}

void ask(int fd, const char *words, const char *reply) {
    send_words(fd, words, NULL, 0);
    expect(fd, reply);
}

void ask_line(int fd, const char *line, const char *reply) {
    send_text(fd, line);
    expect(fd, reply);
}

void set_pattern(int fd, const char *words, size_t size, unsigned seed) {
    send_words(fd, words, pattern(size, seed), size);
    expect_reply(fd, words, "+OK\r\n");
}

int64_t ask_number(int fd, const char *words) {
    send_words(fd, words, NULL, 0);
    const char *line = receive_line(fd);
    check(line[0] == ':', "a number in reply to \"%s\"", "\"%s\"", words,
          show(line, strlen(line)).text);
    return strtoll(line + 1, NULL, 10);
}

void expect_refusal(const char *bytes) {
    const int fd = client_connect(server);
    ask_line(fd, bytes, "-ERR Protocol error");
    expect_end(fd);
    close(fd);
}

void subscribe(int fd, const char *channel, int nth) {
    send_words(fd, "SUBSCRIBE", channel, strlen(channel));
    expect(fd, "*3\r\n$9\r\nsubscribe\r\n");
    expect_string(fd, channel, strlen(channel));
    char count[32];
    snprintf(count, sizeof count, ":%d\r\n", nth);
    expect(fd, count);
}

void expect_message(int fd, const char *channel, const void *data, size_t size) {
    expect(fd, "*3\r\n$7\r\nmessage\r\n");
    expect_string(fd, channel, strlen(channel));
    expect_string(fd, data, size);
}
