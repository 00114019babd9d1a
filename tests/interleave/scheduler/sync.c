/* Stand-ins for threads and for what they wait on. Only one thread runs, so none needs a real lock.
 * A mutex or a semaphore keeps its state in glibc's own fields, where a debugger shows it. */
#include "scheduler.h"

#include <errno.h>
#include <semaphore.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { FIRST_TID = 1000, DESTROYED = -1 };

static pid_t own_tid(void) {
    return FIRST_TID + (pid_t)(self - actors);
}

/* All clocks show the same time. */
static int64_t deadline_at(const struct timespec *time) {
    if (!time || time->tv_sec >= INT64_MAX / 1000000000)
        return 0;
    return time->tv_sec * 1000000000 + time->tv_nsec + 1;
}

/* ---- Threads ---- */

static struct actor *actor_of(pthread_t thread) {
    if (thread - FIRST_TID >= (pthread_t)actor_count)
        fail(NULL, "a pthread_t that names no thread");
    return &actors[thread - FIRST_TID];
}

WRAP(int, pthread_create, pthread_t *thread, const void *attr, void *(*start)(void *), void *arg) {
    HERE();
    (void)attr;
    take_step((struct step){.text = "starts a thread", .object = actors});
    *thread = FIRST_TID + (pthread_t)(start_actor("new thread", start, arg) - actors);
    self->published = true;
    return 0;
}

static bool has_ended(struct step *step) {
    return ((const struct actor *)step->subject)->ended;
}

WRAP(int, pthread_join, pthread_t thread, void **result) {
    HERE();
    struct actor *actor = actor_of(thread);
    take_step((struct step){.text = "joins",
                            .waiting = "sleeps in pthread_join",
                            .ready = has_ended,
                            .subject = actor});
    if (result)
        *result = actor->result;
    return 0;
}

WRAP(void, pthread_exit, void *result) {
    self->result = result;
    end_actor();
}

WRAP(int, pthread_setname_np, pthread_t thread, const char *name) {
    struct actor *actor = actor_of(thread);
    strncpy(actor->name, name, sizeof actor->name - 1);
    if (actor == self)
        context_name(name);
    return 0;
}

WRAP(pthread_t, pthread_self, void) {
    return (pthread_t)own_tid();
}

WRAP(pid_t, gettid, void) {
    return own_tid();
}

WRAP(long, syscall, long number, ...) {
    HERE();
    if (number != SYS_gettid)
        cannot_model(number == SYS_futex ? "a futex" : "a call of syscall");
    return own_tid();
}

WRAP(int, sched_yield, void) {
    HERE();
    take_step((struct step){.text = "yields", .yields = true});
    return 0;
}

/* ---- Mutexes ---- */

static void check_mutex(const pthread_mutex_t *mutex) {
    memory_check(mutex, sizeof(pthread_mutex_t));
    if (mutex->__data.__kind == DESTROYED)
        fail(mutex, "use of a mutex that has been destroyed");
}

static bool may_lock_again(const pthread_mutex_t *mutex) {
    return mutex->__data.__owner == own_tid() && mutex->__data.__kind == PTHREAD_MUTEX_RECURSIVE;
}

static int acquire(pthread_mutex_t *mutex) {
    check_mutex(mutex);
    mutex->__data.__owner = own_tid();
    mutex->__data.__count++;
    return 0;
}

static void release(pthread_mutex_t *mutex) {
    check_mutex(mutex);
    if (mutex->__data.__owner != own_tid())
        fail(NULL, "a thread gives up a mutex that it has not locked");
    if (--mutex->__data.__count == 0)
        mutex->__data.__owner = 0;
}

WRAP(int, pthread_mutex_init, pthread_mutex_t *mutex, const pthread_mutexattr_t *attributes) {
    HERE();
    take_step((struct step){.text = "makes the mutex", .object = mutex});
    return pthread_mutex_init(mutex, attributes);
}

WRAP(int, pthread_mutex_lock, pthread_mutex_t *mutex) {
    HERE();
    check_mutex(mutex);
    if (!may_lock_again(mutex))
        take_step(
            (struct step){.text = "locks", .waiting = "sleeps in mutex_lock", .mutex = mutex});
    return acquire(mutex);
}

WRAP(int, pthread_mutex_trylock, pthread_mutex_t *mutex) {
    HERE();
    take_step((struct step){.text = "tries to lock", .object = mutex});
    check_mutex(mutex);
    observe((uint64_t)mutex->__data.__owner);
    if (mutex->__data.__owner == 0 || may_lock_again(mutex))
        return acquire(mutex);
    take_step((struct step){.text = "finds it locked", .yields = true});
    return EBUSY;
}

static bool is_free(struct step *step) {
    return ((const pthread_mutex_t *)step->object)->__data.__owner == 0;
}

WRAP(int, pthread_mutex_timedlock, pthread_mutex_t *mutex, const struct timespec *time) {
    HERE();
    const struct step step = {.text = "locks",
                              .waiting = "sleeps in mutex_lock",
                              .object = mutex,
                              .ready = is_free,
                              .deadline = deadline_at(time)};
    return may_lock_again(mutex) || take_step(step) ? acquire(mutex) : ETIMEDOUT;
}

/* The switch comes after an unlock, at the next thing that the thread touches. */
WRAP(int, pthread_mutex_unlock, pthread_mutex_t *mutex) {
    HERE();
    release(mutex);
    record(PLAIN, self, "unlocks", NULL);
    self->published = true;
    return 0;
}

