/* A pool's start and stop, and the acceptors that it starts on other threads. */
#include "interleave/scenario.h"

#include <errno.h>

#include "acceptor_group.h"
#include "loop_pool.h"

static struct event_loop base;
static struct loop_pool pool;
static int ready_count;

static bool count_loop(struct event_loop *loop, void *arg) {
    (void)loop, (void)arg;
    ready_count++;
    return true;
}

static bool start_pool(size_t thread_count, loop_init_fn init) {
    expect(event_loop_init(&base, &poller_epoll), "event_loop_init succeeds");
    pool = (struct loop_pool){.name = "io", .thread_count = thread_count, .init = init};
    return loop_pool_start(&pool, &base);
}

static void pool_start_and_stop(void) {
    expect(start_pool(2, count_loop), "loop_pool_start succeeds");
    expect(ready_count == 2, "every loop is ready when loop_pool_start returns");
    loop_pool_stop(&pool);
}

Test(interleave, pool_start_and_stop,
     SCENARIO(6, .did = "start a pool of two threads, and stop it at once")) {
    explore(pool_start_and_stop);
}

static bool refuse_second(struct event_loop *loop, void *arg) {
    count_loop(loop, arg);
    errno = ENOSPC;
    return ready_count < 2;
}

static void pool_fails_to_start(void) {
    expect(!start_pool(2, refuse_second), "a failed init fails the start");
    expect(errno == ENOSPC, "the start leaves init's errno");
}

Test(interleave, pool_fails_to_start,
     SCENARIO(6, .did = "start a pool whose second loop fails its init")) {
    explore(pool_fails_to_start);
}

static bool accepted, ran;

static void arrive(void *arg) {
    (void)arg;
    ran = true;
}

static void post_to_first(void *arg) {
    (void)arg;
    expect(pool.loops[0]->stats.total == 0, "any thread may read a loop's counters");
    accepted = event_loop_queue(pool.loops[0], arrive, NULL);
}

static void loops_post_to_the_last(void) {
    expect(start_pool(2, NULL), "loop_pool_start succeeds");
    expect(event_loop_queue(pool.loops[1], post_to_first, NULL), "a running loop accepts a task");
    loop_pool_stop(&pool);
    expect(ran == accepted, "a task runs if it was accepted, and only then");
}

Test(interleave, loops_post_to_the_last,
     SCENARIO(6, .did = "stop a pool while its second loop posts to its first")) {
    explore(loops_post_to_the_last);
}

static void acceptor_handshake(void) {
    expect(start_pool(1, NULL), "loop_pool_start succeeds");
    struct options options = options_default();
    options.port = 0;
    options.accept = ACCEPT_EXCLUSIVE;
    struct acceptor_group group = {.pool = &pool};
    expect(acceptor_group_start(&group, &base, &options), "acceptor_group_start succeeds");
    loop_pool_stop(&pool);
    acceptor_group_free(&group);
}

Test(interleave, acceptor_handshake,
     SCENARIO(6, .did = "start an acceptor on another thread's loop, and stop it at once")) {
    explore(acceptor_handshake);
}
