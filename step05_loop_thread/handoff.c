#include "handoff.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "log.h"

/* A task has one argument, and outlives its poster's stack frame, so the call travels on the
 * heap. */
struct handoff {
    accept_fn serve;
    void *arg;
    int fd;
    struct address peer;
};

static void arrive(void *arg) {
    struct handoff *handoff = arg;
    handoff->serve(handoff->arg, handoff->fd, &handoff->peer);
    free(handoff);
}

void handoff_client(struct event_loop *loop, accept_fn serve, void *arg, int fd,
                    const struct address *peer) {
    struct handoff *handoff = malloc(sizeof *handoff);
    if (handoff != NULL) {
        *handoff = (struct handoff){serve, arg, fd, *peer};
        if (event_loop_run_in_loop(loop, arrive, handoff))
            return;
    }
    log_warn("%s: cannot hand over: %s", address_format(peer).text, strerror(errno));
    free(handoff);
    close(fd);
}
