#include "loop_thread.h"

#include <errno.h>
#include <string.h>

#include "log.h"

/* Moves the state on, never back, and tells the other thread. */
static void advance(struct loop_thread *self, enum loop_thread_state state) {
    pthread_mutex_lock(&self->lock);
    if (self->state < state)
        self->state = state;
    pthread_cond_broadcast(&self->changed);
    pthread_mutex_unlock(&self->lock);
}

/* Waits until the state has reached or passed this one. */
static void await(struct loop_thread *self, enum loop_thread_state state) {
    pthread_mutex_lock(&self->lock);
    /* A wakeup proves nothing: it may be for another state, or for no reason at all. */
    while (self->state < state)
        pthread_cond_wait(&self->changed, &self->lock);
    pthread_mutex_unlock(&self->lock);
}

static void run_loop(void *arg) {
    struct loop_thread *self = arg;
    struct event_loop loop;
    bool exists = event_loop_init(&loop, self->poller);
    bool ready = exists;
    if (ready && self->init != NULL)
        ready = self->init(&loop, self->arg);
    if (ready) {
        self->loop = &loop;
        advance(self, LOOP_THREAD_RUNNING);
        if (!event_loop_run(&loop))
            log_error("cannot wait for events: %s", strerror(errno));
    } else {
        self->error = errno;
    }
    advance(self, LOOP_THREAD_FINISHED);
    /* The loop is on this stack, and other threads may still point to it. */
    await(self, LOOP_THREAD_RELEASED);
    self->loop = NULL;
    if (exists)
        event_loop_destroy(&loop);
}

static void release(struct loop_thread *self) {
    advance(self, LOOP_THREAD_RELEASED);
    thread_join(&self->thread);
}

struct event_loop *loop_thread_start(struct loop_thread *self, const char *name) {
    *self = (struct loop_thread){
        .poller = self->poller,
        .init = self->init,
        .arg = self->arg,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .changed = PTHREAD_COND_INITIALIZER,
    };
    if (thread_start(&self->thread, name, run_loop, self)) {
        /* The state says when to look, since a NULL loop could mean "not yet" or "never". */
        await(self, LOOP_THREAD_RUNNING);
        if (self->loop != NULL)
            return self->loop;
        release(self);
        errno = self->error;
    }
    log_error("cannot start thread %s: %s", self->thread.name, strerror(errno));
    return NULL;
}

void loop_thread_quit(struct loop_thread *self) {
    if (self->loop == NULL)
        return;
    event_loop_quit(self->loop);
    await(self, LOOP_THREAD_FINISHED);
}

void loop_thread_stop(struct loop_thread *self) {
    if (self->loop == NULL)
        return;
    event_loop_quit(self->loop);
    release(self);
}
