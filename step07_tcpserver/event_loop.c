#include "event_loop.h"

#include <assert.h>
#include <errno.h>
#include <stdlib.h>
#include <sys/eventfd.h>

#include "array.h"
#include "clock.h"
#include "thread.h"

static _Thread_local struct event_loop *current;

struct event_loop *event_loop_current(void) {
    return current;
}

bool event_loop_in_thread(const struct event_loop *loop) {
    return loop->owner == thread_tid();
}

/* Ends the loop's wait, or its next one. Call it with the lock held: the loop takes the lock in
 * order to stop, so it cannot close the eventfd meanwhile. */
static void wake(struct event_loop *loop) {
    /* On the loop's own thread there is no wait to end, and the loop looks for work before its
     * next. The write can fail only if the counter is full, and then the loop wakes anyway. */
    if (!event_loop_in_thread(loop))
        eventfd_write(loop->wakeup.fd, 1);
}

/* Until the counter is read, the eventfd stays readable and no wait can sleep. */
static void handle_wakeup(void *arg) {
    const struct event_loop *loop = arg;
    eventfd_t count;
    eventfd_read(loop->wakeup.fd, &count);
}

static const struct io_handlers wakeup_handlers = {
    .name = "wakeup",
    .on_read = handle_wakeup,
};

bool event_loop_init(struct event_loop *loop, const struct poller_ops *poller) {
    if (current != NULL) {
        errno = EBUSY;
        return false;
    }
    *loop = (struct event_loop){.owner = thread_tid(), .lock = PTHREAD_MUTEX_INITIALIZER};
    loop->name = thread_name();
    if (!poller_open(&loop->poller, poller))
        return false;
    int fd = eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC);
    loop->wakeup =
        (struct channel){.loop = loop, .fd = fd, .handlers = &wakeup_handlers, .owner = loop};
    if (fd < 0 || !channel_set_events(&loop->wakeup, EVENT_READ)) {
        int error = errno;
        event_loop_destroy(loop);
        errno = error;
        return false;
    }
    current = loop;
    return true;
}

bool event_loop_update_channel(struct event_loop *loop, struct channel *channel, unsigned events) {
    assert(event_loop_in_thread(loop));
    return poller_update(&loop->poller, channel, events);
}

void event_loop_remove_channel(struct event_loop *loop, struct channel *channel) {
    assert(event_loop_in_thread(loop));
    poller_remove(&loop->poller, channel);
}

bool event_loop_run_after(struct event_loop *loop, struct timer *timer, int64_t delay) {
    assert(event_loop_in_thread(loop));
    /* At least 1 ns, or a timer that keeps restarting itself could keep the turn from ending. */
    return timer_queue_add(&loop->timers, timer, clock_add(clock_now(), delay > 0 ? delay : 1));
}

void event_loop_cancel(struct event_loop *loop, struct timer *timer) {
    assert(event_loop_in_thread(loop));
    timer_queue_cancel(&loop->timers, timer);
}

/* Call it with the lock held. */
static bool push_task(struct event_loop *loop, task_fn task, void *arg) {
    if (loop->stopped) {
        errno = ESHUTDOWN;
        return false;
    }
    struct task_list *list = &loop->queued;
    struct task *tasks = array_grow(list->tasks, &list->capacity, list->count + 1, sizeof *tasks);
    if (tasks == NULL)
        return false;
    list->tasks = tasks;
    tasks[list->count] = (struct task){task, arg};
    list->count++;
    return true;
}

bool event_loop_queue(struct event_loop *loop, task_fn task, void *arg) {
    pthread_mutex_lock(&loop->lock);
    bool queued = push_task(loop, task, arg);
    /* Only the first task needs to wake the loop, which then takes all that have joined it. */
    if (queued && loop->queued.count == 1)
        wake(loop);
    pthread_mutex_unlock(&loop->lock);
    return queued;
}

bool event_loop_run_in_loop(struct event_loop *loop, task_fn task, void *arg) {
    if (!event_loop_in_thread(loop))
        return event_loop_queue(loop, task, arg);
    task(arg);
    return true;
}

void event_loop_defer(struct event_loop *loop, struct deferred *node, task_fn task, void *arg) {
    assert(event_loop_in_thread(loop));
    *node = (struct deferred){.task = {task, arg}, .next = loop->deferred};
    loop->deferred = node;
}

