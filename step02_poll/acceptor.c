#include "acceptor.h"

#include <errno.h>
#include <string.h>

#include "log.h"
#include "socket.h"

static void pause_accepting(struct acceptor *acceptor) {
    if (!acceptor->warned)
        log_warn("cannot accept: %s; new clients have to wait", strerror(errno));
    acceptor->warned = true;
    acceptor->paused = true;
}

void acceptor_accept(struct acceptor *acceptor) {
    for (int i = 0; i < ACCEPTOR_BATCH; i++) {
        struct address peer;
        int fd = socket_accept(acceptor->listener, &peer);
        if (fd < 0) {
            if (errno != EAGAIN)
                pause_accepting(acceptor);
            return;
        }
        log_debug("%s: accepted", address_format(&peer).text);
        acceptor->on_accept(acceptor->arg, fd, &peer);

        /* Most clients come alone, and an accept that finds nobody is slow: Linux builds the new
         * socket before it looks at the queue. It is cheaper to ask first. */
        if (!socket_is_readable(acceptor->listener)) {
            acceptor->warned = false;
            return;
        }
    }
}
