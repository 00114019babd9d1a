/* Passes a new client from the thread that accepted it to the loop that will serve it. */
#ifndef ONELOOP_HANDOFF_H
#define ONELOOP_HANDOFF_H

#include "acceptor.h"

/* Calls serve(arg, fd, peer) on the loop's thread. Any thread may call this, and must not touch fd
 * again. If the loop cannot be reached, the client is closed, with the warning "ADDRESS:
 * cannot hand over: CAUSE". */
void handoff_client(struct event_loop *loop, accept_fn serve, void *arg, int fd,
                    const struct address *peer);

#endif
