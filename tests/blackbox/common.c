#include "common.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

struct server *start_with_one_loop(const char *flags) {
    const bool has_pool = test_step >= 6 && test_mode()->bit != MODE_NO_THREADS;
    char all[128];
    snprintf(all, sizeof all, "%s%s", has_pool ? "--threads 1 " : "", flags);
    return server_start(all);
}

int connect_served(const struct server *server) {
    const int client = client_connect(server);
    client_echo(client, "hello\n");
    return client;
}

void expect_serving(const struct server *server) {
    const int client = connect_served(server);
    shutdown(client, SHUT_WR);
    client_expect_eof(client);
    close(client);
}

int descriptors_at_rest(const struct server *server) {
    server_expect_idle(server);
    return server_descriptors(server);
}

void freeze(const struct server *server) {
    kill(server->pid, SIGSTOP);
    siginfo_t info = {0};
    waitid(P_PID, (id_t)server->pid, &info, WSTOPPED | WEXITED | WNOWAIT);
    check(info.si_code == CLD_STOPPED, "a running server", "it has ended");
}

void thaw(const struct server *server) {
    kill(server->pid, SIGCONT);
}

void expect_struck(const struct server *server, enum call call) {
    check_eventually(inject_struck(server->injector, call) > 0,
                     "the server makes the call that this test makes fail", "no such call");
}

void throttle_sends(const struct server *server, struct fault fault) {
    fault.error = test_step == 1 ? 0 : EAGAIN; /* a blocking socket never says so */
    inject(server->injector, CALL_SEND, fault);
}

void freeze_clock(const struct server *server) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    server->injector->frozen_ns = now.tv_sec * 1000000000LL + now.tv_nsec;
    server->injector->tick_ns = 1; /* so that a timer with no delay comes due */
}

void thaw_clock(const struct server *server) {
    server->injector->frozen_ns = 0;
}

/* At this pace the bytes outlast any test, whichever of client and server is the faster. */
int open_firehose(const struct server *server) {
    struct stream stream = stream_open(server);
    stream_echo(&stream, 1);
    inject(server->injector, CALL_RECV, (struct fault){.limit = 1, .delay_ms = 1});
    stream_send(&stream, 48 * KIB);
    expect_struck(server, CALL_RECV);
    return stream.fd;
}

void close_firehose(const struct server *server, int firehose) {
    inject_clear(server->injector, CALL_RECV);
    client_reset(firehose);
}

int count_warnings(struct server *server) {
    return server_log_count(server, "WARN") + server_log_count(server, "ERROR");
}
