/* TCP does not keep to a schedule, so it has stand-ins. A connection is a socket pair, whose peer
 * acknowledges at once. The one listener is an eventfd that counts the clients in its queue. */
#include "scheduler.h"

#include <netinet/in.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <unistd.h>

static int listener, queue[MAX_ACTORS], dialled, accepted;
static bool reset;

WRAP(int, socket, void) {
    dialled = accepted = 0;
    reset = false;
    listener = eventfd(0, EFD_SEMAPHORE | EFD_NONBLOCK);
    return dup(listener);
}

int dial(void) {
    HERE();
    begin_call("connect", listener, true);
    int ends[2];
    expect(socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, ends) == 0, "there are sockets");
    queue[dialled++] = ends[0];
    end_call(eventfd_write(listener, 1));
    return ends[1];
}

WRAP(int, getsockname, int fd, void *address, socklen_t *size) {
    (void)fd;
    const struct sockaddr_in any = {AF_INET, htons(7000), {htonl(INADDR_LOOPBACK)}, {0}};
    if (address) {
        memcpy(address, &any, sizeof any);
        *size = sizeof any;
    }
    return 0;
}

WRAP(int, accept, int fd, void *address, socklen_t *size) {
    HERE();
    begin_call("accept", listener, true);
    if (end_call(eventfd_read(fd, &(eventfd_t){0})) < 0)
        return -1;
    __wrap_getsockname(fd, address, size);
    return queue[accepted++];
}

WRAP(int, setsockopt, int fd, int level, int option, const struct linger *value) {
    (void)fd;
    reset |= level == SOL_SOCKET && option == SO_LINGER && value->l_onoff && !value->l_linger;
    return 0;
}

bool was_reset(void) {
    return reset;
}

WRAP(int, ioctl, int fd, unsigned long request, int *value) {
    return request == TIOCOUTQ ? (*value = 0) : ioctl(fd, request, value);
}

WRAP(int, bind, void) {
    return 0;
}

#define ALIAS(name, like)                                                                          \
    __typeof__(__wrap_##like) __wrap_##name __attribute__((alias("__wrap_" #like)))
ALIAS(listen, bind);
ALIAS(accept4, accept);
ALIAS(getpeername, getsockname);
