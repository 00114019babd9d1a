/* What a loop can tell about its work: how much it has done, and which callback held it up. */
#ifndef ONELOOP_LOOP_STATS_H
#define ONELOOP_LOOP_STATS_H

#include <stdatomic.h>
#include <stdint.h>

#include "clock.h"
#include "task.h"

#define LOOP_SLOW_CALLBACK (100 * CLOCK_MILLISECOND)

/* These are atomic so that any thread can read them, even while the loop is stuck, or add to them.
 * Each is exact, but they are not read at one instant. */
struct loop_stats {
    atomic_ullong active, total; /* connections: open now, and ever opened */
    atomic_ullong bytes_in, bytes_out;
};

/* Logs "NAME: active=1 total=3 bytes_in=10 bytes_out=10" at the INFO level. */
void loop_stats_log(const struct loop_stats *stats, const char *name);

/* Warns "KIND callback FILE+0xOFFSET held the loop for N ms". The command `addr2line -f -e FILE
 * 0xOFFSET` gives the function's name and line. kind may be NULL. */
void loop_stats_warn_slow(const char *kind, task_fn callback, int64_t duration);

#endif
