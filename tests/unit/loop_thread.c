#include "unit.h"

#if STEP >= 5
#include "loop_fixture.h"
#include "loop_thread.h"
#include "thread.h"

static struct loop_thread worker;
static struct event_loop *initialised;

static struct event_loop *start(loop_init_fn init) {
    worker = (struct loop_thread){.poller = mode_poller(), .init = init, .arg = &initialised};
    initialised = NULL;
    return loop_thread_start(&worker, "worker");
}

static void note_thread_name(void *unused) {
    (void)unused;
    note("task:%s", thread_name());
}

static bool slow_init(struct event_loop *own, void *arg) {
    expect(arg == &initialised && event_loop_current() == own);
    expect_equal(waits(), 0);
    test_sleep(0.02);
    note("init:%s", thread_name());
    initialised = own;
    return true;
}

Test(loop_thread, start_returns_a_loop_that_is_ready,
     EACH_POLLER(5,
                 .did = "started a loop thread with a slow init, gave it a task, and stopped it")) {
    const struct resources before = resources_in_use();
    struct event_loop *started = start(slow_init);
    expect_notes("init:worker");
    expect(started == initialised && started->poller.ops == mode_poller());
    expect(event_loop_queue(started, note_thread_name, NULL));
    loop_thread_stop(&worker);
    expect_notes("task:worker");
    expect_no_leak(before);
    loop_thread_stop(&worker);
}

static atomic_bool start_returned;

/* It quits the loop, so that a starter which has given up can join the thread. */
static bool outwait_the_wakeups(struct event_loop *own, void *arg) {
    (void)arg;
    test_sleep(0.1);
    check(!start_returned, "the starter waits again after a spurious wakeup",
          "it went on while init was still running");
    initialised = own;
    event_loop_quit(own);
    return true;
}

Test(loop_thread, start_survives_spurious_wakeups,
     ONCE(5, .did = "made every second pthread_cond_wait or sem_wait return for no reason")) {
    inject(inject_self, CALL_COND_WAIT, (struct fault){.error = EINTR, .every = 2});
    inject(inject_self, CALL_SEM_WAIT, (struct fault){.error = EINTR, .every = 2});
    const struct event_loop *started = start(outwait_the_wakeups);
    start_returned = true;
    check(started != NULL && started == initialised, "the loop, once init has returned", "%s",
          started == NULL ? "NULL" : "a loop that is not ready");
    loop_thread_stop(&worker);
}

static pid_t worker_tid;

static bool record_tid(struct event_loop *own, void *arg) {
    (void)own;
    (void)arg;
    worker_tid = gettid();
    return true;
}

static bool quit_at_once(struct event_loop *own, void *arg) {
    event_loop_quit(own);
    return record_tid(own, arg);
}

static void expect_it_stays(struct event_loop *started) {
    expect(started != NULL);
    await(!event_loop_queue(started, empty_task, NULL));
    test_sleep(0.02);
    check(thread_exists(worker_tid), "the thread stays until it is stopped",
          "it has ended, and the loop on its stack with it");
    expect_error(!event_loop_queue(started, empty_task, NULL), ESHUTDOWN);
}

Test(loop_thread, a_loop_that_quits_stays_in_place,
     ONCE(5, .did = "had init quit the loop, and posted to it afterwards")) {
    capture_begin(STDERR_FILENO);
    expect_it_stays(start(quit_at_once));
    expect_equal(warnings_in(capture_end()), 0);
    loop_thread_stop(&worker);
}

Test(loop_thread, a_loop_that_fails_stays_in_place,
     EACH_POLLER(5, .did = "made the loop's wait fail, and posted to it afterwards")) {
    start_failing(CALL_WAIT, EINVAL);
    expect_it_stays(start(record_tid));
    loop_thread_stop(&worker);
}

#if STEP >= 6
static void note_late(void *word) {
    test_sleep(0.02);
    note_task(word);
}

Test(loop_thread, quit_waits_and_leaves_the_loop_in_place,
     ONCE(6, .did = "called loop_thread_quit with a slow task queued, and posted afterwards")) {
    struct event_loop *started = start(record_tid);
    expect(started != NULL && event_loop_queue(started, note_late, (void *)"task"));
    loop_thread_quit(&worker);
    expect_notes("task");
    expect_it_stays(started);
    loop_thread_stop(&worker);
    loop_thread_quit(&worker);
}
#endif

Test(loop_thread, a_second_stop_touches_nothing,
     ONCE(5, .did = "stopped a loop thread twice, and counted the second stop's wakeups")) {
    expect(start(NULL) != NULL);
    loop_thread_stop(&worker);
    expect(worker.loop == NULL);
    const long wakeups = inject_calls(inject_self, CALL_EVENTFD_WRITE);
    loop_thread_stop(&worker);
    expect_equal(inject_calls(inject_self, CALL_EVENTFD_WRITE), wakeups);
    expect_equal(inject_self->bad_wakeups, 0);
}

static bool refuse(struct event_loop *own, void *arg) {
    (void)own;
    (void)arg;
    errno = EACCES;
    return false;
}

Test(loop_thread, a_failed_init_fails_the_start, ONCE(5, .did = "had init fail with EACCES")) {
    const struct resources before = resources_in_use();
    expect_error(start(refuse) == NULL, EACCES);
    expect_no_leak(before);
}

static int start_and_stop(void) {
    const int error = start(NULL) != NULL ? 0 : errno;
    loop_thread_stop(&worker);
    return error;
}

Test(loop_thread, a_failed_start_leaves_nothing,
     EACH_POLLER(5, .did = "made the thread, the eventfd, each allocation and registration fail")) {
    fail_each_call(CALL_PTHREAD_CREATE, EAGAIN, start_and_stop);
    fail_each_call(CALL_EVENTFD, EMFILE, start_and_stop);
    fail_each_call(CALL_ALLOC, ENOMEM, start_and_stop);
    fail_each_call(CALL_EPOLL_CTL, ENOSPC, start_and_stop);
}

Test(loop_thread, stops_right_after_its_start,
     ONCE(5, .did = "started and stopped a loop thread 1,000 times on one CPU"), .timeout = 60) {
    use_one_cpu();
    const struct resources before = resources_in_use();
    for (int round = 0; round < 1000; round++)
        expect_equal(start_and_stop(), 0);
    expect_no_leak(before);
}
#endif
