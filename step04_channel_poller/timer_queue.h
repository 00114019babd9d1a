/* Timers in order of deadline, and first in, first out among equal deadlines. A zeroed queue is
 * empty. It reads no clock and calls no callback: the event loop does both. */
#ifndef ONELOOP_TIMER_QUEUE_H
#define ONELOOP_TIMER_QUEUE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "task.h"

/* A timer belongs to its user, who sets the first three fields and zeroes the rest. While it is in
 * a queue it must not be moved, overwritten or freed: cancel it first. */
struct timer {
    task_fn callback;
    void *arg;
    int64_t interval; /* between repeats; 0 for a timer that runs once */

    int64_t deadline; /* set by the queue; anyone may read it */

    /* Private. */
    uint64_t sequence; /* orders equal deadlines */
    size_t position;   /* its index in the heap; 0 while it is in none */
};

struct timer_queue {
    /* Private. A binary min-heap: its top, the next timer due, is heap[1], and the children of
     * heap[i] are heap[2i] and heap[2i + 1]. Adding and cancelling take O(log n) steps. */
    struct timer **heap;
    size_t count, capacity;
    uint64_t next_sequence;
};

/* Adds a timer, or moves one that is already there, behind any others with that deadline. Without
 * memory it returns false and has changed nothing; a move needs no memory. */
bool timer_queue_add(struct timer_queue *queue, struct timer *timer, int64_t deadline);

/* Takes a timer out. Harmless if it has run, has been cancelled, or was never added. */
void timer_queue_cancel(struct timer_queue *queue, struct timer *timer);

/* Takes out the first timer whose deadline is at or before now, or returns NULL. A repeating timer
 * is put back at once, for the first of deadline + interval, deadline + 2 * interval, ... that lies
 * after now: it does not drift, and it does not make up for beats that it missed. A deadline that
 * would overflow is INT64_MAX: see clock_add. */
struct timer *timer_queue_pop(struct timer_queue *queue, int64_t now);

/* Milliseconds from now to the first deadline, rounded up and at most INT_MAX; 0 if it has passed;
 * -1, which tells epoll_wait to wait for ever, if the queue is empty. A deadline may be INT64_MAX,
 * so the rounding must not overflow. */
int timer_queue_wait_ms(const struct timer_queue *queue, int64_t now);

/* Frees the queue. It does not touch the timers that are left, which may be gone already. */
void timer_queue_free(struct timer_queue *queue);

#endif
