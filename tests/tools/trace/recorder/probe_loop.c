/* Follows the event loop through its public functions. STEP is the step's number, 3 or more. */
#include <stdlib.h>

#include "event_loop.h"
#include "recorder.h"

/* A callback that waits for its phase of the turn. It is never freed: a recording is short. */
struct job {
    task_fn run;
    void *arg;
    const char *phase;
    unsigned id, owner;
    const struct timer *timer;
    int64_t deadline;
    struct job *next; /* among the thread's timers, in the order in which they are due */
};

static const struct event_loop *loops[TRACE_THREADS];
static _Thread_local struct job *timers;
static _Thread_local int depth; /* of calls within the running callback; 0 between callbacks */

#if STEP == 3
PUBLIC(bool, event_loop_init, struct event_loop *loop) {
    bool ok = REAL(event_loop_init)(loop);
#else
PUBLIC(bool, event_loop_init, struct event_loop *loop, const struct poller_ops *poller) {
    bool ok = REAL(event_loop_init)(loop, poller);
#endif
    if (ok) {
        loops[trace_self] = loop;
        trace_event("loop", SITE, "-");
    }
    return ok;
}

static int thread_of(const struct event_loop *loop) {
    int thread = trace->thread_count - 1;
    while (thread > 0 && loops[thread] != loop)
        thread--;
    return thread;
}

PUBLIC(void, event_loop_quit, struct event_loop *loop) {
    trace_event("quit", SITE, "%%%d", thread_of(loop));
    REAL(event_loop_quit)(loop);
}

/* ---- Tasks: the loop is given run_job in place of each ---- */

static struct job *post(const struct event_loop *loop, struct job wanted, uintptr_t site) {
    static unsigned last_id;
    struct job *job = malloc(sizeof *job);
    if (job == NULL)
        abort();
    *job = wanted;
    job->id = ++last_id;
    job->owner = trace_object(job->arg);
    intmax_t due = job->timer != NULL ? (job->deadline - trace->start) / TRACE_MS : 0;
    trace_event("post", site, "&%jx\t*%u\t%u\t%%%d\t%s\t%jd", (uintmax_t)(uintptr_t)job->run,
                job->owner, job->id, thread_of(loop), job->phase, due);
    return job;
}

static void note_call(const struct job *job, uintptr_t site) {
    trace_line("%%%d\tcall\t&%jx\t:%jx\t%s\t*%u\t%u", trace_self, (uintmax_t)(uintptr_t)job->run,
               (uintmax_t)site, job->phase, job->owner, job->id);
}

static void run_job(void *arg) {
    const struct job *job = arg;
    note_call(job, SITE);
    depth++;
    FROM_CALLER(job->run)(job->arg);
    trace_caller = 0; /* a task from libc, such as free, has not used it */
    depth--;
    trace_forget(job->owner);
}

static bool queue(bool (*real)(struct event_loop *, task_fn, void *), struct event_loop *loop,
                  task_fn task, void *arg, uintptr_t site) {
    if (task == run_job) /* one of the two functions has called the other */
        return real(loop, task, arg);
    struct job *job = post(loop, (struct job){.run = task, .arg = arg, .phase = "tasks"}, site);
    bool queued = real(loop, run_job, job);
    if (!queued)
        trace_event("drop", site, "%u\t%%%d\trefused", job->id, thread_of(loop));
    return queued;
}

PUBLIC(bool, event_loop_queue, struct event_loop *loop, task_fn task, void *arg) {
    trace_caller = SITE;
    return queue(__real_event_loop_queue, loop, task, arg, SITE);
}

#if STEP >= 5
PUBLIC(bool, event_loop_run_in_loop, struct event_loop *loop, task_fn task, void *arg) {
    trace_caller = SITE;
    if (loop == loops[trace_self])
        return __real_event_loop_run_in_loop(loop, task, arg);
    return queue(__real_event_loop_run_in_loop, loop, task, arg, SITE);
}
#endif

PUBLIC(void, event_loop_defer, struct event_loop *loop, struct deferred *node, task_fn task,
       void *arg) {
    struct job *job = post(loop, (struct job){.run = task, .arg = arg, .phase = "deferred"}, SITE);
    REAL(event_loop_defer)(loop, node, run_job, job);
}

/* ---- Timers: one that is due is recognised by its callback's address ---- */

static void set_timer(const struct timer *timer, int64_t from, int64_t delay, uintptr_t site) {
    struct job wanted = {.run = timer->callback, .arg = timer->arg, .phase = "timers"};
    wanted.timer = timer;
    wanted.deadline = delay > INT64_MAX - from ? INT64_MAX : from + delay;
    struct job **link = &timers;
    while (*link != NULL && (*link)->deadline <= wanted.deadline)
        link = &(*link)->next;
    wanted.next = *link;
    *link = post(loops[trace_self], wanted, site);
}

static void drop_timer(const struct timer *timer, const char *why, uintptr_t site) {
    struct job **link = &timers;
    while (*link != NULL && (*link)->timer != timer)
        link = &(*link)->next;
    if (*link == NULL)
        return;
    trace_event("drop", site, "%u\t%%%d\t%s", (*link)->id, trace_self, why);
    *link = (*link)->next;
}

PUBLIC(bool, event_loop_run_after, struct event_loop *loop, struct timer *timer, int64_t delay) {
    drop_timer(timer, "moved", SITE);
    set_timer(timer, trace->now, delay, SITE);
    return REAL(event_loop_run_after)(loop, timer, delay);
}

PUBLIC(void, event_loop_cancel, struct event_loop *loop, struct timer *timer) {
    drop_timer(timer, "cancelled", SITE);
    REAL(event_loop_cancel)(loop, timer);
}

static bool begins_timer(uintptr_t function) {
    const struct job *job = timers;
    if (job == NULL || (uintptr_t)job->run != function || job->deadline > trace->now)
        return false;
    timers = job->next;
    note_call(job, function);
    int64_t interval = job->timer->interval;
    if (interval > 0)
        set_timer(job->timer, trace->now - (trace->now - job->deadline) % interval, interval,
                  function);
    return true;
}

/* ---- Handlers ---- */

/* The descriptor whose handlers the loop is calling. */
static _Thread_local struct dispatch {
    const struct io_handlers *handlers;
    void *owner;
    int fd;
    unsigned revents; /* those that have not been handled */
} current;

static bool begins(uintptr_t function, task_fn handler, unsigned events, const char *name) {
    if ((uintptr_t)handler != function || !(current.revents & events))
        return false;
    current.revents &= ~events;
    trace_event("call", function, "events\t%s\t%s", trace_descriptor(current.fd)->label, name);
    return true;
}

static bool begins_handler(uintptr_t function) {
    const struct io_handlers *handlers = current.handlers;
    return handlers != NULL && (begins(function, handlers->on_read, POLLIN, "read") ||
                                begins(function, handlers->on_write, POLLOUT, "write") ||
#if STEP >= 4
                                begins(function, handlers->on_error, POLLERR, "error") ||
#endif
                                begins(function, handlers->on_close, POLLHUP, "close"));
}

#if STEP == 3
/* Step 3 has no public dispatch, so the loop is given handlers that say which one runs. */
#define RELAY(handler, event)                                                                      \
    static void handler(void *arg) {                                                               \
        current = *(const struct dispatch *)arg;                                                   \
        current.revents = event;                                                                   \
        FROM_CALLER(current.handlers->handler)(current.owner);                                     \
        current.handlers = NULL;                                                                   \
    }
RELAY(on_read, POLLIN)
RELAY(on_write, POLLOUT)
RELAY(on_close, POLLHUP)

PUBLIC(bool, event_loop_watch, struct event_loop *loop, int fd, unsigned events,
       const struct io_handlers *handlers, void *owner) {
    static struct dispatch watches[TRACE_FDS];
    static struct io_handlers relays[TRACE_FDS];
    if (fd < 0 || fd >= TRACE_FDS)
        return REAL(event_loop_watch)(loop, fd, events, handlers, owner);
    trace_name(owner, fd);
    watches[fd] = (struct dispatch){.handlers = handlers, .owner = owner, .fd = fd};
    relays[fd] = (struct io_handlers){.on_read = handlers->on_read ? on_read : NULL,
                                      .on_write = handlers->on_write ? on_write : NULL,
                                      .on_close = handlers->on_close ? on_close : NULL};
    return REAL(event_loop_watch)(loop, fd, events, &relays[fd], &watches[fd]);
}
#else
PUBLIC(bool, channel_set_events, struct channel *channel, unsigned events) {
    trace_name(channel->owner, channel->fd);
    return REAL(channel_set_events)(channel, events);
}

PUBLIC(void, channel_dispatch, struct channel *channel) {
    current = (struct dispatch){channel->handlers, channel->owner, channel->fd, channel->revents};
    REAL(channel_dispatch)(channel);
    current.handlers = NULL;
}
#endif

void trace_probe(uintptr_t function, bool enters) {
    if (depth > 0)
        depth += enters ? 1 : -1;
    else if (enters && (begins_handler(function) || begins_timer(function)))
        depth = 1;
}
