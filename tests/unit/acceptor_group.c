#include "unit.h"

#if STEP >= 6
#include "acceptor_group.h"
#include "loop_fixture.h"
#include "socket.h"
#include "thread.h"

#include <stdatomic.h>
#include <sys/epoll.h>

#define EACH_ACCEPT_MODE(...)                                                                      \
    FROM(6, .modes = MODE_DEFAULT | MODE_POLL | MODE_REUSEPORT | MODE_EXCLUSIVE, __VA_ARGS__)

static struct loop_pool pool;
static struct acceptor_group group;
static atomic_int served[3], served_in_all;
static atomic_int clients_wanted;
static uint16_t port;

static void serve(void *arg, int fd, const struct address *peer) {
    expect(arg == &group && peer->any.sa_family == AF_INET);
    size_t index = 0;
    while (index < pool.loop_count && pool.loops[index] != event_loop_current())
        index++;
    check(index < pool.loop_count, "serve runs on a loop of the pool", "it ran on %s",
          thread_name());
    served[index]++;
    close(fd);
    if (++served_in_all == clients_wanted)
        event_loop_quit(&loop);
}

/* Starts the base loop, the pool and the group. Returns 0, or the errno of the group's start. */
static int start(size_t threads, enum call call, struct fault fault) {
    struct options options = options_default();
    options.port = port;
    options.threads = threads;
    options.poller = mode_poller();
    if (test_mode()->bit == MODE_REUSEPORT)
        options.accept = ACCEPT_REUSEPORT;
    if (test_mode()->bit == MODE_EXCLUSIVE)
        options.accept = ACCEPT_EXCLUSIVE;
    loop_open();
    pool = (struct loop_pool){.name = "io", .thread_count = threads};
    expect(loop_pool_start(&pool, &loop));
    group = (struct acceptor_group){.pool = &pool, .serve = serve, .arg = &group};
    inject(inject_self, call, fault);
    const int error = acceptor_group_start(&group, &loop, &options) ? 0 : errno;
    stop_failing(call);
    return error;
}

static void start_plainly(size_t threads) {
    expect_equal(start(threads, CALL_ALLOC, (struct fault){0}), 0);
}

/* Connects that many clients, runs the base loop until all are served, and stops everything. */
static void serve_and_stop(int clients) {
    clients_wanted = clients;
    for (int i = 0; i < clients; i++)
        close(client_connect_port(address_port(&group.address)));
    if (clients == 0)
        event_loop_quit(&loop);
    expect(event_loop_run(&loop));
    loop_pool_stop(&pool);
    acceptor_group_free(&group);
    event_loop_destroy(&loop);
}

Test(acceptor_group, every_client_reaches_a_loop,
     EACH_ACCEPT_MODE(.did = "started three loops on port 0, through EINTR, for 90 clients")) {
    const struct resources before = resources_in_use();
    expect_equal(start(3, CALL_SEM_WAIT, (struct fault){.error = EINTR, .every = 2}), 0);
    serve_and_stop(90);
    expect_equal(served_in_all, 90);
    for (size_t i = 0; i < 3; i++) {
        /* A hash leaves one loop of three without a client once in 10^15 runs. */
        if (test_mode()->bit == MODE_REUSEPORT)
            expect_range(served[i], 1, 88);
        else if (test_mode()->bit != MODE_EXCLUSIVE)
            expect_equal(served[i], 30);
    }
    expect_no_leak(before);
}

Test(acceptor_group, without_threads_the_base_accepts,
     EACH_ACCEPT_MODE(.did = "connected three clients to a pool of 0 threads")) {
    start_plainly(0);
    serve_and_stop(3);
    expect_equal(served[0], 3);
}

Test(acceptor_group, shares_its_port_only_on_request,
     EACH_ACCEPT_MODE(.did = "listened with SO_REUSEPORT, and started a group on that port")) {
    struct address bound;
    expect(socket_listen("127.0.0.1", 0, true, &bound) >= 0);
    port = address_port(&bound);
    const int error = start(2, CALL_ALLOC, (struct fault){0});
    expect_equal(error, test_mode()->bit == MODE_REUSEPORT ? 0 : EADDRINUSE);
    serve_and_stop(0);
}

Test(acceptor_group, exclusive_outlasts_a_pause,
     FROM(6, .modes = MODE_EXCLUSIVE,
          .did = "looked at the kernel's flags, and made accept fail once")) {
    start_plainly(3);
    expect_equal(proc_registrations(getpid(), EPOLLEXCLUSIVE), 3);
    serve_and_stop(0);
    start_plainly(1);
    inject(inject_self, CALL_ACCEPT, (struct fault){.error = EMFILE, .times = 1});
    serve_and_stop(1);
    expect_equal(served_in_all, 1);
    expect_equal(inject_struck(inject_self, CALL_ACCEPT), 1);
}

static void fail_each(enum call call, int error) {
    const struct resources before = resources_in_use();
    for (int skip = 0; skip == 0 || inject_struck(inject_self, call) > 0; skip++) {
        const int got = start(3, call, (struct fault){.error = error, .skip = skip, .times = 1});
        check(got == 0 || got == error, "success or %s", "%s", strerror(error), strerror(got));
        serve_and_stop(got == 0);
        served_in_all = 0;
        expect_no_leak(before);
    }
}

Test(acceptor_group, a_failed_start_leaves_nothing,
     EACH_ACCEPT_MODE(.did = "made each allocation and registration of the start fail in turn")) {
    fail_each(CALL_ALLOC, ENOMEM);
    fail_each(CALL_EPOLL_CTL, ENOSPC);
}
#endif
