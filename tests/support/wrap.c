/* With --wrap=f, the linker sends calls of f to __wrap_f, and calls of __real_f to the real f.
 * build.sh passes that flag for each WRAP below. */
#include "inject.h"

#include <errno.h>
#include <limits.h>
#include <malloc.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <time.h>
#include <unistd.h>

#define WRAP(type, name, ...)                                                                      \
    type __real_##name(__VA_ARGS__);                                                               \
    type __wrap_##name(__VA_ARGS__);                                                               \
    type __wrap_##name(__VA_ARGS__)

#define LOAD(field) atomic_load_explicit(&inject_self->field, memory_order_relaxed)
#define ADD(field, n) atomic_fetch_add_explicit(&inject_self->field, n, memory_order_relaxed)

static void delay(int ms) {
    if (ms)
        usleep((useconds_t)ms * 1000);
}

/* Applies a fault's delay and error. Returns true, with errno set, if the call is to fail. */
static bool strikes(struct fault fault) {
    delay(fault.delay_ms);
    if (fault.error)
        errno = fault.error;
    return fault.error != 0;
}

static bool fails(enum call call) {
    return strikes(inject_next(call));
}

WRAP(int, accept, int fd, struct sockaddr *address, socklen_t *size) {
    return fails(CALL_ACCEPT) ? -1 : __real_accept(fd, address, size);
}

WRAP(int, accept4, int fd, struct sockaddr *address, socklen_t *size, int flags) {
    return fails(CALL_ACCEPT) ? -1 : __real_accept4(fd, address, size, flags);
}

static bool is_socket(int fd) {
    struct stat status;
    return fd > STDERR_FILENO && fstat(fd, &status) == 0 && S_ISSOCK(status.st_mode);
}

/* The kind of a read or a write depends on its descriptor. CALL_KINDS is none of them. */
static enum call kind_of(int fd, size_t size, enum call on_socket, enum call on_eventfd) {
    if (is_socket(fd))
        return on_socket;
    return size == sizeof(eventfd_t) && fd > STDERR_FILENO ? on_eventfd : CALL_KINDS;
}

/* Like fails, for a call that moves *size bytes. A fault may lower that. */
static bool transfer_fails(enum call call, size_t *size) {
    const struct fault fault = call == CALL_KINDS ? (struct fault){0} : inject_next(call);
    if (fault.limit && *size > (size_t)fault.limit)
        *size = (size_t)fault.limit;
    return strikes(fault);
}

/* The same for a vector. If it must be shorter, *message then points at a copy in `copy`. */
static bool message_fails(enum call call, struct msghdr *message, struct iovec copy[IOV_MAX]) {
    size_t left = SIZE_MAX;
    if (transfer_fails(call, &left))
        return true;
    if (left == SIZE_MAX || message->msg_iovlen > IOV_MAX)
        return false;
    for (size_t i = 0; i < message->msg_iovlen; i++) {
        copy[i] = message->msg_iov[i];
        copy[i].iov_len = copy[i].iov_len < left ? copy[i].iov_len : left;
        left -= copy[i].iov_len;
    }
    message->msg_iov = copy;
    return false;
}

WRAP(ssize_t, recv, int fd, void *data, size_t size, int flags) {
    return transfer_fails(CALL_RECV, &size) ? -1 : __real_recv(fd, data, size, flags);
}

WRAP(ssize_t, recvfrom, int fd, void *data, size_t size, int flags, void *from, socklen_t *n) {
    return transfer_fails(CALL_RECV, &size) ? -1 : __real_recvfrom(fd, data, size, flags, from, n);
}

WRAP(ssize_t, recvmsg, int fd, struct msghdr *message, int flags) {
    struct iovec copy[IOV_MAX];
    struct iovec *const parts = message->msg_iov;
    const ssize_t result =
        message_fails(CALL_RECV, message, copy) ? -1 : __real_recvmsg(fd, message, flags);
    message->msg_iov = parts;
    return result;
}