bool event_loop_is_stopped(const struct event_loop *loop) {
    assert(event_loop_in_thread(loop));
    return loop->stopped;
}

void event_loop_quit(struct event_loop *loop) {
    pthread_mutex_lock(&loop->lock);
    loop->quit = true;
    wake(loop);
    pthread_mutex_unlock(&loop->lock);
}

void event_loop_call(struct event_loop *loop, const char *kind, task_fn callback, void *arg) {
    callback(arg);
    /* One callback's end is the next one's start, so each costs one look at the clock. */
    int64_t now = clock_now();
    if (now - loop->callback_start >= LOOP_SLOW_CALLBACK)
        loop_stats_warn_slow(kind, callback, now - loop->callback_start);
    loop->callback_start = now;
}

/* How long the next wait may last, in milliseconds: not at all while there is work to do. */
static int wait_ms(struct event_loop *loop) {
    pthread_mutex_lock(&loop->lock);
    bool busy = loop->queued.count > 0 || loop->deferred != NULL;
    pthread_mutex_unlock(&loop->lock);
    return busy ? 0 : timer_queue_wait_ms(&loop->timers, clock_now());
}

/* Returns false if waiting failed. */
static bool run_events(struct event_loop *loop) {
    if (!poller_wait(&loop->poller, wait_ms(loop)))
        return false;
    loop->poll_time = clock_now();
    loop->callback_start = loop->poll_time;
    struct channel *channel;
    while ((channel = poller_next_ready(&loop->poller)) != NULL)
        channel_dispatch(channel);
    return true;
}

/* Timers are taken one at a time, since each may cancel the next. */
static void run_timers(struct event_loop *loop, int64_t now) {
    const struct timer *timer;
    while ((timer = timer_queue_pop(&loop->timers, now)) != NULL)
        event_loop_call(loop, "timer", timer->callback, timer->arg);
}

/* Runs the tasks queued so far, and then what was deferred before they began. Whatever they add
 * waits for the next turn. That way a task that queues itself cannot starve the descriptors, and
 * nothing is freed ahead of a task that points to it. */
static void run_tasks(struct event_loop *loop) {
    struct deferred *deferred = loop->deferred;
    loop->deferred = NULL;
    /* The lock covers only the swap: a task may well queue another. */
    pthread_mutex_lock(&loop->lock);
    struct task_list batch = loop->queued;
    loop->queued = loop->spare;
    pthread_mutex_unlock(&loop->lock);

    for (size_t i = 0; i < batch.count; i++)
        event_loop_call(loop, "task", batch.tasks[i].run, batch.tasks[i].arg);
    loop->spare = (struct task_list){.tasks = batch.tasks, .capacity = batch.capacity};

    while (deferred != NULL) {
        struct task task = deferred->task;
        deferred = deferred->next; /* first, since the task may free the node */
        event_loop_call(loop, "deferred task", task.run, task.arg);
    }
}

/* Closing can defer more work, so this repeats until none is left. Leaves errno as it was. */
static void stop(struct event_loop *loop) {
    int error = errno;
    pthread_mutex_lock(&loop->lock);
    loop->stopped = true;
    pthread_mutex_unlock(&loop->lock);
    loop->callback_start = clock_now();
    do {
        run_tasks(loop);
        const struct channel *channel;
        for (int fd = 0; (channel = poller_find_from(&loop->poller, fd)) != NULL; fd++) {
            fd = channel->fd;
            if (channel->handlers->on_close != NULL)
                event_loop_call(loop, channel->handlers->name, channel->handlers->on_close,
                                channel->owner);
        }
    } while (loop->deferred != NULL);
    errno = error;
}

bool event_loop_run(struct event_loop *loop) {
    assert(event_loop_in_thread(loop));
    while (!loop->quit && run_events(loop)) {
        run_timers(loop, loop->poll_time);
        run_tasks(loop);
    }
    bool asked_to_quit = loop->quit;
    stop(loop);
    return asked_to_quit;
}

void event_loop_destroy(struct event_loop *loop) {
    assert(event_loop_in_thread(loop));
    if (!loop->stopped || loop->deferred != NULL)
        stop(loop);
    channel_close(&loop->wakeup, NULL);
    poller_close(&loop->poller);
    timer_queue_free(&loop->timers);
    free(loop->queued.tasks);
    free(loop->spare.tasks);
    pthread_mutex_destroy(&loop->lock);
    current = NULL;
}
