#include "socket.h"

#include <errno.h>
#include <linux/sockios.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <unistd.h>

static const int socket_flags = SOCK_CLOEXEC | SOCK_NONBLOCK;

static bool set_option(int fd, int level, int option, int value) {
    return setsockopt(fd, level, option, &value, sizeof value) == 0;
}

/* Accepted sockets inherit these from the listener. */
static bool set_options(int fd) {
    static const struct {
        int level, option, value;
    } options[] = {
        {SOL_SOCKET, SO_REUSEADDR, 1},    /* bind even while old connections are in TIME_WAIT */
        {IPPROTO_TCP, TCP_NODELAY, 1},    /* send a small reply at once */
        {SOL_SOCKET, SO_KEEPALIVE, 1},    /* ask a silent peer whether it is still there: */
        {IPPROTO_TCP, TCP_KEEPIDLE, 60},  /* after so many seconds, */
        {IPPROTO_TCP, TCP_KEEPINTVL, 10}, /* again at this interval, */
        {IPPROTO_TCP, TCP_KEEPCNT, 6},    /* and give up after so many tries */
    };
    for (size_t i = 0; i < sizeof options / sizeof *options; i++)
        if (!set_option(fd, options[i].level, options[i].option, options[i].value))
            return false;
    return true;
}

static bool start_listening(int fd, struct address *address) {
    socklen_t size = sizeof *address;
    if (!set_options(fd))
        return false;
    if (bind(fd, &address->any, size) < 0)
        return false;
    if (listen(fd, SOMAXCONN) < 0)
        return false;
    return getsockname(fd, &address->any, &size) == 0;
}

int socket_listen(const char *host, uint16_t port, struct address *bound) {
    if (!address_parse(bound, host, port))
        return -1;
    int fd = socket(bound->any.sa_family, SOCK_STREAM | socket_flags, 0);
    if (fd < 0)
        return -1;
    if (!start_listening(fd, bound)) {
        int error = errno;
        close(fd);
        errno = error;
        return -1;
    }
    return fd;
}

/* Whether an error from accept may concern just one client. Linux reports a waiting client's
 * network error as if accept itself had failed. */
static bool accept_can_retry(int error) {
    return error == ECONNABORTED || error == EPERM || error == EPROTO || error == ENETDOWN ||
           error == ENETUNREACH || error == EHOSTDOWN || error == EHOSTUNREACH || error == ENONET ||
           error == ENOPROTOOPT || error == EOPNOTSUPP;
}

int socket_accept(int listener, struct address *peer) {
    int failures = 0;
    while (failures < SOCKET_ACCEPT_TRIES) {
        socklen_t size = sizeof *peer;
        int fd = accept4(listener, &peer->any, &size, socket_flags);
        if (fd >= 0)
            return fd;
        if (accept_can_retry(errno))
            failures++;
        else if (errno != EINTR)
            return -1;
    }
    return -1;
}

bool socket_is_readable(int fd) {
    struct pollfd entry = {.fd = fd, .events = POLLIN};
    return poll(&entry, 1, 0) > 0;
}

ssize_t socket_receive(int fd, void *data, size_t size) {
    for (;;) {
        ssize_t count = recv(fd, data, size, 0);
        if (count >= 0 || errno != EINTR)
            return count;
    }
}

ssize_t socket_send(int fd, const void *data, size_t size) {
    size_t sent = 0;
    while (sent < size) {
        ssize_t count = send(fd, (const char *)data + sent, size - sent, MSG_NOSIGNAL);
        if (count >= 0)
            sent += (size_t)count;
        else if (errno == EAGAIN)
            break;
        else if (errno != EINTR)
            return -1;
    }
    return (ssize_t)sent;
}

size_t socket_unacknowledged(int fd) {
    int count;
    return ioctl(fd, SIOCOUTQ, &count) < 0 ? 0 : (size_t)count;
}

size_t socket_unread(int fd) {
    int count;
    return ioctl(fd, SIOCINQ, &count) < 0 ? 0 : (size_t)count;
}

bool socket_is_connected(int fd) {
    struct address peer;
    socklen_t size = sizeof peer;
    return getpeername(fd, &peer.any, &size) == 0;
}

void socket_abort(int fd) {
    const struct linger at_once = {.l_onoff = 1, .l_linger = 0};
    setsockopt(fd, SOL_SOCKET, SO_LINGER, &at_once, sizeof at_once);
}
