/* The event loop. It goes round in turns, and each turn does the same five things:
 *
 *     1. wait, until a descriptor is ready or the next timer is due
 *     2. call the handlers of the descriptors that are ready
 *     3. run the timers that are due
 *     4. run the tasks that have been queued
 *     5. run what was deferred, which is where closed things are freed
 *
 * A callback must not block: while it runs, nothing else on the loop does. Waiting, dispatching
 * and closing go on when memory has run out. A function that returns
 * false has set errno. */
#ifndef ONELOOP_EVENT_LOOP_H
#define ONELOOP_EVENT_LOOP_H

#include "channel.h"
#include "poller.h"
#include "timer_queue.h"

struct event_loop {
    /* Callbacks may read these. */
    struct poller poller; /* its ops tell which back end the loop waits with */
    int64_t poll_time;    /* clock_now when this turn's wait returned */

    /* Private. The arrays keep their largest size, so a steady load allocates nothing. */
    struct timer_queue timers;
    struct deferred *deferred;
    struct task_list {
        struct task *tasks;
        size_t count, capacity;
    } queued, spare;
    bool quit, stopped;
};

/* Prepares a loop that waits by means of &poller_epoll or &poller_poll. It must not be moved
 * afterwards. After a failure there is nothing to destroy. */
bool event_loop_init(struct event_loop *loop, const struct poller_ops *poller);

/* Frees the loop. One that never ran first stops, as at the end of event_loop_run. */
void event_loop_destroy(struct event_loop *loop);

/* Takes turns until event_loop_quit, and then stops for good: it refuses new tasks, runs those that
 * are queued, calls the on_close handler of every descriptor that it still has (one that this does
 * not close is left to its owner), and runs what was deferred. Timers that are left never run.
 * Returns false if it stopped because waiting failed; a signal that interrupts a wait is no
 * failure. */
bool event_loop_run(struct event_loop *loop);

/* Makes event_loop_run return after the current turn, or at once if it has not begun. */
void event_loop_quit(struct event_loop *loop);

/* Runs the timer's callback after delay nanoseconds, never sooner, and then at the timer's interval
 * if it has one. A timer that is already waiting is moved. One that a timer's callback starts runs
 * in a later turn, even with a delay of 0. */
bool event_loop_run_after(struct event_loop *loop, struct timer *timer, int64_t delay);

/* After this the timer does not run, even if it is due in this turn. Harmless if it is not
 * waiting. */
void event_loop_cancel(struct event_loop *loop, struct timer *timer);

/* Runs task(arg) exactly once, after the events of the current turn; or in the next turn, which
 * then does not wait, if a task queues it. Tasks run in the order of queueing. Returns false
 * without memory, or with ESHUTDOWN once the loop has stopped: the task will never run, and arg
 * still belongs to the caller. */
bool event_loop_queue(struct event_loop *loop, task_fn task, void *arg);

/* Runs task(arg) once the current callback and every task queued so far have finished: in this
 * turn, or in the next, which then does not wait. So it is the place to free what they may still
 * use. It cannot fail, because the caller lends it the node, which is usually a field of the thing
 * to be freed. */
void event_loop_defer(struct event_loop *loop, struct deferred *node, task_fn task, void *arg);

/* ---- Private ---- */

/* The way from a channel to the poller. Call channel_set_events and channel_close instead. */
bool event_loop_update_channel(struct event_loop *loop, struct channel *channel, unsigned events);
void event_loop_remove_channel(struct event_loop *loop, struct channel *channel);

#endif
