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

#include <sys/epoll.h>

#include "timer_queue.h"

/* What to call, with the owner as its argument, when a descriptor is ready. They are called in this
 * order, and each may be NULL. Without on_close, a hang-up or an error counts as the wanted events:
 * the next read or write then meets the end. */
struct io_handlers {
    task_fn on_read;  /* EPOLLIN came, and is still wanted */
    task_fn on_write; /* EPOLLOUT came, and is still wanted */
    task_fn on_close; /* a hang-up or an error came without EPOLLIN, or the loop is stopping */
};

struct event_loop {
    /* Private. The arrays keep their largest size, so a steady load allocates nothing. */
    int epoll_fd;
    struct watch {
        const struct io_handlers *handlers; /* NULL while the descriptor is not watched */
        void *owner;
        unsigned events, revents; /* wanted, and returned by the last wait */
    } * watches;                  /* indexed by descriptor */
    struct epoll_event *events;   /* filled by epoll_wait */
    size_t watch_capacity, event_capacity;
    struct timer_queue timers;
    struct deferred *deferred;
    struct task_list {
        struct task *tasks;
        size_t count, capacity;
    } queued, spare;
    bool quit, stopped;
};

/* Prepares a loop. After a failure there is nothing to destroy. */
bool event_loop_init(struct event_loop *loop);

/* Frees the loop. One that never ran first stops, as at the end of event_loop_run. */
void event_loop_destroy(struct event_loop *loop);

/* Takes turns until event_loop_quit, and then stops for good: it refuses new tasks, runs those that
 * are queued, calls the on_close handler of every descriptor that it still has (one that this does
 * not close is left to its owner), and runs what was deferred. Timers that are left never run.
 * Returns false if it stopped because waiting failed; a signal that interrupts a wait is no
 * failure.
 *
 * One wait may miss some of a crowd of ready descriptors, but after a few turns one finds all. */
bool event_loop_run(struct event_loop *loop);

/* Makes event_loop_run return after the current turn, or at once if it has not begun. */
void event_loop_quit(struct event_loop *loop);

/* Watches fd for events: EPOLLIN, EPOLLOUT or both, with EPOLLET for edge triggering. Call it again
 * to change them; with the same events it makes no system call. A failure changes nothing. */
bool event_loop_watch(struct event_loop *loop, int fd, unsigned events,
                      const struct io_handlers *handlers, void *owner);

/* Stops watching fd, if it is watched; do this before closing it. No handler is called for it
 * afterwards, not even for an event that the current turn has already collected. */
void event_loop_unwatch(struct event_loop *loop, int fd);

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

#endif
