#include "thread.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

static atomic_uint unnamed_threads;
static _Thread_local pid_t own_tid;
static _Thread_local const char *own_name = "main";

pid_t thread_tid(void) {
    if (own_tid == 0)
        own_tid = gettid();
    return own_tid;
}

const char *thread_name(void) {
    return own_name;
}

static void *thread_main(void *arg) {
    struct thread *thread = arg;
    own_name = thread->name;
    pthread_setname_np(pthread_self(), thread->name);
    thread->tid = thread_tid();
    sem_post(&thread->started);
    thread->task.run(thread->task.arg);
    return NULL;
}

bool thread_start(struct thread *thread, const char *name, task_fn run, void *arg) {
    *thread = (struct thread){.task = {run, arg}};
    if (name != NULL) {
        snprintf(thread->name, sizeof thread->name, "%s", name);
    } else {
        unsigned number = atomic_fetch_add(&unnamed_threads, 1) + 1;
        snprintf(thread->name, sizeof thread->name, "Thread%u", number % 1000000000);
    }

    sem_init(&thread->started, 0, 0);
    int error = pthread_create(&thread->handle, NULL, thread_main, thread);
    /* A semaphore remembers a post, so it does not matter which thread gets there first. */
    while (error == 0 && sem_wait(&thread->started) < 0 && errno == EINTR)
        continue;
    sem_destroy(&thread->started);
    errno = error; /* a pthread function returns its error; what it leaves in errno means nothing */
    return error == 0;
}

void thread_join(struct thread *thread) {
    pthread_join(thread->handle, NULL);
}
