/* TCP's system calls, with their traps taken care of. A function that fails returns -1 and sets
 * errno. A call that a signal interrupts (EINTR) is made again. Every socket is close-on-exec.
 *
 * Every socket made here is non-blocking: a call that would have to wait fails with EAGAIN. */
#ifndef ONELOOP_SOCKET_H
#define ONELOOP_SOCKET_H

#include <sys/types.h>

#include "address.h"

enum { SOCKET_ACCEPT_TRIES = 16 };

/* Opens a non-blocking socket that listens on host and port, and stores in *bound the address that
 * it got: port 0 takes any free port. The caller closes it. It has SO_REUSEADDR and the longest
 * backlog, and the clients accepted from it have TCP_NODELAY.
 *
 * The clients also have TCP keep-alive, for a peer that vanishes without a word. A silent
 * connection to it fails within three minutes. With bytes on their way to that peer, it fails when
 * the kernel stops resending, after about 15 minutes. */
int socket_listen(const char *host, uint16_t port, struct address *bound);

/* Takes the next client off the listener's queue, as a non-blocking socket, and stores its address
 * in *peer. The caller closes it. A client that failed while it waited (ECONNABORTED, EPERM, or a
 * network error that accept(2) lists) is passed over. But after SOCKET_ACCEPT_TRIES of those in a
 * row it fails with the last: an error that lasts, as under a security policy, is no client's. */
int socket_accept(int listener, struct address *peer);

/* Whether a client, or input, is waiting at this moment. It never waits, and gives false if it
 * cannot tell, or if fd is -1. */
bool socket_is_readable(int fd);

/* Reads at most size bytes and returns their number, or 0 once the peer has finished sending. */
ssize_t socket_receive(int fd, void *data, size_t size);

/* Sends until all size bytes have gone or the socket is full, and returns how many went. A full
 * socket is no error: the result may be 0. A peer that has gone gives EPIPE, never the signal
 * SIGPIPE. */
ssize_t socket_send(int fd, const void *data, size_t size);

/* How many of the bytes that socket_send took are still in the kernel, because the peer has not
 * acknowledged them (SIOCOUTQ). Gives 0 if it cannot tell. */
size_t socket_unacknowledged(int fd);

/* How many bytes of input wait in the kernel (SIOCINQ). Gives 0 if it cannot tell. Closing a socket
 * that has any has the effect of socket_abort. */
size_t socket_unread(int fd);

/* False once the connection is over: the peer has reset it, or the kernel has given up on it. */
bool socket_is_connected(int fd);

/* Makes the close that follows send a reset and drop what the kernel still holds (SO_LINGER with
 * 0), so that the peer cannot take a stream that was cut for a whole one. It does not close fd. */
void socket_abort(int fd);

#endif
