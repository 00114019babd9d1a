/* TCP clients for tests. A client is its descriptor. Each function fails the test when it waits
 * longer than test_patience(), and none is touched by the faults set on inject_self. */
#ifndef SUPPORT_CLIENT_H
#define SUPPORT_CLIENT_H

#include "server.h"

#include <stdbool.h>
#include <stddef.h>

/* Connects to a server, or to a port on 127.0.0.1. */
int client_connect(const struct server *server);
int client_connect_port(int port);

/* Connects from 127.0.0.2. Thousands of such clients, open or in TIME_WAIT, still leave every port
 * of 127.0.0.1 free for servers. */
int client_connect_aside(const struct server *server);

void client_send(int fd, const char *text);
void client_send_bytes(int fd, const void *data, size_t size);

/* Waits for some bytes and returns how many came: 0 at the end of input. A reset fails the test. */
size_t client_receive(int fd, void *data, size_t capacity);

/* Expects exactly this text to come next. */
void client_expect(int fd, const char *text);

/* Sends the text and expects it back. */
void client_echo(int fd, const char *text);

/* Expects the end of input, with no byte before it and no reset. */
void client_expect_eof(int fd);

/* Discards input until the connection ends, in whichever way; or expects that to be a reset. */
void client_expect_closed(int fd);
void client_expect_reset(int fd);

/* Returns whether one of poll's events, an error or a hang-up came within that time. */
bool client_wait(int fd, short events, double seconds);

/* One send, with MSG_NOSIGNAL, and one recv. These two fail no test. */
ssize_t client_try_send(int fd, const void *data, size_t size, int flags);
ssize_t client_try_receive(int fd, void *data, size_t capacity, int flags);

/* A recv that fails no test either, but gives up with ETIMEDOUT; and what it brought, in words. */
ssize_t client_try_await(int fd, void *data, size_t capacity);
const char *client_outcome(ssize_t result);

/* Closes with a reset instead of an orderly end. */
void client_reset(int fd);

#endif
