/* Waiting for descriptors and for time. The clock is the player's, so the kernel is never given a
 * timeout: the player nudges a thread whose time has come. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/epoll.h>
#include <time.h>
#include <unistd.h>

#include "recorder.h"

int __real_epoll_pwait(int epoll_fd, struct epoll_event *events, int capacity, int timeout_ms,
                       const sigset_t *mask);
int __real_ppoll(struct pollfd *fds, nfds_t size, const struct timespec *timeout,
                 const sigset_t *mask);

/* The arguments of a poll, or with `events` of an epoll_wait. */
struct wait {
    struct pollfd *fds;
    struct epoll_event *events;
    int epoll_fd, count;
    const sigset_t *mask; /* NULL for the thread's own */
};

static int ask_kernel(const struct wait *wait, bool block) {
    sigset_t mask;
    pthread_sigmask(SIG_BLOCK, NULL, &mask);
    if (wait->mask != NULL)
        mask = *wait->mask;
    sigdelset(&mask, TRACE_NUDGE);
    if (wait->events != NULL)
        return __real_epoll_pwait(wait->epoll_fd, wait->events, wait->count, block ? -1 : 0, &mask);
    return __real_ppoll(wait->fds, (nfds_t)wait->count, block ? NULL : &(struct timespec){0},
                        &mask);
}

/* Sleeps until something is ready, or for `timeout` nanoseconds if that is not negative. */
static int sleep_in(const struct wait *wait, int64_t timeout) {
    struct trace_thread *self = &trace->threads[trace_self];
    self->deadline = timeout < 0 ? 0 : trace->now + timeout;
    int count;
    do {
        self->in_wait = true;
        count = ask_kernel(wait, timeout < 0 || trace->now < self->deadline);
        self->in_wait = false;
        trace_gate();
    } while (count < 0 && errno == EINTR && trace_was_nudged());
    self->deadline = 0;
    return count;
}

/* As in "read,hangup". Poll and epoll have the same bits. */
static const char *event_names(unsigned events) {
    static _Thread_local char text[64];
    snprintf(text, sizeof text, "%s%s%s%s%s%s%s", events & EPOLLIN ? ",read" : "",
             events & EPOLLOUT ? ",write" : "", events & EPOLLERR ? ",error" : "",
             events & EPOLLHUP ? ",hangup" : "",
             (events & EPOLLRDHUP) && !(events & EPOLLHUP) ? ",end" : "",
             events & EPOLLET ? ",edge" : "", events & EPOLLEXCLUSIVE ? ",exclusive" : "");
    return text[0] == '\0' ? "errors" : text + 1;
}

/* Rounded up; -1 for no limit. */
static int milliseconds(const struct timespec *time) {
    if (time == NULL || time->tv_sec >= INT_MAX / 1000)
        return time == NULL ? -1 : INT_MAX;
    return (int)(time->tv_sec * 1000 + (time->tv_nsec + TRACE_MS - 1) / TRACE_MS);
}

/* The wait that begins a turn. */
static int wait_for_turn(const struct wait *wait, int timeout_ms, uintptr_t site) {
    int count = ask_kernel(wait, false);
    bool sleeps = count == 0 && timeout_ms != 0;
    trace_event("wait", site, "%s\t%d\t%s", wait->events != NULL ? "epoll_wait" : "poll",
                timeout_ms, sleeps ? "asleep" : "awake");
    if (sleeps)
        return sleep_in(wait, (int64_t)timeout_ms * TRACE_MS);
    if (trace->thread_count > 1)
        trace_gate(); /* so that a loop that never sleeps cannot shut the others out */
    return count;
}

/* The first field is what the call returned: -1 if a signal interrupted it. */
static void note_ready(int result, const struct pollfd *ready, size_t count, uintptr_t site) {
    char list[TRACE_LINE - 128] = "";
    for (size_t i = 0, used = 0; i < count; i++) {
        trace_note_queues(ready[i].fd, site);
        if (used + 96 < sizeof list)
            used += (size_t)sprintf(list + used, "\t%s\t%s", trace_descriptor(ready[i].fd)->label,
                                    event_names((unsigned)ready[i].revents));
    }
    trace_event("ready", site, "%d%s", result, list);
}

/* Epoll hands back what it was given, which need not be the descriptor. */
static _Thread_local struct epoll_event registered[TRACE_FDS];

WRAP(int, epoll_ctl, int epoll_fd, int operation, int fd, struct epoll_event *event) {
    int result = __real_epoll_ctl(epoll_fd, operation, fd, event);
    const char *label = trace_descriptor(fd)->label;
    bool removes = operation == EPOLL_CTL_DEL;
    if (result < 0) {
        trace_event("fail", SITE, "epoll_ctl\t%s\t%s", label, strerrorname_np(errno));
    } else if (fd < TRACE_FDS) {
        registered[fd] = removes ? (struct epoll_event){0} : *event;
        registered[fd].events |= removes ? 0 : EPOLLERR;
        trace_event("watch", SITE, "%s\t%s", label, removes ? "-" : event_names(event->events));
    }
    return result;
}

static int wait_in_epoll(int epoll_fd, struct epoll_event *events, int capacity, int timeout_ms,
                         const sigset_t *mask, uintptr_t site) {
    int count =
        wait_for_turn(&(struct wait){NULL, events, epoll_fd, capacity, mask}, timeout_ms, site);
    struct pollfd ready[TRACE_FDS];
    size_t known = 0;
    for (int i = 0; i < count && known < TRACE_FDS; i++) {
        int fd = 0;
        while (fd < TRACE_FDS &&
               (registered[fd].events == 0 || registered[fd].data.u64 != events[i].data.u64))
            fd++;
        ready[known++] = (struct pollfd){.fd = fd, .revents = (short)events[i].events};
    }
    note_ready(count, ready, known, site);
    return count;
}