WRAP(int, pthread_mutex_destroy, pthread_mutex_t *mutex) {
    HERE();
    memory_access(mutex, sizeof(pthread_mutex_t), false);
    if (mutex->__data.__owner != 0)
        fail(NULL, "a mutex is destroyed while it is locked");
    record(FREE, self, "destroys the mutex", mutex);
    mutex->__data.__kind = DESTROYED;
    return 0;
}

/* ---- Condition variables: a waiter's subject is the variable, until that is signalled ---- */

static bool is_signalled(struct step *step) {
    return step->subject == NULL;
}

static int wait_on(pthread_cond_t *cond, pthread_mutex_t *mutex, const struct timespec *time) {
    take_step((struct step){.text = "begins to wait", .object = cond});
    memory_check(cond, sizeof(pthread_cond_t));
    release(mutex);
    const bool woken = take_step((struct step){.text = "wakes, and locks",
                                               .waiting = "sleeps in cond_wait",
                                               .mutex = mutex,
                                               .ready = is_signalled,
                                               .subject = cond,
                                               .deadline = deadline_at(time),
                                               .spurious = true});
    acquire(mutex);
    return woken ? 0 : ETIMEDOUT;
}

static int wake(pthread_cond_t *cond, int count) {
    take_step((struct step){
        .text = count == 1 ? "signals" : "broadcasts", .object = cond, .notable = true});
    memory_check(cond, sizeof(pthread_cond_t));
    for (struct actor *actor = actors; actor < actors + actor_count && count > 0; actor++) {
        if (actor != self && !actor->ended && actor->next->subject == cond) {
            actor->next->subject = NULL;
            count--;
        }
    }
    return 0;
}

WRAP(int, pthread_cond_wait, pthread_cond_t *cond, pthread_mutex_t *mutex) {
    HERE();
    return wait_on(cond, mutex, NULL);
}

WRAP(int, pthread_cond_timedwait, pthread_cond_t *cond, pthread_mutex_t *mutex, const void *time) {
    HERE();
    return wait_on(cond, mutex, time);
}

WRAP(int, pthread_cond_clockwait, void *cond, void *mutex, clockid_t clock, const void *time) {
    HERE();
    (void)clock;
    return wait_on(cond, mutex, time);
}

WRAP(int, pthread_cond_signal, pthread_cond_t *cond) {
    HERE();
    return wake(cond, 1);
}

WRAP(int, pthread_cond_broadcast, pthread_cond_t *cond) {
    HERE();
    return wake(cond, MAX_ACTORS);
}

/* ---- Semaphores: the real sem_init leaves the count in the first field ---- */

static int *count_of(sem_t *sem) {
    memory_check(sem, sizeof *sem);
    if (*(int *)sem == DESTROYED)
        fail(sem, "use of a semaphore that has been destroyed");
    return (int *)sem;
}

static bool is_posted(struct step *step) {
    return *(const int *)step->object != 0;
}

/* Waits until the deadline, and fails with that error. */
static int take(sem_t *sem, int64_t deadline, int error) {
    const bool posted = take_step((struct step){.text = "passes the semaphore",
                                                .waiting = "sleeps in sem_wait",
                                                .object = sem,
                                                .ready = is_posted,
                                                .deadline = deadline,
                                                .yields = deadline == now && !*count_of(sem)});
    *count_of(sem) -= posted;
    if (!posted)
        errno = error;
    return posted ? 0 : -1;
}

WRAP(int, sem_init, sem_t *sem, int shared, unsigned count) {
    HERE();
    take_step((struct step){.text = "makes the semaphore", .object = sem});
    return sem_init(sem, shared, count);
}

WRAP(int, sem_wait, sem_t *sem) {
    HERE();
    return take(sem, 0, 0);
}

WRAP(int, sem_trywait, sem_t *sem) {
    HERE();
    return take(sem, now, EAGAIN);
}

WRAP(int, sem_timedwait, sem_t *sem, const struct timespec *time) {
    HERE();
    return take(sem, deadline_at(time), ETIMEDOUT);
}

WRAP(int, sem_clockwait, sem_t *sem, clockid_t clock, const struct timespec *time) {
    HERE();
    (void)clock;
    return take(sem, deadline_at(time), ETIMEDOUT);
}

WRAP(int, sem_post, sem_t *sem) {
    HERE();
    take_step((struct step){.text = "posts", .object = sem, .notable = true});
    ++*count_of(sem);
    self->published = true;
    return 0;
}

WRAP(int, sem_destroy, sem_t *sem) {
    HERE();
    memory_access(sem, sizeof *sem, false);
    *count_of(sem) = DESTROYED;
    record(FREE, self, "destroys the semaphore", sem);
    return 0;
}

/* ---- The rest is refused by name. The watchdog in search.c finds what this list lacks. ---- */

#define REFUSE(name)                                                                               \
    WRAP(void, name, void) {                                                                       \
        HERE();                                                                                    \
        cannot_model(#name);                                                                       \
    }
// clang-format off
REFUSE(pthread_rwlock_rdlock) REFUSE(pthread_rwlock_wrlock) REFUSE(pthread_spin_lock)
REFUSE(pthread_barrier_wait) REFUSE(pthread_mutex_clocklock) REFUSE(pthread_key_create)
REFUSE(pthread_tryjoin_np) REFUSE(pthread_timedjoin_np) REFUSE(pthread_detach)
REFUSE(pthread_cancel) REFUSE(pthread_kill) REFUSE(pthread_getname_np)
REFUSE(pthread_setaffinity_np) REFUSE(thrd_create) REFUSE(mtx_lock) REFUSE(tss_create)
REFUSE(select) REFUSE(pselect) REFUSE(timerfd_settime) REFUSE(thrd_sleep)
    // clang-format on
