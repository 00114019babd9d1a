#include "stream.h"
#include "client.h"
#include "test.h"

#include <errno.h>
#include <poll.h>
#include <stdint.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

/* The bytes repeat with a prime period, so losing or doubling a whole buffer of them shows. */
enum { PERIOD = 131071, CHUNK = 65536 };

/* Far more than the kernel's buffers at both ends can hold. */
enum { FLOOD_LIMIT = 256 << 20 };

static unsigned char pattern[PERIOD + CHUNK];

static void fill_pattern(void) {
    uint32_t state = 1;
    for (size_t i = 0; i < PERIOD; i++) {
        state = state * 1664525 + 1013904223;
        pattern[i] = (unsigned char)(state >> 24);
    }
    memcpy(pattern + PERIOD, pattern, CHUNK);
}

static const unsigned char *bytes_at(const struct stream *stream, size_t offset) {
    return pattern + (stream->seed + offset) % PERIOD;
}

struct stream stream_open(const struct server *server) {
    static size_t opened;
    if (opened++ == 0)
        fill_pattern();
    return (struct stream){.fd = client_connect_aside(server), .seed = opened * 7919};
}

size_t stream_push(struct stream *stream, size_t total) {
    const size_t left = total - stream->sent;
    if (left == 0)
        return 0;
    const ssize_t n = client_try_send(stream->fd, bytes_at(stream, stream->sent),
                                      left < CHUNK ? left : CHUNK, MSG_DONTWAIT);
    if (n < 0 && errno == EAGAIN)
        return 0;
    check(n > 0, "the connection stays open", "%s, after sending %zu bytes", strerror(errno),
          stream->sent);
    stream->sent += (size_t)n;
    return (size_t)n;
}

size_t stream_pull(struct stream *stream) {
    unsigned char data[CHUNK];
    const ssize_t n = client_try_receive(stream->fd, data, sizeof data, MSG_DONTWAIT);
    if (n < 0 && errno == EAGAIN)
        return 0;
    check(n > 0 || (n == 0 && stream->received == stream->sent), "all %zu bytes come back",
          "%zu, then %s", stream->sent, stream->received,
          n == 0 ? "the end of input" : strerror(errno));
    const size_t size = (size_t)n;
    check(stream->received + size <= stream->sent, "the %zu bytes that were sent", "at least %zu",
          stream->sent, stream->received + size);
    check(memcmp(data, bytes_at(stream, stream->received), size) == 0,
          "the same bytes in the same order", "others, somewhere from byte %zu to %zu",
          stream->received, stream->received + size - 1);
    stream->received += size;
    stream->ended = size == 0;
    return size;
}

static void await(const struct stream *stream, short events) {
    check(client_wait(stream->fd, events, test_patience()), "the transfer goes on",
          "a stall, with %zu bytes sent and %zu back", stream->sent, stream->received);
}

void stream_send(struct stream *stream, size_t total) {
    while (stream->sent < total)
        if (stream_push(stream, total) == 0)
            await(stream, POLLOUT);
}

void stream_echo(struct stream *stream, size_t total) {
    while (stream->received < total) {
        check(!stream->ended, "the connection stays open", "the end of input");
        if (stream_push(stream, total) + stream_pull(stream) == 0)
            await(stream, stream->sent < total ? POLLIN | POLLOUT : POLLIN);
    }
}

void stream_flood(struct stream *stream, const struct server *server) {
    do {
        while (stream_push(stream, FLOOD_LIMIT) > 0)
            continue;
        check(stream->sent < FLOOD_LIMIT, "the server stops reading from a client that never reads",
              "it took %d MiB", FLOOD_LIMIT >> 20);
        server_expect_idle(server);
    } while (client_wait(stream->fd, POLLOUT, 0));
}

void stream_finish(struct stream *stream) {
    shutdown(stream->fd, SHUT_WR);
    stream_echo(stream, stream->sent);
    client_expect_eof(stream->fd);
    close(stream->fd);
}
