/* Other threads reach a loop, which runs on the test's own thread. */
#include "unit.h"

#if STEP >= 5
#include "loop_fixture.h"

#include <pthread.h>

static void note_thread(void *word) {
    note("%s:%s", (const char *)word, gettid() == getpid() ? "loop" : "other");
}

static void post_the_quit(void) {
    queue(quit_task, NULL);
}

static void quit_directly(void) {
    event_loop_quit(&loop);
}

static void (*interruption)(void);

/* The loop has chosen its timeout by now, so only the eventfd can end the wait. */
static void interrupt_the_wait(void) {
    inject_hook(CALL_WAIT, NULL);
    on_another_thread(interruption);
}

Test(wakeup, a_post_ends_the_wait,
     EACH_POLLER(5, .did = "queued a task from another thread, just as the loop began to sleep")) {
    loop_open();
    interruption = post_the_quit;
    inject_hook(CALL_WAIT, interrupt_the_wait);
    loop_run();
}

Test(wakeup, a_quit_ends_the_wait,
     EACH_POLLER(5, .did = "quit from another thread, just as the loop began to sleep")) {
    loop_open();
    interruption = quit_directly;
    inject_hook(CALL_WAIT, interrupt_the_wait);
    loop_run();
}

static void have_the_quit_posted(void *unused) {
    (void)unused;
    on_another_thread(post_the_quit);
}

static void post_a_task_that_waits(void) {
    queue(have_the_quit_posted, NULL);
}

Test(wakeup, a_post_during_the_tasks_is_not_lost,
     EACH_POLLER(5, .did = "queued a task from another thread while the loop was running a task")) {
    loop_open();
    on_another_thread(post_a_task_that_waits);
    loop_run();
}

static void post_a_thousand(void) {
    for (int i = 0; i < 1000; i++)
        expect(event_loop_queue(&loop, empty_task, NULL)); /* queue would hide its calls */
}

Test(wakeup, one_is_enough_for_many_posts,
     ONCE(5, .did = "queued 1,000 tasks from another thread before the loop took any")) {
    loop_open();
    on_another_thread(post_a_thousand);
    const long eventfd_writes = inject_calls(inject_self, CALL_EVENTFD_WRITE);
    expect_range(eventfd_writes, 0, 1);
    loop_run_turns(1);
}

static void beat(void *timer) {
    static int beats;
    if (++beats == 10)
        quit_task(NULL);
    expect(event_loop_run_after(&loop, timer, 3 * CLOCK_MILLISECOND));
}

Test(wakeup, the_loop_sleeps_again,
     EACH_POLLER(5, .did = "woke the loop once, and counted its waits during ten timers of 3 ms")) {
    loop_open();
    struct timer timer = {.callback = beat, .arg = &timer};
    expect(event_loop_run_after(&loop, &timer, 0));
    interruption = post_a_thousand;
    inject_hook(CALL_WAIT, interrupt_the_wait);
    loop_run();
    expect_range(waits(), 10, 25);
}

static void run_from_outside(void) {
    expect(!event_loop_in_thread(&loop) && event_loop_current() == NULL);
    expect(event_loop_run_in_loop(&loop, note_thread, (void *)"far"));
}

Test(wakeup, run_in_loop_queues_only_from_another_thread,
     ONCE(5, .did = "called event_loop_run_in_loop from another thread, and from the loop's own")) {
    loop_open();
    on_another_thread(run_from_outside);
    expect(event_loop_in_thread(&loop));
    expect(event_loop_run_in_loop(&loop, note_thread, (void *)"near"));
    expect_notes("near:loop");
    loop_run_turns(1);
    expect_notes("far:loop");
}

Test(wakeup, a_thread_has_one_loop,
     ONCE(5,
          .did = "initialised a second loop on one thread, before and after the first was gone")) {
    struct event_loop second;
    loop_open();
    expect_error(!loop_init(&second), EBUSY);
    expect(event_loop_current() == &loop);
    event_loop_destroy(&loop);
    expect(event_loop_current() == NULL && loop_init(&second));
    event_loop_destroy(&second);
}