WRAP(ssize_t, read, int fd, void *data, size_t size) {
    const enum call call = kind_of(fd, size, CALL_RECV, CALL_EVENTFD_READ);
    return transfer_fails(call, &size) ? -1 : __real_read(fd, data, size);
}

WRAP(ssize_t, readv, int fd, const struct iovec *parts, int count) {
    struct iovec copy[IOV_MAX];
    struct msghdr message = {.msg_iov = (struct iovec *)parts, .msg_iovlen = (size_t)count};
    if (is_socket(fd) && message_fails(CALL_RECV, &message, copy))
        return -1;
    return __real_readv(fd, message.msg_iov, count);
}

WRAP(ssize_t, send, int fd, const void *data, size_t size, int flags) {
    return transfer_fails(CALL_SEND, &size) ? -1 : __real_send(fd, data, size, flags);
}

WRAP(ssize_t, sendto, int fd, const void *data, size_t size, int flags, void *to, socklen_t n) {
    return transfer_fails(CALL_SEND, &size) ? -1 : __real_sendto(fd, data, size, flags, to, n);
}

WRAP(ssize_t, sendmsg, int fd, const struct msghdr *given, int flags) {
    struct iovec copy[IOV_MAX];
    struct msghdr message = *given;
    return message_fails(CALL_SEND, &message, copy) ? -1 : __real_sendmsg(fd, &message, flags);
}

WRAP(ssize_t, write, int fd, const void *data, size_t size) {
    const enum call call = kind_of(fd, size, CALL_SEND, CALL_EVENTFD_WRITE);
    const ssize_t result = transfer_fails(call, &size) ? -1 : __real_write(fd, data, size);
    if (result < 0 && errno == EBADF && call == CALL_EVENTFD_WRITE)
        ADD(bad_wakeups, 1);
    return result;
}

WRAP(ssize_t, writev, int fd, const struct iovec *parts, int count) {
    struct iovec copy[IOV_MAX];
    struct msghdr message = {.msg_iov = (struct iovec *)parts, .msg_iovlen = (size_t)count};
    if (is_socket(fd) && message_fails(CALL_SEND, &message, copy))
        return -1;
    return __real_writev(fd, message.msg_iov, count);
}

WRAP(int, listen, int fd, int backlog) {
    return fails(CALL_LISTEN) ? -1 : __real_listen(fd, backlog);
}

WRAP(int, setsockopt, int fd, int level, int option, const void *value, socklen_t size) {
    if (fails(CALL_SETSOCKOPT))
        return -1;
    const int result = __real_setsockopt(fd, level, option, value, size);
    if (result == 0 && level == IPPROTO_TCP && option == TCP_NODELAY && *(const int *)value)
        atomic_store_explicit(&inject_self->set_no_delay, true, memory_order_relaxed);
    return result;
}

WRAP(int, close, int fd) {
    const struct fault fault = inject_next(CALL_CLOSE);
    const int result = __real_close(fd);
    if (result < 0 && errno == EBADF && fd >= 0)
        ADD(bad_closes, 1);
    return strikes(fault) ? -1 : result;
}

static long size_of(void *block) {
    return block ? (long)malloc_usable_size(block) : 0;
}

static void *counted(void *block) {
    ADD(heap_bytes, size_of(block));
    return block;
}

/* Fills the start of a new or a freed block with rubbish, so that reading it goes wrong every time,
 * and without a sanitizer. */
__attribute__((no_sanitize("address", "thread"))) static void *spoiled(void *block) {
    const long size = size_of(block) < 1024 ? size_of(block) : 1024;
    for (long i = 0; i < size; i++)
        ((volatile unsigned char *)block)[i] = 0xa5;
    return block;
}

WRAP(void *, malloc, size_t size) {
    return fails(CALL_ALLOC) ? NULL : counted(spoiled(__real_malloc(size)));
}

WRAP(void *, calloc, size_t count, size_t size) {
    return fails(CALL_ALLOC) ? NULL : counted(__real_calloc(count, size));
}

