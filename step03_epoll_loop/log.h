/* A log with levels, one line an event, on stderr. A server keeps stdout for the one line that
 * says where it listens, so print anything else with the log.
 *
 * A reader that stops reading must not stop the server. When stderr is full, a line waits up to
 * LOG_WAIT_MS for room, which a pipe has once its reader has taken 4 KiB. After that, lines are
 * dropped without waiting until there is room again. Then a warning, before the next line or at
 * exit, says "dropped N lines". A write can still block if another process fills the same pipe, or
 * on a terminal that has room for only part of a line. */
#ifndef ONELOOP_LOG_H
#define ONELOOP_LOG_H

#include <stdbool.h>

enum { LOG_WAIT_MS = 750 };

enum log_level { LOG_LEVEL_DEBUG, LOG_LEVEL_INFO, LOG_LEVEL_WARN, LOG_LEVEL_ERROR };

/* Drops every message below level. The default is LOG_LEVEL_INFO. */
void log_set_level(enum log_level level);

/* The level in force. Only log_set_level changes it. */
extern enum log_level log_threshold;

/* Whether a message of that level would be logged. */
static inline bool log_enabled(enum log_level level) {
    return level >= log_threshold;
}

/* Writes "12:00:00.123 WARN  message", if the level is enabled. The message is cut at 511 bytes,
 * and a control character in it becomes '?', so that a client's text cannot forge a line. Leaves
 * errno as it was. */
void log_write(enum log_level level, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* log_debug stands on the busiest paths, so it skips even its arguments unless it is enabled. */
#define log_debug(...)                                                                             \
    (log_enabled(LOG_LEVEL_DEBUG) ? log_write(LOG_LEVEL_DEBUG, __VA_ARGS__) : (void)0)
#define log_info(...) log_write(LOG_LEVEL_INFO, __VA_ARGS__)
#define log_warn(...) log_write(LOG_LEVEL_WARN, __VA_ARGS__)
#define log_error(...) log_write(LOG_LEVEL_ERROR, __VA_ARGS__)

#endif
