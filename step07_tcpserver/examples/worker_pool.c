#include "worker_pool.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#include "clock.h"

bool worker_pool_submit(struct worker_pool *pool, struct job *job) {
    pthread_mutex_lock(&pool->lock);
    bool has_room = pool->waiting < pool->max_waiting;
    if (has_room) {
        connection_hold(job->conn);
        job->pool = pool;
        STAILQ_INSERT_TAIL(&pool->queue, job, link);
        pool->waiting++;
        pthread_cond_signal(&pool->job_or_stop);
    }
    pthread_mutex_unlock(&pool->lock);
    return has_room;
}

/* Waits for a job. Returns NULL once the pool is stopping and the queue is empty. */
static struct job *take_job(struct worker_pool *pool) {
    pthread_mutex_lock(&pool->lock);
    while (pool->waiting == 0 && !pool->stopping)
        pthread_cond_wait(&pool->job_or_stop, &pool->lock);
    struct job *job = STAILQ_FIRST(&pool->queue);
    if (job != NULL) {
        STAILQ_REMOVE_HEAD(&pool->queue, link);
        pool->waiting--;
    }
    pthread_mutex_unlock(&pool->lock);
    return job;
}

/* On the loop. It needs no reference: what connection_queue has taken runs before on_close. */
static void finish_job(void *arg) {
    struct job *job = arg;
    if (job->conn->state != CONNECTION_DISCONNECTED)
        job->done(job);
    free(job);
}

static void run_worker(void *arg) {
    for (struct job *job = take_job(arg); job != NULL; job = take_job(arg)) {
        struct connection *conn = job->conn; /* once queued, the job may be freed at any moment */
        if (conn->state != CONNECTION_DISCONNECTED)
            job->work(job);
        if (!connection_queue(conn, finish_job, job)) {
            connection_abort(conn); /* if it is still open, its reply is lost */
            free(job);
        }
        connection_release(conn);
    }
}

void worker_pool_sleep(struct worker_pool *pool, int64_t duration) {
    int64_t end = clock_add(clock_now(), duration);
    const struct timespec deadline = {.tv_sec = end / CLOCK_SECOND, .tv_nsec = end % CLOCK_SECOND};
    pthread_mutex_lock(&pool->lock);
    while (!pool->stopping &&
           pthread_cond_clockwait(&pool->stop, &pool->lock, CLOCK_MONOTONIC, &deadline) == 0)
        continue;
    pthread_mutex_unlock(&pool->lock);
}

bool worker_pool_start(struct worker_pool *pool, size_t thread_count, size_t max_waiting) {
    *pool = (struct worker_pool){.threads = calloc(thread_count, sizeof *pool->threads),
                                 .max_waiting = max_waiting,
                                 .lock = PTHREAD_MUTEX_INITIALIZER,
                                 .job_or_stop = PTHREAD_COND_INITIALIZER,
                                 .stop = PTHREAD_COND_INITIALIZER};
    if (pool->threads == NULL)
        return false;
    STAILQ_INIT(&pool->queue);
    for (; pool->thread_count < thread_count; pool->thread_count++) {
        char name[32];
        snprintf(name, sizeof name, "worker%zu", pool->thread_count);
        if (!thread_start(&pool->threads[pool->thread_count], name, run_worker, pool)) {
            int error = errno;
            worker_pool_stop(pool);
            errno = error;
            return false;
        }
    }
    return true;
}

void worker_pool_stop(struct worker_pool *pool) {
    pthread_mutex_lock(&pool->lock);
    pool->stopping = true;
    pthread_cond_broadcast(&pool->job_or_stop);
    pthread_cond_broadcast(&pool->stop);
    pthread_mutex_unlock(&pool->lock);
    for (size_t i = 0; i < pool->thread_count; i++)
        thread_join(&pool->threads[i]);
    free(pool->threads);
    pthread_cond_destroy(&pool->job_or_stop);
    pthread_cond_destroy(&pool->stop);
    pthread_mutex_destroy(&pool->lock);
}
