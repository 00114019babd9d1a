/* The heap's shape, as timer_queue.h lays it down. These tests need no pop. */
#include "unit.h"

#if STEP >= 3
#include "timer_queue.h"

enum { TIMERS = 40 };
static struct timer_queue queue;
static struct timer timers[TIMERS];

static void expect_a_heap_of(size_t count) {
    expect_equal(queue.count, (long long)count);
    for (size_t i = 1; i <= count; i++) {
        check(queue.heap[i] != NULL && queue.heap[i]->position == i,
              "heap[%zu] holds a timer whose position says so", "it does not", i);
        if (i > 1)
            check(queue.heap[i / 2]->deadline <= queue.heap[i]->deadline,
                  "heap[%zu] is due no later than its child, heap[%zu]", "the deadlines %d and %d",
                  i / 2, i, (int)queue.heap[i / 2]->deadline, (int)queue.heap[i]->deadline);
    }
}

static void add_all(void) {
    for (size_t i = 0; i < TIMERS; i++) {
        expect(timer_queue_add(&queue, &timers[i], (int64_t)((i * 17 + 9) % TIMERS)));
        expect_a_heap_of(i + 1);
    }
}

Test(timer_queue, adding_keeps_the_heap,
     ONCE(3, .did = "added 40 timers in no order, and looked at the heap after each")) {
    add_all();
}

Test(timer_queue, cancelling_keeps_the_heap,
     ONCE(3, .did = "cancelled 40 timers in no order, each twice, and looked at the heap")) {
    add_all();
    for (size_t i = 0; i < TIMERS; i++) {
        struct timer *timer = &timers[i * 7 % TIMERS];
        timer_queue_cancel(&queue, timer);
        expect_equal(timer->position, 0);
        timer_queue_cancel(&queue, timer);
        expect_a_heap_of(TIMERS - i - 1);
    }
}
#endif
