#include "event_loop.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "array.h"
#include "clock.h"

bool event_loop_init(struct event_loop *loop) {
    *loop = (struct event_loop){.epoll_fd = epoll_create1(EPOLL_CLOEXEC)};
    if (loop->epoll_fd < 0)
        return false;
    loop->events = array_grow(NULL, &loop->event_capacity, 1, sizeof *loop->events);
    if (loop->events == NULL) {
        close(loop->epoll_fd);
        return false;
    }
    return true;
}

bool event_loop_watch(struct event_loop *loop, int fd, unsigned events,
                      const struct io_handlers *handlers, void *owner) {
    struct watch *watches =
        array_grow(loop->watches, &loop->watch_capacity, (size_t)fd + 1, sizeof *watches);
    if (watches == NULL)
        return false;
    loop->watches = watches;
    int operation = watches[fd].handlers == NULL ? EPOLL_CTL_ADD : EPOLL_CTL_MOD;
    struct epoll_event event = {.events = events, .data.fd = fd};
    if (events != watches[fd].events && epoll_ctl(loop->epoll_fd, operation, fd, &event) < 0)
        return false;
    watches[fd] = (struct watch){handlers, owner, events, watches[fd].revents};
    return true;
}

void event_loop_unwatch(struct event_loop *loop, int fd) {
    if ((size_t)fd >= loop->watch_capacity || loop->watches[fd].handlers == NULL)
        return;
    epoll_ctl(loop->epoll_fd, EPOLL_CTL_DEL, fd, NULL);
    /* With revents gone, a new descriptor that gets this number cannot get this one's event. */
    loop->watches[fd] = (struct watch){0};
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

/* Calls the handlers for fd's revents. Any handler may unwatch fd, or move the array by watching
 * another descriptor, so the watch is looked up afresh after each. */
static void dispatch(struct event_loop *loop, int fd) {
    struct watch *watch = &loop->watches[fd];
    /* A pipe reports its end as a hang-up or an error alone, on every wait until someone acts. */
    if ((watch->revents & (EPOLLHUP | EPOLLERR)) && watch->handlers->on_close == NULL)
        watch->revents |= watch->events;
    if ((watch->revents & watch->events & EPOLLIN) && watch->handlers->on_read != NULL)
        watch->handlers->on_read(watch->owner);
    watch = &loop->watches[fd];
    if ((watch->revents & watch->events & EPOLLOUT) && watch->handlers->on_write != NULL)
        watch->handlers->on_write(watch->owner);
    watch = &loop->watches[fd];
    /* While there is input, the reader goes on, and meets the end or the error after the last
     * byte. */
    bool ended = (watch->revents & (EPOLLHUP | EPOLLERR)) && !(watch->revents & EPOLLIN);
    if (ended && watch->handlers->on_close != NULL)
        watch->handlers->on_close(watch->owner);
}

/* Returns false if waiting failed. */
static bool run_events(struct event_loop *loop) {
    int count = epoll_wait(loop->epoll_fd, loop->events, (int)loop->event_capacity, wait_ms(loop));
    if (count < 0)
        return errno == EINTR;
    /* Note every event before any handler runs, so that unwatching can take one back. */
    for (int i = 0; i < count; i++)
        loop->watches[loop->events[i].data.fd].revents = loop->events[i].events;
    for (int i = 0; i < count; i++)
        dispatch(loop, loop->events[i].data.fd);

    /* A full array may have left events behind. If it cannot grow, they come in later turns. */
    struct epoll_event *events =
        array_grow(loop->events, &loop->event_capacity, (size_t)count + 1, sizeof *events);
    if (events != NULL)
        loop->events = events;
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
        for (size_t fd = 0; fd < loop->watch_capacity; fd++)
            if (loop->watches[fd].handlers != NULL && loop->watches[fd].handlers->on_close != NULL)
                loop->watches[fd].handlers->on_close(loop->watches[fd].owner);
    } while (loop->deferred != NULL);
    errno = error;
}

bool event_loop_run(struct event_loop *loop) {
    while (!loop->quit && run_events(loop)) {
        run_timers(loop, clock_now());
        run_tasks(loop);
    }
    bool asked_to_quit = loop->quit;
    stop(loop);
    return asked_to_quit;
}

void event_loop_destroy(struct event_loop *loop) {
    if (!loop->stopped || loop->deferred != NULL)
        stop(loop);
    close(loop->epoll_fd);
    free(loop->watches);
    free(loop->events);
    timer_queue_free(&loop->timers);
    free(loop->queued.tasks);
    free(loop->spare.tasks);
}
