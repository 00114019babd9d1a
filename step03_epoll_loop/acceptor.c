#include "acceptor.h"

#include <errno.h>
#include <string.h>

#include "clock.h"
#include "log.h"
#include "socket.h"

static void pause_accepting(struct acceptor *acceptor) {
    if (!acceptor->warned)
        log_warn("cannot accept: %s; new clients have to wait", strerror(errno));
    acceptor->warned = true;
    /* Without the timer nothing would end the pause, so then it is better not to begin it. */
    if (event_loop_run_after(acceptor->loop, &acceptor->retry, acceptor->retry.interval))
        event_loop_unwatch(acceptor->loop, acceptor->listener);
}

/* The listener is level-triggered, so clients that a batch leaves make it ready again. */
static void acceptor_accept(void *arg) {
    struct acceptor *acceptor = arg;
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

static const struct io_handlers handlers = {.on_read = acceptor_accept};

/* The timer repeats until the listener is watched again. */
static void resume_accepting(void *arg) {
    struct acceptor *acceptor = arg;
    if (event_loop_watch(acceptor->loop, acceptor->listener, EPOLLIN, &handlers, acceptor))
        event_loop_cancel(acceptor->loop, &acceptor->retry);
}

bool acceptor_start(struct acceptor *acceptor, struct event_loop *loop) {
    acceptor->loop = loop;
    acceptor->retry = (struct timer){.callback = resume_accepting, .arg = acceptor};
    acceptor->retry.interval = ACCEPTOR_PAUSE_MS * CLOCK_MILLISECOND;
    return event_loop_watch(loop, acceptor->listener, EPOLLIN, &handlers, acceptor);
}
