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
    if (event_loop_run_after(acceptor->channel.loop, &acceptor->retry, acceptor->retry.interval))
        channel_set_events(&acceptor->channel, 0);
}

/* The listener is level-triggered, so clients that a batch leaves make it ready again. */
static void acceptor_accept(void *arg) {
    struct acceptor *acceptor = arg;
    for (int i = 0; i < ACCEPTOR_BATCH; i++) {
        struct address peer;
        int fd = socket_accept(acceptor->channel.fd, &peer);
        if (fd < 0) {
            if (errno != EAGAIN)
                pause_accepting(acceptor);
            return;
        }
        log_debug("%s: accepted", address_format(&peer).text);
        acceptor->on_accept(acceptor->arg, fd, &peer);

        /* Most clients come alone, and an accept that finds nobody is slow: Linux builds the new
         * socket before it looks at the queue. It is cheaper to ask first. */
        if (!socket_is_readable(acceptor->channel.fd)) {
            acceptor->warned = false;
            return;
        }
    }
}

static void handle_close(void *arg) {
    acceptor_stop(arg);
}

static const struct io_handlers handlers = {
    .name = "acceptor",
    .on_read = acceptor_accept,
    .on_close = handle_close,
};

/* The timer repeats until the listener is watched again. */
static void resume_accepting(void *arg) {
    struct acceptor *acceptor = arg;
    if (channel_set_events(&acceptor->channel, EVENT_READ))
        event_loop_cancel(acceptor->channel.loop, &acceptor->retry);
}

bool acceptor_start(struct acceptor *acceptor, struct event_loop *loop, int listener) {
    acceptor->channel =
        (struct channel){.loop = loop, .fd = listener, .handlers = &handlers, .owner = acceptor};
    acceptor->channel.exclusive = acceptor->exclusive;
    acceptor->retry = (struct timer){.callback = resume_accepting, .arg = acceptor};
    acceptor->retry.interval = ACCEPTOR_PAUSE_MS * CLOCK_MILLISECOND;
    if (channel_set_events(&acceptor->channel, EVENT_READ))
        return true;
    int error = errno;
    acceptor_stop(acceptor);
    errno = error;
    return false;
}

void acceptor_stop(struct acceptor *acceptor) {
    event_loop_cancel(acceptor->channel.loop, &acceptor->retry);
    channel_close(&acceptor->channel, NULL);
}
