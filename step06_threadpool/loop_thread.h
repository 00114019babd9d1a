/* A thread that does nothing but run an event loop. The loop lives on that thread's stack.
 *
 * Other threads hold a pointer to the loop, so it must not vanish when it pleases. A loop that
 * quits by itself stays in place, refusing tasks, until the owner calls loop_thread_stop. The owner
 * is the thread that started it, and is the only one to call these functions. */
#ifndef ONELOOP_LOOP_THREAD_H
#define ONELOOP_LOOP_THREAD_H

#include "event_loop.h"
#include "thread.h"

/* Runs on a loop's own thread before its first turn. To fail the start, it sets errno and returns
 * false. */
typedef bool (*loop_init_fn)(struct event_loop *loop, void *arg);

struct loop_thread {
    /* The owner sets these. */
    const struct poller_ops *poller;
    loop_init_fn init; /* may be NULL */
    void *arg;         /* for init */

    struct event_loop *loop; /* from the start to the stop; NULL after a failed start or a stop */

    /* Private. */
    struct thread thread;
    int error;            /* this and loop are set before the state leaves STARTING */
    pthread_mutex_t lock; /* guards state, which only ever moves down its list */
    pthread_cond_t changed;
    enum loop_thread_state {
        LOOP_THREAD_STARTING,
        LOOP_THREAD_RUNNING,
        LOOP_THREAD_FINISHED, /* the loop has stopped, or could not start */
        LOOP_THREAD_RELEASED, /* the owner is done with it: the thread may end */
    } state;
};

/* Starts a thread with this name (see thread_start), waits until its loop exists and init has
 * returned, and returns the loop. If the thread, the loop or init fails, it logs "cannot start
 * thread NAME: CAUSE" as an error and returns NULL with errno set, and there is nothing to stop. A
 * run that fails later is logged too, as "cannot wait for events: CAUSE". */
struct event_loop *loop_thread_start(struct loop_thread *self, const char *name);

/* Quits the loop and waits until it has stopped, but leaves it in place, refusing tasks.
 * Harmless if the thread is not running. */
void loop_thread_quit(struct loop_thread *self);

/* Quits the loop, which runs the tasks that it has accepted, and joins the thread. After that the
 * loop is gone. Harmless if the start failed or the thread has been stopped already. */
void loop_thread_stop(struct loop_thread *self);

#endif
