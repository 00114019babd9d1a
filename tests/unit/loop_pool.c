#include "unit.h"

#if STEP >= 6
#include "loop_fixture.h"
#include "loop_pool.h"
#include "thread.h"

static struct loop_pool pool;
static const char *name_that_fails = "";

static bool note_init(struct event_loop *own, void *arg) {
    expect(arg == &pool && own == event_loop_current() && own->poller.ops == mode_poller());
    note("%s", thread_name());
    errno = EACCES;
    return strcmp(thread_name(), name_that_fails) != 0;
}

static bool start(const char *name, size_t threads, loop_init_fn init) {
    pool = (struct loop_pool){.name = name, .thread_count = threads, .init = init, .arg = &pool};
    return loop_pool_start(&pool, &loop);
}

Test(loop_pool, deals_round_robin,
     ONCE(6, .did = "asked pools of 1, 2 and 3 threads for the next loop, three times round")) {
    loop_open();
    for (size_t count = 1; count <= 3; count++) {
        expect(start("io", count, NULL) && pool.loop_count == count);
        for (size_t call = 0; call < 3 * count; call++)
            check(loop_pool_next(&pool) == pool.loops[call % count],
                  "call %zu gives loop %zu of %zu", "another pointer", call + 1, call % count,
                  count);
        loop_pool_stop(&pool);
    }
}

Test(loop_pool, names_and_initialises_each_thread,
     EACH_POLLER(6, .did = "started a pool called io, and one with a long name")) {
    loop_open();
    const struct resources before = resources_in_use();
    expect(start("io", 3, note_init));
    expect_notes("io0 io1 io2");
    expect_text(pool.loops[2]->name, "io2");
    loop_pool_stop(&pool);
    loop_pool_stop(&pool);
    expect(start("a-very-long-pool-name", 2, note_init));
    expect_notes("a-very-long-0 a-very-long-1");
    loop_pool_stop(&pool);
    expect_no_leak(before);
}

Test(loop_pool, without_threads_the_base_serves,
     ONCE(6, .did = "started a pool of 0 threads, stopped it, and used the base loop")) {
    loop_open();
    expect(start("io", 0, note_init));
    expect_notes("main");
    expect(pool.loop_count == 1 && pool.loops[0] == &loop);
    expect(loop_pool_next(&pool) == &loop);
    expect(loop_pool_next(&pool) == &loop);
    loop_pool_stop(&pool);
    struct probe probe = {0};
    probe_open_readable(&probe);
    loop_run_turns(1);
    expect_equal(probe.reads, 1);
}

static int start_and_stop(void) {
    if (!start("io", 3, NULL))
        return errno;
    expect(pool.loop_count == 3 && pool.loops[2] != NULL);
    loop_pool_stop(&pool);
    return 0;
}

Test(loop_pool, a_failed_start_stops_the_others,
     ONCE(6, .did = "made each thread, allocation and init of a pool fail in turn")) {
    loop_open();
    fail_each_call(CALL_PTHREAD_CREATE, EAGAIN, start_and_stop);
    fail_each_call(CALL_ALLOC, ENOMEM, start_and_stop);
    const struct resources before = resources_in_use();
    name_that_fails = "io1";
    expect_error(!start("io", 3, note_init), EACCES);
    name_that_fails = "main";
    expect_error(!start("io", 0, note_init), EACCES);
    expect_notes("io0 io1 main");
    expect_no_leak(before);
}

static pid_t tids[2];

static bool record_tid(struct event_loop *own, void *arg) {
    (void)own;
    (void)arg;
    tids[tids[0] != 0] = gettid();
    return true;
}

/* Runs on each loop until that is told to quit, and then posts to the other. */
static void post_to_the_last(void *arg) {
    const pid_t *own_tid = arg;
    const ptrdiff_t own = own_tid - tids;
    if (event_loop_queue(pool.loops[own], post_to_the_last, arg))
        return;
    test_sleep(0.02);
    check(thread_exists(tids[1 - own]), "every loop stays until all have stopped",
          "one was destroyed while another still ran a task");
    event_loop_queue(pool.loops[1 - own], empty_task, NULL);
    note("posted");
}

Test(loop_pool, loops_may_post_to_each_other_to_the_last,
     ONCE(6, .did = "stopped a pool whose loops post to each other in their last tasks")) {
    loop_open();
    expect(start("io", 2, record_tid));
    for (size_t i = 0; i < 2; i++)
        expect(event_loop_queue(pool.loops[i], post_to_the_last, &tids[i]));
    loop_pool_stop(&pool);
    expect_notes("posted posted");
}

Test(loop_pool, logs_each_loops_counters,
     ONCE(6, .did = "set the counters of one loop of two, and logged them all")) {
    loop_open();
    expect(start("io", 2, NULL));
    struct loop_stats *stats = &pool.loops[1]->stats;
    stats->active = 1;
    stats->total = 2;
    stats->bytes_in = 3;
    stats->bytes_out = 5000000000;
    capture_begin(STDERR_FILENO);
    loop_pool_log_stats(&pool);
    const char *text = capture_end();
    expect_contains(text, "io0: active=0 total=0 bytes_in=0 bytes_out=0\n");
    expect_contains(text, "io1: active=1 total=2 bytes_in=3 bytes_out=5000000000\n");
    loop_pool_stop(&pool);
}
#endif
