/* Queued and deferred tasks, on the loop's own thread. */
#include "unit.h"

#if STEP >= 3
#include "loop_fixture.h"

static int runs;

static void check_position(void *arg) {
    const int *position = arg;
    expect_equal(*position, runs++);
}

Test(tasks, run_once_and_in_order, ONCE(3, .did = "queued 1,000 tasks before the run")) {
    loop_open();
    int positions[1000];
    for (int i = 0; i < 1000; i++) {
        positions[i] = i;
        queue(check_position, &positions[i]);
    }
    expect_equal(runs, 0);
    loop_run_turns(3);
    expect_equal(runs, 1000);
}

static void queue_the_quit(void *unused) {
    (void)unused;
    queue(quit_task, NULL);
}

static void queue_a_task_that_queues(void *unused) {
    (void)unused;
    queue(queue_the_quit, NULL);
}

Test(tasks, do_not_wait_for_an_event,
     EACH_POLLER(3, .did = "had a timer queue a task, which queued one that quits, with no I/O")) {
    loop_open();
    struct timer timer = {.callback = queue_a_task_that_queues};
    expect(event_loop_run_after(&loop, &timer, 0));
    loop_run();
}

static void queue_again(void *arg) {
    const struct probe *probe = arg;
    runs++;
    check(runs <= probe->reads + 1, "the descriptors get a turn between two runs of the task",
          "run %d after %d turns", runs, probe->reads);
    if (runs == 100)
        quit_task(NULL);
    event_loop_queue(&loop, queue_again, arg);
}

Test(tasks, cannot_starve_the_descriptors,
     ONCE(3, .did = "ran a task that queues itself for ever, beside a readable socket")) {
    loop_open();
    struct probe probe = {0};
    probe_open_readable(&probe);
    queue(queue_again, &probe);
    loop_run();
    expect_equal(runs, 101);
}

static void queue_too_late(void *unused) {
    (void)unused;
    note("last");
    expect_error(!event_loop_queue(&loop, note_task, (void *)"refused"), ESHUTDOWN);
}

static void quit_and_queue(void *unused) {
    (void)unused;
    event_loop_quit(&loop);
    queue(queue_too_late, NULL);
}

Test(tasks, left_at_quit_still_run, ONCE(3, .did = "had a task quit the loop and queue another")) {
    loop_open();
    queue(quit_and_queue, NULL);
    queue(note_task, "same-turn");
    expect(event_loop_run(&loop));
    expect_notes("same-turn last");
    expect_error(!event_loop_queue(&loop, note_task, (void *)"refused"), ESHUTDOWN);
    event_loop_destroy(&loop);
    expect_notes("");
}

static void count_run(void *unused) {
    (void)unused;
    runs++;
}

Test(tasks, are_refused_without_memory,
     ONCE(3, .did = "queued tasks while malloc fails, until one was refused")) {
    loop_open();
    queue(count_run, NULL);
    start_failing(CALL_ALLOC, ENOMEM);
    int accepted = 1;
    while (accepted < 100000 && event_loop_queue(&loop, count_run, NULL))
        accepted++;
    expect_equal(errno, ENOMEM);
    stop_failing(CALL_ALLOC);
    loop_run_turns(1);
    expect_equal(runs, accepted);
}

static void free_and_quit(void *node) {
    note("deferred");
    memset(node, 0xff, sizeof(struct deferred));
    free(node);
    if (++runs == 2)
        quit_task(NULL);
}

static void defer_two(void *unused) {
    (void)unused;
    queue(note_task, "queued-before");
    for (int i = 0; i < 2; i++) {
        struct deferred *node = malloc(sizeof *node);
        event_loop_defer(&loop, node, free_and_quit, node);
    }
    note("returned");
}

Test(tasks, deferred_come_after_those_queued,
     ONCE(3, .did = "had a task queue one task and defer two, each of which frees its own node")) {
    loop_open();
    queue(defer_two, NULL);
    loop_run();
    expect_notes("returned queued-before deferred deferred");
}

static void defer_the_quit(void *node) {
    event_loop_defer(&loop, node, quit_task, NULL);
}

Test(tasks, deferred_do_not_wait_for_an_event,
     ONCE(3, .did = "had a task defer the quit, with nothing else to do")) {
    loop_open();
    struct deferred node;
    queue(defer_the_quit, &node);
    loop_run();
}
#endif
