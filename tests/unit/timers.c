/* Timers in a running loop. Most tests stop the clock and move it by hand. */
#include "unit.h"

#if STEP >= 3
#include "loop_fixture.h"

#include <limits.h>

static struct timer a = {.callback = note_task, .arg = (void *)"a"};
static struct timer b = {.callback = note_task, .arg = (void *)"b"};
static struct timer c = {.callback = note_task, .arg = (void *)"c"};

static void open_with_stopped_clock(void) {
    inject_self->frozen_ns = CLOCK_SECOND;
    inject_self->tick_ns = 1; /* so that a timer may be a nanosecond late */
    loop_open();
}

static void start(struct timer *timer, int64_t ms) {
    expect(event_loop_run_after(&loop, timer, ms * CLOCK_MILLISECOND));
}

/* Notes the time at the end of each turn: 0, 10, ... 50 ms. */
static bool tick(int turn) {
    note("%d", (turn - 1) * 10);
    inject_self->advanced_ns += 10 * CLOCK_MILLISECOND;
    return turn <= 5;
}

Test(timers, run_when_due,
     ONCE(3, .did = "started timers for 21, 20 and 20 ms, and moved the clock 10 ms a turn")) {
    open_with_stopped_clock();
    start(&c, 21);
    start(&a, 20);
    start(&b, 20);
    loop_run_while(tick);
    expect_notes("0 10 a b 20 c 30 40 50");
}

Test(timers, starting_again_moves, ONCE(3, .did = "started one timer for 10 ms, and then for 30")) {
    open_with_stopped_clock();
    start(&a, 10);
    start(&a, 30);
    loop_run_while(tick);
    expect_notes("0 10 20 a 30 40 50");
}

Test(timers, repeat_on_the_beat,
     ONCE(3, .did = "repeated a timer every 15 ms, with a turn every 10")) {
    open_with_stopped_clock();
    a.interval = 15 * CLOCK_MILLISECOND;
    start(&a, 15);
    loop_run_while(tick);
    expect_notes("0 10 a 20 a 30 40 a 50");
}

static void cancel_a_and_b(void *word) {
    note_task(word);
    event_loop_cancel(&loop, &a);
    event_loop_cancel(&loop, &b);
}

Test(timers, cancelled_in_the_same_turn_never_run,
     ONCE(3, .did = "had a repeating timer cancel itself and the next of three that were due")) {
    open_with_stopped_clock();
    a.callback = cancel_a_and_b;
    a.interval = 10 * CLOCK_MILLISECOND;
    start(&a, 10);
    start(&b, 10);
    start(&c, 10);
    loop_run_while(tick);
    expect_notes("0 a c 10 20 30 40 50");
}

static void restart_at_once(void *word) {
    static int runs;
    check(++runs < 100, "one run a turn", "%d runs, and the turn has not ended", runs);
    note_task(word);
    start(&a, 0);
}

Test(timers, cannot_keep_a_turn_from_ending,
     ONCE(3, .did = "had a timer restart itself with a delay of 0, while the clock stood still")) {
    open_with_stopped_clock();
    a.callback = restart_at_once;
    start(&a, 10);
    loop_run_while(tick);
    expect_notes("0 a 10 a 20 a 30 a 40 a 50");
}

static void free_timer(void *timer) {
    note("freed");
    memset(timer, 0x7f, sizeof(struct timer));
    free(timer);
}

Test(timers, may_free_themselves,
     ONCE(3, .did = "had a timer that runs once free itself in its callback")) {
    open_with_stopped_clock();
    struct timer *timer = malloc(sizeof *timer);
    *timer = (struct timer){.callback = free_timer, .arg = timer};
    start(timer, 10);
    loop_run_while(tick);
    expect_notes("0 freed 10 20 30 40 50");
}

/* The timeout of a loop's first wait, when its one timer has this delay. */
static int wait_for_delay(int64_t delay) {
    open_with_stopped_clock();
    struct timer timer = a;
    expect(event_loop_run_after(&loop, &timer, delay));
    inject_self->date_shift_ns += 3600 * CLOCK_SECOND;
    struct probe probe = {.on_read = quit_on_read};
    probe_open_readable(&probe);
    loop_run();
    expect_notes("");
    return inject_self->last_wait_ms;
}

Test(timers, set_the_wait,
     EACH_POLLER(3,
                 .did = "changed the date, and looked at the wait for 0.4 ms, 5 s and INT64_MAX")) {
    expect_equal(wait_for_delay(400000), 1);
    expect_range(wait_for_delay(5 * CLOCK_SECOND), 5000, 5001);
    const int for_ever = wait_for_delay(INT64_MAX);
    expect(for_ever == INT_MAX || for_ever == -1);
}

Test(timers, end_a_real_wait,
     EACH_POLLER(3, .did = "slept until a timer of 5.4 ms, on the real clock")) {
    loop_open();
    struct timer timer = {.callback = quit_task};
    const int64_t started = clock_now();
    expect(event_loop_run_after(&loop, &timer, 5400000));
    loop_run();
    expect_range(clock_now() - started, 5400000, INT64_MAX);
    expect_range(waits(), 1, 3);
}
#endif
