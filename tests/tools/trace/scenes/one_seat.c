/* An echo server for step 3 with one seat: each new client evicts the one before. So one handler
 * closes another's descriptor, which the echo service never does. */
#include <errno.h>
#include <unistd.h>

#include "acceptor.h"
#include "command_line.h"
#include "socket.h"

struct server {
    struct options options;
    struct event_loop loop;
    struct acceptor acceptor;
    int seated; /* the descriptor of the newest client, or -1 */
};

static void evict(struct server *server) {
    if (server->seated < 0)
        return;
    event_loop_unwatch(&server->loop, server->seated);
    close(server->seated);
    server->seated = -1;
}

/* It keeps no output, so a client that cannot take its whole reply is evicted too. */
static void handle_read(void *arg) {
    struct server *server = arg;
    char data[1024];
    ssize_t count = socket_receive(server->seated, data, sizeof data);
    if (count < 0 && errno == EAGAIN)
        return;
    if (count <= 0 || socket_send(server->seated, data, (size_t)count) != count)
        evict(server);
}

static void serve(void *arg, int fd, const struct address *peer) {
    static const struct io_handlers handlers = {.on_read = handle_read};
    struct server *server = arg;
    (void)peer;
    evict(server);
    server->seated = fd;
    if (!event_loop_watch(&server->loop, fd, EPOLLIN, &handlers, server))
        evict(server);
}

int main(int argc, char **argv) {
    struct server server = {.options = options_default(), .seated = -1};
    int status;
    if (!options_parse(&server.options, argc, argv, &status))
        return status;
    if (!event_loop_init(&server.loop))
        return 1;
    struct address address;
    int listener = socket_listen(server.options.host, server.options.port, &address);
    server.acceptor = (struct acceptor){.on_accept = serve, .arg = &server, .listener = listener};
    bool ok = listener >= 0 && acceptor_start(&server.acceptor, &server.loop) &&
              event_loop_run(&server.loop);
    event_loop_destroy(&server.loop);
    return ok ? 0 : 1;
}
