/* Memory, registrations and threads that cannot be had. */
#include "common.h"

/* Sends a line, and expects that either all of it comes back or the connection ends. */
static void expect_echo_or_close(int client) {
    static const char line[] = "all or nothing\n";
    char reply[sizeof line] = "";
    send(client, line, strlen(line), MSG_NOSIGNAL);
    for (size_t got = 0; got < strlen(line);) {
        check(client_wait(client, POLLIN, test_patience()), "the echo, or a close",
              "neither: the client is left hanging");
        const ssize_t n = recv(client, reply + got, strlen(line) - got, 0);
        if (n <= 0)
            break;
        got += (size_t)n;
    }
    check(strncmp(reply, line, strlen(reply)) == 0, "\"%s\"", "\"%s\"", line, reply);
}

/* Fails the first call of that kind that new clients cause, then the second, and so on. Clients
 * stay connected, so that tables must grow, and meet a short write, so that buffers must too. */
static void fail_each_in_turn(enum call call, int error) {
    enum { COUNT = 70 };
    const struct server *server = server_start("");
    const int old = connect_served(server);
    const int descriptors = descriptors_at_rest(server);
    int clients[COUNT];
    for (int i = 0; i < COUNT; i++) {
        inject(server->injector, call, (struct fault){.error = error, .skip = i % 7, .times = 1});
        if (test_mode()->bit & LEVEL_MODES)
            throttle_sends(server, (struct fault){.limit = 1, .times = 2});
        clients[i] = client_connect(server);
        expect_echo_or_close(clients[i]);
    }
    inject_clear(server->injector, call);
    inject_clear(server->injector, CALL_SEND);

    client_echo(old, "unharmed\n");
    for (int i = 0; i < COUNT; i++)
        close(clients[i]);
    expect_serving(server);
    server_expect_descriptors(server, descriptors);
}

Test(resources, no_memory_for_one_client,
     FROM(2, .did = "failed each allocation that a new client causes, one at a time")) {
    fail_each_in_turn(CALL_ALLOC, ENOMEM);
}

Test(resources, no_registration_for_one_client,
     FROM(3, .modes = EPOLL_MODES,
          .did = "failed each epoll_ctl that a new client causes in turn")) {
    fail_each_in_turn(CALL_EPOLL_CTL, ENOSPC);
}

static enum call failing_call;
static struct fault failure;

static void prepare_failure(struct injector *injector) {
    inject(injector, failing_call, failure);
}

/* Fails each call of that kind that the server makes before it listens, one start at a time.
 * It must give up with status 1, or else work. */
static void fail_each_at_start(enum call call, int error) {
    const struct server *healthy = server_start("");
    const long calls = inject_calls(healthy->injector, call);
    expect_serving(healthy);
    failing_call = call;
    for (int i = 0; i < calls; i++) {
        failure = (struct fault){.error = error, .skip = i, .times = 1};
        struct server *server = server_spawn((struct launch){.prepare = prepare_failure});
        if (server_comes_up(server)) {
            inject_clear(server->injector, call);
            expect_serving(server);
            expect_serving(server);
            server_stop(server);
            continue;
        }
        server_expect_exit(server, 1);
        check(*server_log(server), "the cause on stderr", "nothing, when call %d failed", i + 1);
    }
}

Test(resources, no_memory_at_start,
     FROM(2, .did = "failed each allocation of the server's start, one at a time")) {
    fail_each_at_start(CALL_ALLOC, ENOMEM);
}

Test(resources, no_registration_at_start,
     FROM(3, .modes = EPOLL_MODES,
          .did = "failed each epoll_create and epoll_ctl of the start in turn")) {
    fail_each_at_start(CALL_EPOLL_CREATE, EMFILE);
    fail_each_at_start(CALL_EPOLL_CTL, ENOSPC);
}

Test(resources, no_thread_at_start,
     FROM(5, .did = "failed each pthread_create and eventfd of the server's start in turn")) {
    fail_each_at_start(CALL_PTHREAD_CREATE, EAGAIN);
    fail_each_at_start(CALL_EVENTFD, EMFILE);
}