static void start_a_timer(void) {
    static struct timer timer = {.callback = empty_task};
    event_loop_run_after(&loop, &timer, 0);
}

static void watch_a_socket(void) {
    static struct probe probe;
    probe_open(&probe, POLLIN);
}

static void trespass(void) {
    loop_open();
    on_another_thread(interruption);
}

Test(wakeup, the_wrong_thread_meets_an_assertion,
     ONCE(5,
          .did = "started a timer, and watched a socket, from a thread that is not the loop's")) {
    interruption = post_the_quit; /* which any thread may do */
    expect(!is_fatal(trespass));
    interruption = start_a_timer;
    expect(is_fatal(trespass));
    interruption = watch_a_socket;
    expect(is_fatal(trespass));
}

enum { POSTERS = 4, POSTS = 5000 };

/* A task's argument is one of its poster's tickets, which is set when the task has run. */
static bool tickets[POSTERS][POSTS];
static int accepted[POSTERS], runs, runs_until_the_quit;

static void punch_ticket(void *arg) {
    bool *ticket = arg;
    const bool first = ((uintptr_t)ticket - (uintptr_t)tickets) % POSTS == 0;
    check(!*ticket && (first || ticket[-1]), "each poster's tasks run once and in order",
          "one ran %s", *ticket ? "twice" : "before an earlier one");
    *ticket = true;
    if (++runs == runs_until_the_quit)
        quit_task(NULL);
}

static void *post_until_refused(void *arg) {
    int *count = arg;
    while (*count < POSTS &&
           event_loop_queue(&loop, punch_ticket, &tickets[count - accepted][*count]))
        ++*count;
    if (*count < POSTS)
        expect_equal(errno, ESHUTDOWN);
    return NULL;
}

static void race_posters(int quit_after) {
    memset(tickets, 0, sizeof tickets);
    memset(accepted, 0, sizeof accepted);
    runs = 0;
    runs_until_the_quit = quit_after;
    loop_open();
    pthread_t threads[POSTERS];
    for (int i = 0; i < POSTERS; i++)
        expect(pthread_create(&threads[i], NULL, post_until_refused, &accepted[i]) == 0);
    expect(event_loop_run(&loop));
    int all_accepted = 0;
    for (int i = 0; i < POSTERS; i++) {
        pthread_join(threads[i], NULL);
        all_accepted += accepted[i];
    }
    expect_equal(runs, all_accepted);
    event_loop_destroy(&loop);
    expect_equal(inject_self->bad_wakeups, 0);
}

Test(wakeup, many_threads_post_at_once,
     EACH_POLLER(5, .did = "had four threads queue 5,000 tasks each")) {
    race_posters(POSTERS * POSTS);
}

Test(wakeup, posts_race_with_the_stop,
     ONCE(5,
          .did = "quit a loop at its first task, 10 times, while four threads went on posting")) {
    for (int round = 0; round < 10; round++)
        race_posters(1);
}

static void post_too_late(void) {
    expect_error(!event_loop_queue(&loop, note_task, (void *)"refused"), ESHUTDOWN);
    expect_error(!event_loop_run_in_loop(&loop, note_task, (void *)"refused"), ESHUTDOWN);
    event_loop_quit(&loop);
}

static void have_posted_too_late(void *unused) {
    (void)unused;
    on_another_thread(post_too_late);
    note("last");
}

Test(wakeup, a_stopping_loop_refuses_posts,
     ONCE(5, .did = "posted from another thread during the loop's last batch, and after it")) {
    loop_open();
    queue(have_posted_too_late, NULL);
    event_loop_quit(&loop);
    expect(event_loop_run(&loop));
    on_another_thread(post_too_late);
    event_loop_destroy(&loop);
    expect_notes("last");
    expect_equal(inject_self->bad_wakeups, 0);
}
#endif
