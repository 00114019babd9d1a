#include "unit.h"

#if STEP >= 3
#include "clock.h"
#include "timer_queue.h"

#include <limits.h>

enum { TIMERS = 64 };
static struct timer_queue queue;
static struct timer timers[TIMERS];

static void add(size_t index, int64_t deadline) {
    expect(timer_queue_add(&queue, &timers[index], deadline));
}

/* Returns the index of the timer that comes out, or -1. */
static long pop(int64_t now) {
    const struct timer *timer = timer_queue_pop(&queue, now);
    return timer != NULL ? timer - timers : -1;
}

Test(timer_queue, pops_only_what_is_due,
     ONCE(3, .did = "added timers for the times 30, 10 and 20, and popped at 9, 10 and 30")) {
    const struct resources before = resources_in_use();
    expect_equal(pop(100), -1);
    add(0, 30);
    add(1, 10);
    add(2, 20);
    expect_equal(pop(9), -1);
    expect_equal(pop(10), 1);
    expect_equal(pop(30), 2);
    expect_equal(pop(30), 0);
    expect_equal(pop(30), -1);
    timer_queue_free(&queue);
    expect_no_leak(before);
}

Test(timer_queue, equal_deadlines_keep_their_order,
     ONCE(3, .did = "added 64 timers with one deadline")) {
    for (size_t i = 0; i < TIMERS; i++)
        add(i, 10);
    for (long i = 0; i < TIMERS; i++)
        expect_equal(pop(10), i);
}

Test(timer_queue, orders_deadlines_far_apart,
     ONCE(3, .did = "added deadlines that differ by more than an int holds, the latest first")) {
    const int64_t deadlines[] = {1, 3 * CLOCK_SECOND, (INT64_C(1) << 32) + 1, INT64_C(1) << 53,
                                 INT64_MAX};
    for (size_t i = COUNT_OF(deadlines); i-- > 0;)
        add(i, deadlines[i]);
    for (long i = 0; i < (long)COUNT_OF(deadlines); i++)
        expect_equal(pop(INT64_MAX), i);
}

Test(timer_queue, cancel_affects_no_other,
     ONCE(3, .did = "cancelled timers that were waiting, had run, were cancelled or never added")) {
    timer_queue_cancel(&queue, &timers[9]);
    for (size_t i = 0; i < 4; i++)
        add(i, (int64_t)i);
    expect_equal(pop(9), 0);
    timer_queue_cancel(&queue, &timers[0]);
    timer_queue_cancel(&queue, &timers[2]);
    timer_queue_cancel(&queue, &timers[2]);
    timer_queue_cancel(&queue, &timers[9]);
    expect_equal(pop(9), 1);
    expect_equal(pop(9), 3);
    expect_equal(pop(9), -1);
}

Test(timer_queue, repeat_does_not_drift,
     ONCE(3, .did = "popped a timer with deadline 100 and interval 100 late, at 130")) {
    timers[0].interval = 100;
    add(0, 100);
    expect_equal(pop(130), 0);
    expect_equal(pop(199), -1);
    check(pop(200) == 0, "it is due again at 200", "not yet: it has drifted");
}

Test(timer_queue, repeat_skips_missed_beats,
     ONCE(3, .did = "popped a timer with deadline 100 and interval 100 nine beats late, at 1000")) {
    timers[0].interval = 100;
    add(0, 100);
    expect_equal(pop(1000), 0);
    check(pop(1099) == -1, "nothing is due at 1099", "the timer, again");
    check(pop(1100) == 0, "the timer is due at 1100", "nothing");
}

Test(timer_queue, repeat_saturates, ONCE(3, .did = "popped a timer whose interval is INT64_MAX")) {
    timers[0].interval = INT64_MAX;
    add(0, 200);
    expect_equal(pop(1000), 0);
    check(pop(INT64_MAX - 1) == -1, "it is never due again", "it is due");
}

Test(timer_queue, wait_rounds_up,
     ONCE(3, .did = "asked how long to wait with 0.4 ms left, and at other distances")) {
    expect_equal(timer_queue_wait_ms(&queue, 0), -1);
    const int64_t deadline = CLOCK_SECOND;
    add(0, deadline);
    expect_equal(timer_queue_wait_ms(&queue, deadline - 400000), 1);
    expect_equal(timer_queue_wait_ms(&queue, deadline - 1), 1);
    expect_equal(timer_queue_wait_ms(&queue, deadline - CLOCK_MILLISECOND), 1);
    expect_equal(timer_queue_wait_ms(&queue, deadline - CLOCK_MILLISECOND - 1), 2);
    expect_equal(timer_queue_wait_ms(&queue, deadline), 0);
    expect_equal(timer_queue_wait_ms(&queue, 2 * deadline), 0);
}

Test(timer_queue, wait_fits_an_int,
     ONCE(3, .did = "asked how long to wait for the deadline INT64_MAX")) {
    add(0, INT64_MAX);
    expect_equal(timer_queue_wait_ms(&queue, 0), INT_MAX);
}

Test(timer_queue, survives_without_memory,
     ONCE(3,
          .did =
              "added 5,000 timers, or until one was refused, and moved one, while malloc fails")) {
    static struct timer many[5001];
    add(0, 0);
    start_failing(CALL_ALLOC, ENOMEM);
    size_t added = 0;
    while (added + 1 < COUNT_OF(many) && timer_queue_add(&queue, &many[added], 1))
        added++;
    add(0, 0);
    timer_queue_cancel(&queue, &many[added]);
    expect_equal(pop(1), 0);
    for (size_t i = 0; i < added; i++)
        expect(timer_queue_pop(&queue, 1) == &many[i]);
    expect_equal(pop(1), -1);
}

/* The model: an entry for each timer, searched from end to end. A turn of 0 means not waiting. */
static struct {
    int64_t deadline;
    long turn;
} model[TIMERS];
static long last_turn;

static long model_pop(int64_t now) {
    long first = -1;
    for (long i = 0; i < TIMERS; i++) {
        if (model[i].turn == 0 || model[i].deadline > now)
            continue;
        if (first < 0 || model[i].deadline < model[first].deadline ||
            (model[i].deadline == model[first].deadline && model[i].turn < model[first].turn))
            first = i;
    }
    if (first >= 0) {
        const int64_t interval = timers[first].interval;
        model[first].turn = interval > 0 ? ++last_turn : 0;
        while (interval > 0 && model[first].deadline <= now)
            model[first].deadline += interval;
    }
    return first;
}

Test(timer_queue, agrees_with_a_model,
     ONCE(3, .did = "added, moved, cancelled and popped at random, here and in a plain list")) {
    int64_t now = 0;
    for (size_t i = 0; i < TIMERS; i += 8)
        timers[i].interval = 50 + (int64_t)i;
    uint64_t seed = 1;
    for (int step = 0; step < 30000; step++) {
        const size_t index = random_below(&seed, TIMERS), choice = random_below(&seed, 6);
        if (choice < 3) {
            model[index].deadline = now + (int64_t)random_below(&seed, 200);
            model[index].turn = ++last_turn;
            add(index, model[index].deadline);
        } else if (choice == 3) {
            model[index].turn = 0;
            timer_queue_cancel(&queue, &timers[index]);
        } else {
            now += (int64_t)random_below(&seed, 4);
            const long wanted = model_pop(now), got = pop(now);
            check(got == wanted, "timer %ld (-1 is none)", "timer %ld, at step %d", wanted, got,
                  step);
        }
    }
}
#endif
