#include "event_loop.h"

#include <errno.h>
#include <stdlib.h>

#include "array.h"
#include "clock.h"

bool event_loop_init(struct event_loop *loop, const struct poller_ops *poller) {
    *loop = (struct event_loop){0};
    return poller_open(&loop->poller, poller);
}

bool event_loop_update_channel(struct event_loop *loop, struct channel *channel, unsigned events) {
    return poller_update(&loop->poller, channel, events);
}

void event_loop_remove_channel(struct event_loop *loop, struct channel *channel) {
    poller_remove(&loop->poller, channel);
}

bool event_loop_run_after(struct event_loop *loop, struct timer *timer, int64_t delay) {
    /* At least 1 ns, or a timer that keeps restarting itself could keep the turn from ending. */
    return timer_queue_add(&loop->timers, timer, clock_add(clock_now(), delay > 0 ? delay : 1));
}

void event_loop_cancel(struct event_loop *loop, struct timer *timer) {
    timer_queue_cancel(&loop->timers, timer);
}

bool event_loop_queue(struct event_loop *loop, task_fn task, void *arg) {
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

void event_loop_defer(struct event_loop *loop, struct deferred *node, task_fn task, void *arg) {
    *node = (struct deferred){.task = {task, arg}, .next = loop->deferred};
    loop->deferred = node;
}

void event_loop_quit(struct event_loop *loop) {
    loop->quit = true;
}

/* How long the next wait may last, in milliseconds: not at all while there is work to do. */
static int wait_ms(const struct event_loop *loop) {
    bool busy = loop->queued.count > 0 || loop->deferred != NULL;
    return busy ? 0 : timer_queue_wait_ms(&loop->timers, clock_now());
}

/* Returns false if waiting failed. */
static bool run_events(struct event_loop *loop) {
    if (!poller_wait(&loop->poller, wait_ms(loop)))
        return false;
    loop->poll_time = clock_now();
    struct channel *channel;
    while ((channel = poller_next_ready(&loop->poller)) != NULL)
        channel_dispatch(channel);
    return true;
}

/* Timers are taken one at a time, since each may cancel the next. */
static void run_timers(struct event_loop *loop, int64_t now) {
    const struct timer *timer;
    while ((timer = timer_queue_pop(&loop->timers, now)) != NULL)
        timer->callback(timer->arg);
}

/* Runs the tasks queued so far, and then what was deferred before they began. Whatever they add
 * waits for the next turn. That way a task that queues itself cannot starve the descriptors, and
 * nothing is freed ahead of a task that points to it. */
static void run_tasks(struct event_loop *loop) {
    struct deferred *deferred = loop->deferred;
    loop->deferred = NULL;
    struct task_list batch = loop->queued;
    loop->queued = loop->spare;

    for (size_t i = 0; i < batch.count; i++)
        batch.tasks[i].run(batch.tasks[i].arg);
    loop->spare = (struct task_list){.tasks = batch.tasks, .capacity = batch.capacity};

    while (deferred != NULL) {
        struct task task = deferred->task;
        deferred = deferred->next; /* first, since the task may free the node */
        task.run(task.arg);
    }
}

/* Closing can defer more work, so this repeats until none is left. Leaves errno as it was. */
static void stop(struct event_loop *loop) {
    int error = errno;
    loop->stopped = true;
    do {
        run_tasks(loop);
        const struct channel *channel;
        for (int fd = 0; (channel = poller_find_from(&loop->poller, fd)) != NULL; fd++) {
            fd = channel->fd;
            if (channel->handlers->on_close != NULL)
                channel->handlers->on_close(channel->owner);
        }
    } while (loop->deferred != NULL);
    errno = error;
}

bool event_loop_run(struct event_loop *loop) {
    while (!loop->quit && run_events(loop)) {
        run_timers(loop, loop->poll_time);
        run_tasks(loop);
    }
    bool asked_to_quit = loop->quit;
    stop(loop);
    return asked_to_quit;
}

void event_loop_destroy(struct event_loop *loop) {
    if (!loop->stopped || loop->deferred != NULL)
        stop(loop);
    poller_close(&loop->poller);
    timer_queue_free(&loop->timers);
    free(loop->queued.tasks);
    free(loop->spare.tasks);
}
