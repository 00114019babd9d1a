/* A thread with a name and a known tid: the number by which the kernel, top -H and gdb know it. */
#ifndef ONELOOP_THREAD_H
#define ONELOOP_THREAD_H

#include <pthread.h>
#include <semaphore.h>
#include <stdbool.h>
#include <sys/types.h>

#include "task.h"

struct thread {
    /* thread_start sets these; anyone may read them. */
    char name[16]; /* Linux keeps 15 bytes of a thread's name */
    pid_t tid;

    /* Private. */
    pthread_t handle;
    struct task task;
    sem_t started;
};

/* Runs run(arg) on a new thread, and returns only once that thread has taken its name and stored
 * its tid in *thread, even if a signal interrupts the wait. A long name is cut to fit; with NULL
 * the threads are called Thread1, Thread2 and so on. *thread must stay where it is until
 * thread_join. Returns false, with errno set and nothing to join, on failure. */
bool thread_start(struct thread *thread, const char *name, task_fn run, void *arg);

/* Waits for the thread to end. Call it exactly once for each thread that started. */
void thread_join(struct thread *thread);

/* The calling thread's tid. It asks the kernel only once, so a forked child must not call it. */
pid_t thread_tid(void);

/* The calling thread's name, or "main" if thread_start did not start it. */
const char *thread_name(void);

#endif