WRAP(void *, realloc, void *block, size_t size) {
    if (fails(CALL_ALLOC))
        return NULL;
    const long old_size = size_of(block);
    void *moved = __real_realloc(block, size);
    if (moved || size == 0)
        ADD(heap_bytes, -old_size);
    return counted(moved);
}

WRAP(void *, reallocarray, void *block, size_t count, size_t size) {
    size_t total;
    return __wrap_realloc(block, __builtin_mul_overflow(count, size, &total) ? SIZE_MAX : total);
}

WRAP(void *, aligned_alloc, size_t alignment, size_t size) {
    return fails(CALL_ALLOC) ? NULL : counted(__real_aligned_alloc(alignment, size));
}

WRAP(void *, memalign, size_t alignment, size_t size) {
    return fails(CALL_ALLOC) ? NULL : counted(__real_memalign(alignment, size));
}

WRAP(int, posix_memalign, void **block, size_t alignment, size_t size) {
    const int error = fails(CALL_ALLOC) ? errno : __real_posix_memalign(block, alignment, size);
    if (!error)
        counted(*block);
    return error;
}

WRAP(char *, strdup, const char *text) {
    return fails(CALL_ALLOC) ? NULL : counted(__real_strdup(text));
}

WRAP(char *, strndup, const char *text, size_t size) {
    return fails(CALL_ALLOC) ? NULL : counted(__real_strndup(text, size));
}

WRAP(int, vasprintf, char **text, const char *format, va_list arguments) {
    const int length = fails(CALL_ALLOC) ? -1 : __real_vasprintf(text, format, arguments);
    if (length >= 0)
        counted(*text);
    return length;
}

WRAP(int, asprintf, char **text, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const int length = __wrap_vasprintf(text, format, arguments);
    va_end(arguments);
    return length;
}

WRAP(void, free, void *block) {
    ADD(heap_bytes, -size_of(block));
    __real_free(spoiled(block));
}

static bool wait_fails(int timeout_ms) {
    if (inject_exempt)
        return false;
    atomic_store_explicit(&inject_self->last_wait_ms, timeout_ms < 0 ? -1 : timeout_ms,
                          memory_order_relaxed);
    ADD(advanced_ns, LOAD(tick_ns));
    ADD(advanced_ns, atomic_exchange_explicit(&inject_self->leap_ns, 0, memory_order_relaxed));
    return fails(CALL_WAIT);
}

static int rounded_up_ms(const struct timespec *time) {
    if (!time)
        return -1;
    if (time->tv_sec >= INT_MAX / 1000)
        return INT_MAX;
    return (int)(time->tv_sec * 1000 + (time->tv_nsec + 999999) / 1000000);
}

/* A log that asks whether stderr has room is no loop that waits. */
static bool poll_fails(const struct pollfd *fds, nfds_t count, int timeout_ms) {
    return !(count == 1 && fds[0].fd == STDERR_FILENO) && wait_fails(timeout_ms);
}

WRAP(int, poll, struct pollfd *fds, nfds_t count, int timeout) {
    return poll_fails(fds, count, timeout) ? -1 : __real_poll(fds, count, timeout);
}

WRAP(int, ppoll, struct pollfd *fds, nfds_t count, const struct timespec *time, const void *mask) {
    return poll_fails(fds, count, rounded_up_ms(time)) ? -1 : __real_ppoll(fds, count, time, mask);
}

WRAP(int, epoll_wait, int fd, void *events, int capacity, int timeout) {
    return wait_fails(timeout) ? -1 : __real_epoll_wait(fd, events, capacity, timeout);
}

WRAP(int, epoll_pwait, int fd, void *events, int capacity, int timeout, const void *mask) {
    return wait_fails(timeout) ? -1 : __real_epoll_pwait(fd, events, capacity, timeout, mask);
}

#if __GLIBC_PREREQ(2, 35)
WRAP(int, epoll_pwait2, int fd, void *events, int capacity, const void *time, const void *mask) {
    if (wait_fails(rounded_up_ms(time)))
        return -1;
    return __real_epoll_pwait2(fd, events, capacity, time, mask);
}
#endif

