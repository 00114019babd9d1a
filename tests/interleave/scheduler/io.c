/* Descriptors are real, but no wait is: a thread stays stopped until the kernel has something for
 * it, and then collects that with a timeout of 0. The clock moves only when a wait times out. */
#include "scheduler.h"

#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <time.h>
#include <unistd.h>

static unsigned long call_count = 1;

void begin_call(const char *name, int fd, bool notable) {
    static const char descriptors[64]; /* gives each an address */
    char text[40] = "";
    if (replaying)
        snprintf(text, sizeof text, "%s(%d)", name, fd);
    take_step((struct step){.text = text, .object = &descriptors[fd & 63], .notable = notable});
}

ssize_t end_call(ssize_t result) {
    if (result < 0 && errno == EBADF)
        fail(NULL, "use of a descriptor that has been closed");
    observe((uint64_t)(result < 0 ? -errno : result));
    call_count++;
    self->published = true;
    return result;
}

#define CALL(type, name, notable, arguments, ...)                                                  \
    WRAP(type, name, __VA_ARGS__) {                                                                \
        HERE();                                                                                    \
        begin_call(#name, fd, notable);                                                            \
        return (type)end_call(name arguments);                                                     \
    }
CALL(int, eventfd_write, true, (fd, value), int fd, eventfd_t value)
CALL(int, eventfd_read, true, (fd, value), int fd, eventfd_t *value)
CALL(ssize_t, write, true, (fd, data, size), int fd, const void *data, size_t size)
CALL(ssize_t, read, true, (fd, data, size), int fd, void *data, size_t size)
CALL(ssize_t, writev, true, (fd, parts, count), int fd, const struct iovec *parts, int count)
CALL(ssize_t, readv, false, (fd, parts, count), int fd, const struct iovec *parts, int count)
CALL(ssize_t, send, true, (fd, data, size, flags), int fd, const void *data, size_t size, int flags)
CALL(ssize_t, recv, false, (fd, data, size, flags), int fd, void *data, size_t size, int flags)
CALL(ssize_t, sendmsg, true, (fd, message, flags), int fd, const struct msghdr *message, int flags)
CALL(ssize_t, recvmsg, false, (fd, message, flags), int fd, struct msghdr *message, int flags)
CALL(ssize_t, sendto, true, (fd, data, size, flags, NULL, 0), int fd, const void *data, size_t size,
     int flags)
CALL(ssize_t, recvfrom, false, (fd, data, size, flags, NULL, NULL), int fd, void *data, size_t size,
     int flags)
CALL(int, shutdown, true, (fd, how), int fd, int how)
CALL(int, close, true, (fd), int fd)
CALL(int, epoll_ctl, false, (set, how, fd, event), int set, int how, int fd, void *event)

struct wait {
    struct pollfd *fds;
    nfds_t count;
    unsigned long asked_at; /* the answer holds until the next call on a descriptor */
    bool answer;
};

static bool has_events(struct step *step) {
    struct wait *wait = step->subject;
    if (wait->asked_at != call_count)
        wait->answer = poll(wait->fds, wait->count, 0) != 0;
    wait->asked_at = call_count;
    return wait->answer;
}

static void wait_for_events(const char *waiting, struct pollfd *fds, nfds_t count,
                            int64_t timeout) {
    struct wait wait = {.fds = fds, .count = count};
    take_step((struct step){.text = timeout ? "finds an event" : "looks for events",
                            .waiting = waiting,
                            .ready = timeout ? has_events : NULL,
                            .subject = &wait,
                            .for_events = count > 0,
                            .deadline = timeout < 0 ? 0 : now + timeout});
}

static int64_t nanoseconds(const struct timespec *time) {
    return time && time->tv_sec < INT32_MAX ? time->tv_sec * 1000000000 + time->tv_nsec : -1;
}

static int wait_epoll(int fd, struct epoll_event *events, int capacity, int64_t timeout) {
    wait_for_events("sleeps in epoll_wait", &(struct pollfd){.fd = fd, .events = POLLIN}, 1,
                    timeout);
    const int count = (int)end_call(epoll_wait(fd, events, capacity, 0));
    for (int i = 0; i < count; i++)
        observe(events[i].data.u64 + ((uint64_t)events[i].events << 48));
    self->published = false;
    return count;
}

static int wait_poll(struct pollfd *fds, nfds_t count, int64_t timeout) {
    wait_for_events("sleeps in poll", fds, count, timeout);
    const int ready = poll(fds, count, 0);
    for (nfds_t i = 0; i < count; i++)
        observe((uint64_t)fds[i].revents);
    return ready;
}

#define WAIT(name, call, ...)                                                                      \
    WRAP(int, name, __VA_ARGS__) {                                                                 \
        HERE();                                                                                    \
        return call;                                                                               \
    }
#define EPOLL(name, type, timeout)                                                                 \
    WAIT(name, wait_epoll(fd, events, capacity, timeout), int fd, void *events, int capacity,      \
         type time)
// clang-format off
EPOLL(epoll_wait, int, time * INT64_C(1000000))
EPOLL(epoll_pwait, int, time * INT64_C(1000000))
EPOLL(epoll_pwait2, const void *, nanoseconds(time))
WAIT(poll, wait_poll(fds, count, time * INT64_C(1000000)), void *fds, nfds_t count, int time)
WAIT(ppoll, wait_poll(fds, count, nanoseconds(time)), void *fds, nfds_t count, const void *time)
// clang-format on

WRAP(int, clock_gettime, clockid_t clock, struct timespec *time) {
    (void)clock;
    observe((uint64_t)now);
    *time = (struct timespec){.tv_sec = now / 1000000000, .tv_nsec = now % 1000000000};
    return 0;
}

static bool never(struct step *step) {
    (void)step;
    return false;
}

static int sleep_for(int64_t duration) {
    take_step((struct step){
        .waiting = "sleeps in nanosleep", .ready = never, .deadline = now + duration + 1});
    return 0;
}

// clang-format off
WAIT(nanosleep, sleep_for(nanoseconds(time)), const void *time)
WAIT(usleep, sleep_for(microseconds * INT64_C(1000)), useconds_t microseconds)
WAIT(sleep, sleep_for(seconds * INT64_C(1000000000)), unsigned seconds)
WAIT(clock_nanosleep, sleep_for(nanoseconds(time) - (flags & TIMER_ABSTIME ? now : 0)),
     clockid_t clock __attribute__((unused)), int flags, const void *time)
// clang-format on
