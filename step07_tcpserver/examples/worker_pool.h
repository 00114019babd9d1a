/* Threads for jobs that are too slow for a loop. A job starts on a connection's loop, waits in a
 * bounded queue, is worked on by one of the threads, and returns to that same loop:
 *
 *     loop:    submit . . . . . . (serves the others) . . . . . . done
 *     worker:         \--> queue --> work --> connection_queue --/
 *
 * The pool has a reference to the connection meanwhile. So the client may leave at any moment, and
 * the end of its input, or a stop, waits for the job. */
#ifndef EXAMPLES_WORKER_POOL_H
#define EXAMPLES_WORKER_POOL_H

#include <sys/queue.h>

#include "connection.h"
#include "thread.h"

/* Make this the first field of a struct from malloc, with the job's input and result after it. The
 * pool frees that block, whether or not the job ran, so it should own nothing else. */
struct job {
    struct connection *conn;
    /* Runs on a worker, unless the connection has closed by then. It must not touch conn->data. */
    void (*work)(struct job *job);
    /* Runs afterwards on the connection's loop, unless the connection has closed by then. */
    void (*done)(struct job *job);

    /* The pool sets these. */
    struct worker_pool *pool;
    STAILQ_ENTRY(job) link;
};

struct worker_pool {
    struct thread *threads; /* worker0, worker1, ... */
    size_t thread_count, max_waiting;

    pthread_mutex_t lock; /* guards the fields below */
    pthread_cond_t job_or_stop, stop;
    STAILQ_HEAD(job_queue, job) queue;
    size_t waiting;
    bool stopping;
};

/* Starts the threads. The pool must not move afterwards. On failure it
 * returns false with errno set, and there is nothing to stop. */
bool worker_pool_start(struct worker_pool *pool, size_t thread_count, size_t max_waiting);

/* Takes the job over, and never blocks. Returns false if max_waiting jobs wait already: then the
 * job still belongs to the caller. Call it on the connection's loop. */
bool worker_pool_submit(struct worker_pool *pool, struct job *job);

/* For a job's work: sleeps for that many nanoseconds, or until the pool is stopped. */
void worker_pool_sleep(struct worker_pool *pool, int64_t duration);

/* Waits for the work under way, joins the threads and frees the pool. Call it once the server has
 * been destroyed: its connections have closed, and so the jobs that still wait are skipped. */
void worker_pool_stop(struct worker_pool *pool);

#endif
