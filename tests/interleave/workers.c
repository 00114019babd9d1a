/* The examples' worker pool. */
#include "interleave/connected.h"

#include "clock.h"
#include "worker_pool.h"

static struct worker_pool pool;
static int submitted, finished;

static void work(struct job *job) {
    (void)job;
    expect(event_loop_current() == NULL, "work runs on a worker");
}

static void done(struct job *job) {
    expect(event_loop_current() == loop && !closed, "done runs on the loop, before on_close");
    finished++;
    if (finished == submitted)
        connection_force_close(job->conn);
}

static const struct job *last_job;

static void submit(void (*how)(struct job *job)) {
    struct job *job = malloc(sizeof *job);
    *job = (struct job){.conn = conn, .work = how, .done = done};
    last_job = job;
    submitted++;
    expect(worker_pool_submit(&pool, job), "a pool with room accepts a job");
}

static void serve_with_workers(size_t thread_count, void (*then)(void)) {
    prepare();
    expect(worker_pool_start(&pool, thread_count, 2), "worker_pool_start succeeds");
    start(then);
    serve_and_vanish();
    worker_pool_stop(&pool);
    expect(is_freed(last_job), "the pool frees each job");
    expect(is_freed(conn), "the pool releases the connection");
}

static void submit_two(void) {
    submit(work);
    submit(work);
}

static void jobs_against_sleep(void) {
    serve_with_workers(1, submit_two);
    expect(finished == 2, "each job of an open connection is done");
}

Test(interleave, jobs_against_sleep,
     SCENARIO(7, .did = "give two jobs to a worker, and wait for both to come back")) {
    explore(jobs_against_sleep);
}

static void submit_and_close(void) {
    submit(work);
    connection_force_close(conn);
}

static void job_against_close(void) {
    serve_with_workers(1, submit_and_close);
}

Test(interleave, job_against_close,
     SCENARIO(7, .did = "give a job to a worker, and close its connection")) {
    explore(job_against_close);
}

static void sleep_an_hour(struct job *job) {
    worker_pool_sleep(job->pool, 3600 * CLOCK_SECOND);
}

static void submit_and_quit(void) {
    submit(sleep_an_hour);
    event_loop_quit(loop);
}

static void workers_against_stop(void) {
    const int64_t began = clock_now();
    serve_with_workers(2, submit_and_quit);
    expect(clock_now() - began < 3600 * CLOCK_SECOND, "a stop ends a worker's sleep");
}

Test(interleave, workers_against_stop,
     SCENARIO(7, .did = "stop a pool with one idle worker, and one whose job sleeps")) {
    explore(workers_against_stop);
}
