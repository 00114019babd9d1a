/* What the tests that watch a server from outside share. The examples and the exercises have test
 * programs of their own, which link nothing of this directory, so the functions are inline. */
#ifndef BLACKBOX_COMMON_H
#define BLACKBOX_COMMON_H

#include "support/client.h"
#include "support/proc.h"
#include "support/server.h"
#include "support/stream.h"
#include "support/test.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* FROM, for a test to which the mode makes no difference. */
#define ONCE(first, ...) FROM(first, .modes = MODE_DEFAULT, __VA_ARGS__)

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

enum {
    KIB = 1024,
    MIB = 1024 * 1024,
    EDGE_MODES = MODE_EDGE | MODE_EDGE_EXCLUSIVE,
    LEVEL_MODES = MODE_DEFAULT | MODE_POLL | MODE_NO_THREADS | MODE_REUSEPORT | MODE_EXCLUSIVE,
    EPOLL_MODES = (EDGE_MODES | LEVEL_MODES) & ~MODE_POLL,
    THREADED_MODES = (EDGE_MODES | LEVEL_MODES) & ~MODE_NO_THREADS,
};

/* Starts a server on which all clients share one loop. */
static inline struct server *start_with_one_loop(const char *flags) {
    const bool has_pool = test_step >= 6 && test_mode()->bit != MODE_NO_THREADS;
    char all[128];
    snprintf(all, sizeof all, "%s%s", has_pool ? "--threads 1 " : "", flags);
    return server_start(all);
}

/* Connects, and returns once the server has echoed a line. */
static inline int connect_served(const struct server *server) {
    const int client = client_connect(server);
    client_echo(client, "hello\n");
    return client;
}

/* Expects a new client to be served from connection to close. */
static inline void expect_serving(const struct server *server) {
    const int client = connect_served(server);
    shutdown(client, SHUT_WR);
    client_expect_eof(client);
    close(client);
}

/* The server's descriptors, counted once it has nothing left to do. */
static inline int descriptors_at_rest(const struct server *server) {
    server_expect_idle(server);
    return server_descriptors(server);
}

/* Stops the process with SIGSTOP. Whatever clients do until thaw reaches it as one batch. */
static inline void freeze(const struct server *server) {
    kill(server->pid, SIGSTOP);
    siginfo_t info = {0};
    waitid(P_PID, (id_t)server->pid, &info, WSTOPPED | WEXITED | WNOWAIT);
    check(info.si_code == CLD_STOPPED, "a running server", "it has ended");
}

static inline void thaw(const struct server *server) {
    kill(server->pid, SIGCONT);
}

/* Expects that an injected fault was met, so that the test has tested something. */
static inline void expect_struck(const struct server *server, enum call call) {
    check_eventually(inject_struck(server->injector, call) > 0,
                     "the server makes the call that this test makes fail", "no such call");
}

/* Makes the server's sockets seem full after every few bytes. The kernel, which knows better, sends
 * no new edge for them, so this is for LEVEL_MODES. */
static inline void throttle_sends(const struct server *server, struct fault fault) {
    fault.error = test_step == 1 ? 0 : EAGAIN; /* a blocking socket never says so */
    inject(server->injector, CALL_SEND, fault);
}

/* Holds the server's monotonic clock still, until thaw_clock lets it catch up. */
static inline void freeze_clock(const struct server *server) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    server->injector->frozen_ns = now.tv_sec * 1000000000LL + now.tv_nsec;
    server->injector->tick_ns = 1; /* so that a timer with no delay comes due */
}

static inline void thaw_clock(const struct server *server) {
    server->injector->frozen_ns = 0;
}

/* A client whose socket stays readable, because the server's reads are made slow and short. At this
 * pace the bytes outlast any test, whichever of client and server is the faster. */
static inline int open_firehose(const struct server *server) {
    struct stream stream = stream_open(server);
    stream_echo(&stream, 1);
    inject(server->injector, CALL_RECV, (struct fault){.limit = 1, .delay_ms = 1});
    stream_send(&stream, 48 * KIB);
    expect_struck(server, CALL_RECV);
    return stream.fd;
}

static inline void close_firehose(const struct server *server, int firehose) {
    inject_clear(server->injector, CALL_RECV);
    client_reset(firehose);
}

/* The lines at the level WARN or ERROR in its log. */
static inline int count_warnings(struct server *server) {
    return server_log_count(server, "WARN") + server_log_count(server, "ERROR");
}

#endif
