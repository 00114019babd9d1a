#include "log.h"

#include <ctype.h>
#include <errno.h>
#include <poll.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "thread.h"

enum log_level log_threshold = LOG_LEVEL_INFO;
static atomic_ulong dropped; /* lines, since stderr last had room */

void log_set_level(enum log_level level) {
    log_threshold = level;
}

/* Waits for a reader that is slow, but not again for one that is stuck. */
static bool has_room(void) {
    struct pollfd entry = {.fd = STDERR_FILENO, .events = POLLOUT};
    for (;;) {
        int count = poll(&entry, 1, dropped > 0 ? 0 : LOG_WAIT_MS);
        if (count >= 0 || errno != EINTR)
            return count != 0;
    }
}

static void print_line(enum log_level level, const char *message) {
    static const char *const names[] = {"DEBUG", "INFO", "WARN", "ERROR"};
    struct timespec now;
    struct tm local;
    clock_gettime(CLOCK_REALTIME, &now);
    localtime_r(&now.tv_sec, &local);
    fprintf(stderr, "%02d:%02d:%02d.%03ld %-5s [%s] %s\n", local.tm_hour, local.tm_min,
            local.tm_sec, now.tv_nsec / 1000000, names[level], thread_name(), message);
}

static void report_dropped(void) {
    if (dropped == 0 || !has_room())
        return;
    char message[80];
    snprintf(message, sizeof message, "dropped %lu lines: nobody was reading the log", dropped);
    print_line(LOG_LEVEL_WARN, message);
    dropped = 0;
}

static void count_dropped(void) {
    static atomic_bool reports_at_exit;
    if (!reports_at_exit)
        reports_at_exit = atexit(report_dropped) == 0;
    dropped++;
}

static void print_or_drop(enum log_level level, const char *message) {
    flockfile(stderr); /* or another thread could take the room that this one has found */
    report_dropped();
    if (dropped == 0 && has_room())
        print_line(level, message);
    else
        count_dropped();
    funlockfile(stderr);
}

void log_write(enum log_level level, const char *format, ...) {
    if (!log_enabled(level))
        return;
    int saved_errno = errno;

    char message[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    for (char *c = message; *c != '\0'; c++)
        if (iscntrl((unsigned char)*c))
            *c = '?';
    print_or_drop(level, message);
    errno = saved_errno;
}
