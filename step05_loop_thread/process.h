/* A server must not depend on what has become of its standard descriptors. */
#ifndef ONELOOP_PROCESS_H
#define ONELOOP_PROCESS_H

#include <stdbool.h>

/* Call this before opening any descriptor. It opens /dev/null on each of 0, 1 and 2 that is closed,
 * since a socket would otherwise get that number, and the log with it. And a write to a pipe with
 * no reader, or past the limit on a file's size, from now on fails instead of ending the process; a
 * program that has its own handler for SIGPIPE or SIGXFSZ keeps it.
 *
 * Returns false after logging the cause. Calling it twice is harmless. */
bool process_prepare(void);

#endif
