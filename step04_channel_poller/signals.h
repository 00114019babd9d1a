/* SIGINT and SIGTERM as a descriptor that becomes readable, like any other source.
 *
 * A signal handler may run between any two instructions, and can safely do almost nothing. Ours
 * writes the signal's number, as one byte, to a pipe: the self-pipe. Code that reads a pipe is
 * ordinary code. No signal is blocked, so a child program starts with none blocked, and these
 * signals end it as usual, even before its exec. */
#ifndef ONELOOP_SIGNALS_H
#define ONELOOP_SIGNALS_H

#include <signal.h>
#include <stdbool.h>

/* One stop can arrive twice: timeout(1) signals its child, and then the child's process group. */
enum { SIGNAL_ECHO_MS = 100 };

/* From now on the signals wait to be read, and no longer end the process. The calling thread
 * unblocks them, if it had them blocked. But a program that is stuck in a callback never reads
 * them. So a second SIGINT or SIGTERM, SIGNAL_ECHO_MS or more after the first, ends the process at
 * once, with status 128 plus its number.
 *
 * The pipe's two descriptors stay open for good. Calling this again only starts the count of stop
 * signals afresh. Returns false, with errno set, on failure. */
bool signals_catch(void);

/* Calls signals_catch, and opens a non-blocking descriptor that is readable while a signal waits.
 * The caller closes it. Returns -1, with errno set, on failure. */
int signals_open(void);

#endif
