/* A pool of loop threads: one loop per thread. It is started from a base loop, which serves in
 * their place when there are none. Only the base loop's thread may call these functions, unless the
 * comment says otherwise. */
#ifndef ONELOOP_LOOP_POOL_H
#define ONELOOP_LOOP_POOL_H

#include "loop_thread.h"

struct loop_pool {
    /* The owner sets these, and zeroes the rest. */
    const char *name; /* "io" names the threads io0, io1, ...; only its first 12 bytes are used */
    size_t thread_count;
    loop_init_fn init; /* runs once on each serving loop, one after the other; may be NULL */
    void *arg;         /* for init */

    /* All the serving loops: the threads', or the base loop alone. Any thread may read these two
     * between the start and the stop. */
    struct event_loop **loops;
    size_t loop_count;

    /* Private. */
    struct loop_thread *threads;
    size_t next;
};

/* Starts the threads, with the same kind of poller as base, and returns once every loop is ready.
 * With no threads, base is the one serving loop, and gets the init callback. On failure it stops
 * those that started, and returns false with errno set. */
bool loop_pool_start(struct loop_pool *pool, struct event_loop *base);

/* The serving loops in turn: 0, 1, ..., loop_count - 1, and then 0 again. */
struct event_loop *loop_pool_next(struct loop_pool *pool);

/* The index in loops of the calling thread's loop, which must be one of them. It is the key to
 * whatever is kept for each loop. Not for use in init, when loops is still being filled. */
size_t loop_pool_index(const struct loop_pool *pool);

/* Logs each serving loop's counters. */
void loop_pool_log_stats(const struct loop_pool *pool);

/* Stops and joins the threads, and frees the pool; the base loop is left alone. Every loop has
 * stopped before the first is destroyed, so they may post to each other to the last. Harmless if
 * the pool is not running. */
void loop_pool_stop(struct loop_pool *pool);

#endif
