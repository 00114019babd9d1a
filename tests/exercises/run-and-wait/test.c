#include "support/test.h"
#include "support/inject.h"

#include <errno.h>

#include "loop_thread.h"

/* Weak, so that the tests link, and can say what is missing, before it has been written. */
bool event_loop_run_and_wait(struct event_loop *loop, task_fn task, void *arg)
    __attribute__((weak));

static struct loop_thread io = {.poller = &poller_epoll};

static void start(void) {
    check(event_loop_run_and_wait != NULL, "event_loop_run_and_wait", "no such function");
    check(loop_thread_start(&io, "io") != NULL, "a loop thread", "errno %d", errno);
}

static void stop(void) {
    loop_thread_stop(&io);
}

#define WITH_LOOP(...) FROM(5, .modes = MODE_DEFAULT, __VA_ARGS__), .init = start, .fini = stop

static void count(void *arg) {
    check(event_loop_in_thread(io.loop), "the task runs on the loop's thread", "on another");
    ++*(int *)arg;
}

static void count_slowly(void *arg) {
    test_sleep(0.05);
    count(arg);
}

static void expect_one_run(task_fn task) {
    int runs = 0;
    check(event_loop_run_and_wait(io.loop, task, &runs), "true", "false, with errno %d", errno);
    check(runs == 1, "the task has run once by the time of the return", "%d times", runs);
}

Test(run_and_wait, returns_after_the_task,
     WITH_LOOP(.did = "ran a slow task, with the wait interrupted three times")) {
    inject(inject_self, CALL_SEM_WAIT, (struct fault){.error = EINTR, .times = 3});
    inject(inject_self, CALL_COND_WAIT, (struct fault){.error = EINTR, .times = 3});
    expect_one_run(count_slowly);
}

static void call_again(void *arg) {
    expect_one_run(count);
    count(arg);
}

Test(run_and_wait, works_on_the_loops_own_thread,
     WITH_LOOP(.did = "called it from a task of the same loop")) {
    expect_one_run(call_again);
}

static void call_often(void *arg) {
    (void)arg;
    for (int i = 0; i < 200; i++)
        expect_one_run(count);
}

Test(run_and_wait, keeps_callers_apart, WITH_LOOP(.did = "called it from four threads at once")) {
    struct thread callers[4];
    for (int i = 0; i < 4; i++)
        check(thread_start(&callers[i], NULL, call_often, NULL), "a thread", "errno %d", errno);
    for (int i = 0; i < 4; i++)
        thread_join(&callers[i]);
}

Test(run_and_wait, is_refused_by_a_stopped_loop,
     WITH_LOOP(.did = "quit the loop, and called it until it was refused")) {
    int runs = 0;
    int accepted = 0;
    event_loop_quit(io.loop);
    while (event_loop_run_and_wait(io.loop, count, &runs))
        check(runs == ++accepted, "true only if the task has run", "true without that");
    check(errno == ESHUTDOWN, "errno is ESHUTDOWN", "%d", errno);
    check(runs == accepted, "a refused task does not run", "it ran");
}