WRAP(int, epoll_create, int size) {
    return fails(CALL_EPOLL_CREATE) ? -1 : __real_epoll_create(size);
}

WRAP(int, epoll_create1, int flags) {
    return fails(CALL_EPOLL_CREATE) ? -1 : __real_epoll_create1(flags);
}

WRAP(int, epoll_ctl, int epoll_fd, int operation, int fd, struct epoll_event *event) {
    if (operation != EPOLL_CTL_DEL && fails(CALL_EPOLL_CTL))
        return -1;
    return __real_epoll_ctl(epoll_fd, operation, fd, event);
}

/* All the clocks that never jump become one, so that a test can set it. */
WRAP(int, clock_gettime, clockid_t clock, struct timespec *time) {
    const int64_t second = 1000000000;
    if (clock == CLOCK_MONOTONIC_RAW || clock == CLOCK_MONOTONIC_COARSE || clock == CLOCK_BOOTTIME)
        clock = CLOCK_MONOTONIC;
    const int result = __real_clock_gettime(clock, time);
    if (result < 0 || inject_exempt)
        return result;
    int64_t ns = time->tv_sec * second + time->tv_nsec;
    if (clock == CLOCK_MONOTONIC)
        ns = (LOAD(frozen_ns) ? LOAD(frozen_ns) : ns) + LOAD(advanced_ns);
    else if (clock == CLOCK_REALTIME || clock == CLOCK_REALTIME_COARSE)
        ns += LOAD(date_shift_ns);
    *time = (struct timespec){.tv_sec = ns / second, .tv_nsec = ns % second};
    return 0;
}

WRAP(int, eventfd, unsigned initial, int flags) {
    return fails(CALL_EVENTFD) ? -1 : __real_eventfd(initial, flags);
}

WRAP(int, eventfd_read, int fd, eventfd_t *value) {
    return fails(CALL_EVENTFD_READ) ? -1 : __real_eventfd_read(fd, value);
}

WRAP(int, eventfd_write, int fd, eventfd_t value) {
    if (fails(CALL_EVENTFD_WRITE))
        return -1;
    const int result = __real_eventfd_write(fd, value);
    if (result < 0 && errno == EBADF)
        ADD(bad_wakeups, 1);
    return result;
}

struct late_start {
    void *(*function)(void *);
    void *arg;
    int delay_ms;
};

static void *start_late(void *arg) {
    const struct late_start start = *(struct late_start *)arg;
    __real_free(arg);
    delay(start.delay_ms);
    return start.function(start.arg);
}

WRAP(int, pthread_create, pthread_t *thread, const pthread_attr_t *attributes,
     void *(*function)(void *), void *arg) {
    const struct fault fault = inject_next(CALL_PTHREAD_CREATE);
    if (fault.error)
        return fault.error;
    if (!fault.delay_ms)
        return __real_pthread_create(thread, attributes, function, arg);
    struct late_start *start = __real_malloc(sizeof *start);
    if (!start)
        return EAGAIN;
    *start = (struct late_start){function, arg, fault.delay_ms};
    const int error = __real_pthread_create(thread, attributes, start_late, start);
    if (error)
        __real_free(start);
    return error;
}

WRAP(int, sem_wait, sem_t *semaphore) {
    return fails(CALL_SEM_WAIT) ? -1 : __real_sem_wait(semaphore);
}

WRAP(int, sem_timedwait, sem_t *semaphore, const struct timespec *time) {
    return fails(CALL_SEM_WAIT) ? -1 : __real_sem_timedwait(semaphore, time);
}

WRAP(int, pthread_cond_wait, pthread_cond_t *condition, pthread_mutex_t *mutex) {
    return fails(CALL_COND_WAIT) ? 0 : __real_pthread_cond_wait(condition, mutex);
}

WRAP(int, pthread_cond_timedwait, pthread_cond_t *condition, void *mutex, const void *time) {
    return fails(CALL_COND_WAIT) ? 0 : __real_pthread_cond_timedwait(condition, mutex, time);
}
