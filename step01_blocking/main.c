/* An echo server that serves one client at a time: accept, echo until the client has finished,
 * close, and accept again. Every call blocks until it can do its work.
 *
 * It takes the flags of command_line.h, and prints "listening on ADDRESS" once it can take clients.
 * A failure to start is logged, and gives status 1; SIGINT and SIGTERM give status 0. When accept
 * fails, it warns once, "cannot accept: CAUSE", and keeps trying without spinning.
 * docs/specification.md, in the course, has the details. */
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "command_line.h"
#include "log.h"
#include "process.h"
#include "socket.h"

/* A signal handler may interrupt anything, so it may call very little; _exit is allowed. The kernel
 * closes the sockets. */
static void handle_signal(int number) {
    (void)number;
    _exit(0);
}

/* Sends back all that the client sends, until it has finished or the connection fails. */
static void echo(int fd, const char *name) {
    char data[64 * 1024];
    ssize_t count;
    while ((count = socket_receive(fd, data, sizeof data)) > 0) {
        log_debug("%s: received %zd bytes", name, count);
        if (socket_send(fd, data, (size_t)count) < 0)
            break;
    }
    log_debug("%s: %s", name, count == 0 ? "end of input" : strerror(errno));
}

static _Noreturn void run(int listener) {
    bool warned = false;
    for (;;) {
        struct address peer;
        int fd = socket_accept(listener, &peer);
        if (fd < 0) {
            if (!warned)
                log_warn("cannot accept: %s; new clients have to wait", strerror(errno));
            warned = true;
            /* The cause may last, and trying again at once would spin. */
            nanosleep(&(struct timespec){.tv_nsec = 100 * 1000 * 1000}, NULL);
            continue;
        }
        warned = false;
        struct address_text name = address_format(&peer);
        log_debug("%s: accepted", name.text);
        echo(fd, name.text);
        /* Never retried: on Linux the descriptor is gone even if close reports an error. */
        close(fd);
        log_debug("%s: closed", name.text);
    }
}

int main(int argc, char **argv) {
    struct options options = options_default();
    int status;
    if (!options_parse(&options, argc, argv, &status))
        return status;
    if (!process_prepare())
        return 1;

    const struct sigaction action = {.sa_handler = handle_signal};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);

    struct address address;
    int listener = socket_listen(options.host, options.port, &address);
    if (listener < 0) {
        log_error("cannot serve on %s port %d: %s", options.host, options.port, strerror(errno));
        return 1;
    }
    printf("listening on %s\n", address_format(&address).text);
    fflush(stdout); /* into a pipe, stdout would hold the line back */
    run(listener);
}
