/* TCP's system calls, with their traps taken care of. A function that fails returns -1 and sets
 * errno. A call that a signal interrupts (EINTR) is made again. Every socket is close-on-exec. */
#ifndef ONELOOP_SOCKET_H
#define ONELOOP_SOCKET_H

#include <sys/types.h>

#include "address.h"

enum { SOCKET_ACCEPT_TRIES = 16 };

/* Opens a socket that listens on host and port, and stores in *bound the address that it got: port
 * 0 takes any free port. The caller closes it. It has SO_REUSEADDR and the longest backlog, and the
 * clients accepted from it have TCP_NODELAY.
 *
 * The clients also have TCP keep-alive, for a peer that vanishes without a word. A silent
 * connection to it fails within three minutes. With bytes on their way to that peer, it fails when
 * the kernel stops resending, after about 15 minutes. */
int socket_listen(const char *host, uint16_t port, struct address *bound);

/* Takes the next client off the listener's queue, and stores its address in *peer. The caller
 * closes it. A client that failed while it waited (ECONNABORTED, EPERM, or a network error that
 * accept(2) lists) is passed over. But after SOCKET_ACCEPT_TRIES of those in a row it fails with
 * the last: an error that lasts, as under a security policy, is no client's. */
int socket_accept(int listener, struct address *peer);

/* Reads at most size bytes and returns their number, or 0 once the peer has finished sending. */
ssize_t socket_receive(int fd, void *data, size_t size);

/* Sends all size bytes, however many calls that takes, and returns size. A peer that has gone gives
 * EPIPE, never the signal SIGPIPE. */
ssize_t socket_send(int fd, const void *data, size_t size);

#endif