WRAP(int, epoll_wait, int epoll_fd, struct epoll_event *events, int capacity, int timeout_ms) {
    return wait_in_epoll(epoll_fd, events, capacity, timeout_ms, NULL, SITE);
}

WRAP(int, epoll_pwait, int epoll_fd, struct epoll_event *events, int capacity, int timeout_ms,
     const sigset_t *mask) {
    return wait_in_epoll(epoll_fd, events, capacity, timeout_ms, mask, SITE);
}

WRAP(int, epoll_pwait2, int epoll_fd, struct epoll_event *events, int capacity,
     const struct timespec *timeout, const sigset_t *mask) {
    return wait_in_epoll(epoll_fd, events, capacity, milliseconds(timeout), mask, SITE);
}

/* Poll is told everything each time. This records what differs from the time before. */
static void note_list(const struct pollfd *fds, nfds_t count, uintptr_t site) {
    static _Thread_local struct {
        unsigned events;
        char label[TRACE_LABEL];
    } before[TRACE_FDS];
    unsigned wanted[TRACE_FDS] = {0};
    for (nfds_t i = 0; i < count; i++)
        if (fds[i].fd >= 0 && fds[i].fd < TRACE_FDS)
            wanted[fds[i].fd] = (unsigned)fds[i].events | POLLERR;
    for (int fd = 0; fd < TRACE_FDS; fd++) {
        if (wanted[fd] != 0) {
            const char *label = trace_descriptor(fd)->label;
            if (wanted[fd] != before[fd].events || strcmp(label, before[fd].label) != 0)
                trace_event("watch", site, "%s\t%s", label,
                            event_names(wanted[fd] & ~(unsigned)POLLERR));
            memcpy(before[fd].label, label, sizeof before[fd].label);
        } else if (before[fd].events != 0 &&
                   strcmp(trace_descriptor(fd)->label, before[fd].label) == 0) {
            trace_event("watch", site, "%s\t-", before[fd].label);
        }
        before[fd].events = wanted[fd];
    }
}

static int wait_in_poll(struct pollfd *fds, nfds_t size, int timeout_ms, const sigset_t *mask,
                        uintptr_t site) {
    /* A question about one descriptor is no turn, and neither is the log's wait for room. */
    const struct timespec limit = {timeout_ms / 1000, timeout_ms % 1000 * (long)TRACE_MS};
    if (size == 1 && (timeout_ms == 0 || fds->fd == STDERR_FILENO))
        return __real_ppoll(fds, size, timeout_ms < 0 ? NULL : &limit, mask);
    note_list(fds, size, site);
    int count = wait_for_turn(&(struct wait){fds, NULL, -1, (int)size, mask}, timeout_ms, site);
    struct pollfd ready[TRACE_FDS];
    size_t known = 0;
    for (nfds_t i = 0; count > 0 && i < size && known < TRACE_FDS; i++)
        if (fds[i].revents != 0)
            ready[known++] = fds[i];
    note_ready(count, ready, known, site);
    return count;
}

WRAP(int, poll, struct pollfd *fds, nfds_t size, int timeout_ms) {
    return wait_in_poll(fds, size, timeout_ms, NULL, SITE);
}

WRAP(int, ppoll, struct pollfd *fds, nfds_t size, const struct timespec *timeout,
     const sigset_t *mask) {
    return wait_in_poll(fds, size, milliseconds(timeout), mask, SITE);
}

void trace_await(int fd, short event, const char *call, uintptr_t site) {
    struct pollfd entry = {.fd = fd, .events = event};
    if ((fcntl(fd, F_GETFL) & O_NONBLOCK) || __real_poll(&entry, 1, 0) != 0)
        return;
    trace_event("sleep", site, "%s\t%s", call, trace_descriptor(fd)->label);
    while (sleep_in(&(struct wait){.fds = &entry, .count = 1}, -1) < 0)
        continue;
    trace_note_queues(fd, site);
    trace_event("wake", site, "%s", call);
}

static int pause_for(int64_t duration, const char *call, uintptr_t site) {
    trace_event("sleep", site, "%s\t-", call);
    int result = sleep_in(&(struct wait){0}, duration);
    trace_event("wake", site, "%s", call);
    return result;
}

WRAP(int, nanosleep, const struct timespec *duration, struct timespec *left) {
    if (left != NULL)
        *left = (struct timespec){0};
    return pause_for((int64_t)duration->tv_sec * 1000 * TRACE_MS + duration->tv_nsec, "nanosleep",
                     SITE);
}

WRAP(int, usleep, useconds_t duration) {
    return pause_for((int64_t)duration * 1000, "usleep", SITE);
}

WRAP(unsigned, sleep, unsigned seconds) {
    pause_for((int64_t)seconds * 1000 * TRACE_MS, "sleep", SITE);
    return 0;
}

WRAP(int, clock_gettime, clockid_t clock, struct timespec *time) {
    if (clock != CLOCK_MONOTONIC && clock != CLOCK_MONOTONIC_RAW &&
        clock != CLOCK_MONOTONIC_COARSE && clock != CLOCK_BOOTTIME)
        return __real_clock_gettime(clock, time);
    int64_t now = trace->now;
    *time = (struct timespec){now / (1000 * TRACE_MS), now % (1000 * TRACE_MS)};
    return 0;
}
