/* What /proc shows of a process: a server, or the test's own. */
#ifndef SUPPORT_PROC_H
#define SUPPORT_PROC_H

#include <sys/types.h>

/* A newline, then those of its files that match the glob. The text lasts until the next call. */
const char *proc_read(pid_t pid, const char *files);

/* Its open descriptors. */
int proc_descriptors(pid_t pid);

/* How many descriptors it has registered with epoll with all of these flags. */
int proc_registrations(pid_t pid, unsigned flags);

#endif
