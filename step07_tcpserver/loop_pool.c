#include "loop_pool.h"

#include <assert.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

static bool start_loops(struct loop_pool *pool, struct event_loop *base) {
    if (pool->thread_count == 0) {
        pool->loops[0] = base;
        return pool->init == NULL || pool->init(base, pool->arg);
    }
    pool->threads = calloc(pool->thread_count, sizeof *pool->threads);
    if (pool->threads == NULL)
        return false;
    for (size_t i = 0; i < pool->thread_count; i++) {
        char name[40];
        snprintf(name, sizeof name, "%.12s%zu", pool->name, i); /* cut the name, not the index */
        pool->threads[i] =
            (struct loop_thread){.poller = base->poller.ops, .init = pool->init, .arg = pool->arg};
        pool->loops[i] = loop_thread_start(&pool->threads[i], name);
        if (pool->loops[i] == NULL)
            return false;
    }
    return true;
}

bool loop_pool_start(struct loop_pool *pool, struct event_loop *base) {
    pool->loop_count = pool->thread_count > 0 ? pool->thread_count : 1;
    pool->loops = calloc(pool->loop_count, sizeof *pool->loops);
    if (pool->loops != NULL && start_loops(pool, base))
        return true;
    int error = errno;
    loop_pool_stop(pool);
    errno = error;
    return false;
}

struct event_loop *loop_pool_next(struct loop_pool *pool) {
    struct event_loop *loop = pool->loops[pool->next];
    pool->next++;
    if (pool->next >= pool->loop_count)
        pool->next = 0;
    return loop;
}

size_t loop_pool_index(const struct loop_pool *pool) {
    size_t index = 0;
    while (index < pool->loop_count && pool->loops[index] != event_loop_current())
        index++;
    assert(index < pool->loop_count);
    return index;
}

void loop_pool_log_stats(const struct loop_pool *pool) {
    for (size_t i = 0; i < pool->loop_count; i++)
        loop_stats_log(&pool->loops[i]->stats, pool->loops[i]->name);
}

void loop_pool_stop(struct loop_pool *pool) {
    size_t count = pool->threads != NULL ? pool->thread_count : 0;
    for (size_t i = 0; i < count; i++)
        loop_thread_quit(&pool->threads[i]);
    for (size_t i = 0; i < count; i++)
        loop_thread_stop(&pool->threads[i]);
    free(pool->threads);
    free(pool->loops);
    pool->threads = NULL;
    pool->loops = NULL;
    pool->loop_count = 0;
    pool->next = 0;
}
