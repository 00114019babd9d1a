/* The loop as a whole: its start, the order within a turn, and its end. */
#include "unit.h"

#if STEP >= 3
#include "loop_fixture.h"

#include <fcntl.h>

static struct deferred node;

Test(event_loop, a_turn_has_its_order,
     EACH_POLLER(3,
                 .did = "made one thing of each kind ready, in reverse order, and took a turn")) {
    loop_open();
    event_loop_defer(&loop, &node, note_task, (void *)"deferred");
    queue(note_task, "task");
    struct timer timer = {.callback = note_task, .arg = (void *)"timer"};
    expect(event_loop_run_after(&loop, &timer, 0));
    inject_self->advanced_ns += CLOCK_MILLISECOND;
    struct probe probe = {.name = "a"};
    probe_open_readable(&probe);
    loop_run_turns(1);
    expect_notes("a:read timer task deferred");
}

static void refuse_to_sleep(void) {
    check(inject_self->last_wait_ms == 0, "event_loop_run returns at once", "it began to wait");
}

Test(event_loop, quit_before_run_is_kept,
     EACH_POLLER(3, .did = "called event_loop_quit, and only then event_loop_run")) {
    loop_open();
    event_loop_quit(&loop);
    inject_hook(CALL_WAIT, refuse_to_sleep);
    loop_run();
}

Test(event_loop, stop_closes_what_is_left,
     EACH_POLLER(3, .did = "quit a loop that had a task, a descriptor and a timer")) {
    const struct resources before = resources_in_use();
    loop_open();
    struct probe probe = {.name = "a"};
    probe_open(&probe, POLLIN);
    struct timer timer = {.callback = note_task, .arg = (void *)"timer"};
    expect(event_loop_run_after(&loop, &timer, 3600 * CLOCK_SECOND));
    queue(note_task, "task");
    event_loop_quit(&loop);
    expect(event_loop_run(&loop));
    expect_notes("task a:close");
#if STEP >= 7
    expect(event_loop_is_stopped(&loop));
#endif
    event_loop_destroy(&loop);
    expect_notes("");
    expect_no_leak(before);
}

Test(event_loop, destroy_stops_a_loop_that_never_ran,
     EACH_POLLER(
         3, .did = "destroyed a loop with a socket, a task and a deferred task, without a run")) {
    const struct resources before = resources_in_use();
    loop_open();
    struct probe probe = {0};
    probe_open(&probe, POLLIN);
    queue(note_task, "task");
    event_loop_defer(&loop, &node, note_task, (void *)"deferred");
    event_loop_destroy(&loop);
    expect_notes("task deferred");
    expect_no_leak(before);
}

Test(event_loop, watches_any_number_or_says_why_not,
     EACH_POLLER(3, .did = "watched descriptors 64, 128 and 256, first while malloc fails")) {
    for (int number = 64; number <= 256; number *= 2) {
        loop_open();
        struct probe probe = {0};
        probe_open(&probe, 0);
        probe.fd = fcntl(probe.fd, F_DUPFD, number);
#if STEP >= 4
        probe.channel.fd = probe.fd;
#endif
        start_failing(CALL_ALLOC, ENOMEM);
        const bool watched = probe_watch(&probe, POLLIN);
        expect(watched || errno == ENOMEM);
        stop_failing(CALL_ALLOC);
        expect(watched || probe_watch(&probe, POLLIN));
        event_loop_destroy(&loop);
        check(!is_open(probe.fd), "the loop's end calls on_close", "not for %d", probe.fd);
    }
}

Test(event_loop, sleeps_when_there_is_no_work,
     EACH_POLLER(3, .did = "looked at the timeout of a wait with no timer and no task")) {
    loop_open();
    struct probe probe = {.on_read = quit_on_read};
    probe_open_readable(&probe);
    loop_run();
    expect_equal(inject_self->last_wait_ms, -1);
}

Test(event_loop, goes_on_after_a_signal,
     EACH_POLLER(3, .did = "made three waits fail with EINTR")) {
    loop_open();
    inject(inject_self, CALL_WAIT, (struct fault){.error = EINTR, .times = 3});
    loop_run_turns(5);
    expect_equal(inject_struck(inject_self, CALL_WAIT), 3);
}

static void spoil_errno(void *unused) {
    (void)unused;
    errno = EIO;
}

Test(event_loop, stops_when_waiting_fails,
     EACH_POLLER(3,
                 .did = "made the wait fail with EINVAL, with a task queued that changes errno")) {
    loop_open();
    struct probe probe = {.name = "a"};
    probe_open(&probe, POLLIN);
    queue(spoil_errno, NULL);
    start_failing(CALL_WAIT, EINVAL);
    expect_error(!event_loop_run(&loop), EINVAL);
    expect_notes("a:close");
    event_loop_destroy(&loop);
}

static int init_and_destroy(void) {
    if (!loop_init(&loop))
        return errno;
    event_loop_destroy(&loop);
    return 0;
}

Test(event_loop, a_failed_init_leaves_nothing,
     EACH_POLLER(
         3, .did = "made each allocation, registration and descriptor of the init fail in turn")) {
    fail_each_call(CALL_ALLOC, ENOMEM, init_and_destroy);
    fail_each_call(CALL_EPOLL_CTL, ENOSPC, init_and_destroy);
    fail_each_call(CALL_EPOLL_CREATE, EMFILE, init_and_destroy);
    fail_each_call(CALL_EVENTFD, EMFILE, init_and_destroy);
}

Test(event_loop, may_get_descriptor_0_for_itself,
     EACH_POLLER(3, .did = "closed stdin, and then initialised a loop and ran it")) {
    close(STDIN_FILENO);
    loop_open();
    loop_run_turns(1);
    expect(!is_open(STDIN_FILENO));
}

#if STEP >= 4
static void let_a_second_pass(void) {
    inject_self->advanced_ns += CLOCK_SECOND;
}

static void check_poll_time(struct probe *probe) {
    (void)probe;
    expect_equal(loop.poll_time, 2 * CLOCK_SECOND);
    inject_self->advanced_ns += 1;
}

Test(event_loop, notes_when_the_wait_returned,
     EACH_POLLER(4,
                 .did = "let a second pass during the wait, and read poll_time in two handlers")) {
    inject_self->frozen_ns = CLOCK_SECOND;
    loop_open();
    struct probe a = {.on_read = check_poll_time}, b = a;
    probe_open_readable(&a);
    probe_open_readable(&b);
    inject_hook(CALL_WAIT, let_a_second_pass);
    loop_run_turns(1);
    expect_equal(a.reads + b.reads, 2);
}
#endif
#endif
