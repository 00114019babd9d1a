/* What every server program does around its protocol. */
#ifndef ONELOOP_SERVICE_H
#define ONELOOP_SERVICE_H

#include "command_line.h"
#include "tcp_server.h"

/* Makes a base loop, starts the server, prints "listening on ADDRESS", and runs. SIGUSR1 logs the
 * counters; SIGINT and SIGTERM stop the server. By the time it returns, the server is destroyed.
 * The result is the program's exit status: 0, or 1 after a failure, whose cause it has logged.
 *
 * It begins with process_prepare. A program that opens descriptors before this must call that
 * itself, first. One that sets on_stopped must quit server->base from there, sooner or later. */
int service_run(struct tcp_server *server);

#endif
