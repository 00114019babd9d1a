#include "client.h"
#include "test.h"

#include <ctype.h>
#include <errno.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

static struct timespec to_timespec(double seconds) {
    const time_t whole = (time_t)seconds;
    return (struct timespec){whole, (long)((seconds - (double)whole) * 1e9)};
}

bool client_wait(int fd, short events, double seconds) {
    struct pollfd wanted = {.fd = fd, .events = events};
    const struct timespec timeout = to_timespec(seconds);
    int ready;
    inject_exempt = true;
    do
        ready = ppoll(&wanted, 1, &timeout, NULL);
    while (ready < 0 && errno == EINTR);
    inject_exempt = false;
    return ready > 0;
}

ssize_t client_try_send(int fd, const void *data, size_t size, int flags) {
    inject_exempt = true;
    const ssize_t result = send(fd, data, size, flags | MSG_NOSIGNAL);
    inject_exempt = false;
    return result;
}

ssize_t client_try_receive(int fd, void *data, size_t capacity, int flags) {
    inject_exempt = true;
    const ssize_t result = recv(fd, data, capacity, flags);
    inject_exempt = false;
    return result;
}

static int connect_to(const char *host, int port, in_addr_t source) {
    char service[16];
    snprintf(service, sizeof service, "%d", port);
    const struct addrinfo hints = {.ai_flags = AI_NUMERICHOST, .ai_socktype = SOCK_STREAM};
    struct addrinfo *address;
    check(getaddrinfo(host, service, &hints, &address) == 0, "a numeric address", "%s", host);

    const int fd = socket(address->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
    cr_assert(fd >= 0, "socket: %s", strerror(errno));
    const struct timespec patience = to_timespec(test_patience());
    const struct timeval timeout = {patience.tv_sec, patience.tv_nsec / 1000};
    setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &timeout, sizeof timeout);
    setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    if (source != INADDR_ANY) {
        const struct sockaddr_in from = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(source)};
        setsockopt(fd, IPPROTO_IP, IP_BIND_ADDRESS_NO_PORT, &(int){1}, sizeof(int));
        cr_assert(bind(fd, (const struct sockaddr *)&from, sizeof from) == 0, "bind: %s",
                  strerror(errno));
    }
    check(connect(fd, address->ai_addr, address->ai_addrlen) == 0, "a connection to port %d", "%s",
          port, errno == EINPROGRESS ? "no answer: is the backlog full?" : strerror(errno));
    freeaddrinfo(address);
    return fd;
}

int client_connect(const struct server *server) {
    return connect_to(strchr(server->host, ':') ? "::1" : "127.0.0.1", server->port, INADDR_ANY);
}

int client_connect_port(int port) {
    return connect_to("127.0.0.1", port, INADDR_ANY);
}

int client_connect_aside(const struct server *server) {
    return connect_to("127.0.0.1", server->port, INADDR_LOOPBACK + 1);
}

void client_send_bytes(int fd, const void *data, size_t size) {
    for (size_t sent = 0; sent < size;) {
        const ssize_t n = client_try_send(fd, (const char *)data + sent, size - sent, 0);
        check(n >= 0 || errno == EINTR, "the server takes %zu bytes", "after %zu, %s", size, sent,
              errno == EAGAIN ? "it took no more" : strerror(errno));
        sent += n > 0 ? (size_t)n : 0;
    }
}

void client_send(int fd, const char *text) {
    client_send_bytes(fd, text, strlen(text));
}

ssize_t client_try_await(int fd, void *data, size_t capacity) {
    if (client_wait(fd, POLLIN, test_patience()))
        return client_try_receive(fd, data, capacity, MSG_DONTWAIT);
    errno = ETIMEDOUT;
    return -1;
}

const char *client_outcome(ssize_t result) {
    if (result < 0)
        return errno == ETIMEDOUT ? "silence" : strerror(errno);
    return result == 0 ? "the end of input" : "more bytes";
}

size_t client_receive(int fd, void *data, size_t capacity) {
    const ssize_t n = client_try_await(fd, data, capacity);
    check(n >= 0, "more bytes, or the end of input", "%s", client_outcome(n));
    return (size_t)n;
}

struct shown {
    char text[300];
};

/* The first of the bytes on one line, with line ends spelled out. */
static struct shown show(const char *bytes, size_t size) {
    struct shown shown = {0};
    for (size_t i = 0, at = 0; i < size && at + 2 < sizeof shown.text; i++) {
        if (bytes[i] == '\n' || bytes[i] == '\r') {
            shown.text[at++] = '\\';
            shown.text[at++] = bytes[i] == '\n' ? 'n' : 'r';
        } else {
            shown.text[at++] = (char)(isprint((unsigned char)bytes[i]) ? bytes[i] : '?');
        }
    }
    return shown;
}

void client_expect(int fd, const char *text) {
    const size_t size = strlen(text);
    for (size_t got = 0; got < size;) {
        char data[4096];
        const ssize_t n =
            client_try_await(fd, data, size - got < sizeof data ? size - got : sizeof data);
        check(n > 0, "\"%s\"", "%zu of its %zu bytes, then %s", show(text, size).text, got, size,
              client_outcome(n));
        check(memcmp(data, text + got, (size_t)n) == 0, "\"%s\"", "from byte %zu on, \"%s\"",
              show(text, size).text, got, show(data, (size_t)n).text);
        got += (size_t)n;
    }
}

void client_echo(int fd, const char *text) {
    client_send(fd, text);
    client_expect(fd, text);
}

void client_expect_eof(int fd) {
    char byte;
    const ssize_t n = client_try_await(fd, &byte, 1);
    check(n == 0, "the server ends the connection in order", "%s", client_outcome(n));
}

static ssize_t discard_input(int fd) {
    char data[65536];
    ssize_t n;
    do
        n = client_try_await(fd, data, sizeof data);
    while (n > 0);
    return n;
}

void client_expect_closed(int fd) {
    const ssize_t n = discard_input(fd);
    check(n == 0 || errno != ETIMEDOUT, "the server closes the connection", "it stays open");
}

void client_expect_reset(int fd) {
    const ssize_t n = discard_input(fd);
    check(n < 0 && errno == ECONNRESET, "a reset", "%s",
          n == 0 ? "an orderly end, as if nothing had been lost" : client_outcome(n));
}

void client_reset(int fd) {
    const struct linger at_once = {.l_onoff = 1, .l_linger = 0};
    setsockopt(fd, SOL_SOCKET, SO_LINGER, &at_once, sizeof at_once);
    close(fd);
}
