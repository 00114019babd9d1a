/* Reads and writes. On a client's socket they all come down to recvmsg and sendmsg. */
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/uio.h>

#include "recorder.h"

ssize_t __real_recvmsg(int fd, struct msghdr *message, int flags);
ssize_t __real_sendmsg(int fd, const struct msghdr *message, int flags);

static bool is_client(int fd) {
    return fd > 2 && trace_descriptor(fd)->kind == TRACE_CLIENT;
}

static struct msghdr message_of(const struct iovec *parts, size_t count) {
    return (struct msghdr){.msg_iov = (struct iovec *)parts, .msg_iovlen = count};
}

/* Quotes the first size bytes of a message. */
static struct trace_quote quote(const struct msghdr *message, size_t size) {
    char bytes[TRACE_QUOTED] = "";
    size_t wanted = size < sizeof bytes ? size : sizeof bytes;
    for (size_t i = 0, have = 0; i < message->msg_iovlen && have < wanted; i++) {
        const struct iovec *part = &message->msg_iov[i];
        size_t piece = part->iov_len < wanted - have ? part->iov_len : wanted - have;
        if (piece > 0)
            memcpy(bytes + have, part->iov_base, piece);
        have += piece;
    }
    return trace_quote(bytes, wanted);
}

static ssize_t receive(int fd, const struct iovec *parts, size_t count, int flags, uintptr_t site) {
    if (!(flags & MSG_DONTWAIT))
        trace_await(fd, POLLIN, "recv", site);
    trace_note_queues(fd, site);
    struct msghdr message = message_of(parts, count);
    struct iovec cut[8];
    if (trace->read_size > 0) {
        message = message_of(cut, 0);
        for (size_t i = 0, left = trace->read_size; i < count && i < sizeof cut / sizeof *cut;
             i++) {
            size_t size = parts[i].iov_len < left ? parts[i].iov_len : left;
            cut[message.msg_iovlen++] = (struct iovec){parts[i].iov_base, size};
            left -= size;
        }
    }
    ssize_t size = __real_recvmsg(fd, &message, flags);
    const struct trace_descriptor *descriptor = trace_descriptor(fd);
    if (size < 0) {
        trace_event("fail", site, "recv\t%s\t%s", descriptor->label, strerrorname_np(errno));
    } else if (!(flags & MSG_PEEK)) {
        trace_event("recv", site, "%s\t%zd\t%s", descriptor->label, size,
                    quote(&message, (size_t)size).text);
        if (descriptor->client != NULL)
            descriptor->client->received += (size_t)size;
    }
    return size;
}

static ssize_t send_once(int fd, const struct iovec *parts, size_t count, int flags,
                         uintptr_t site) {
    size_t offered = 0;
    for (size_t i = 0; i < count; i++)
        offered += parts[i].iov_len;
    const struct msghdr message = message_of(parts, count);
    ssize_t size = __real_sendmsg(fd, &message, flags | MSG_DONTWAIT);
    const struct trace_descriptor *descriptor = trace_descriptor(fd);
    if (size < 0) {
        trace_event("fail", site, "send\t%s\t%s", descriptor->label, strerrorname_np(errno));
        return -1;
    }
    trace_event("send", site, "%s\t%zd\t%s\t%zu", descriptor->label, size,
                quote(&message, (size_t)size).text, offered);
    if (descriptor->client != NULL)
        descriptor->client->sent += (size_t)size;
    trace_note_queues(fd, site);
    return size;
}

/* A blocking send is made in pieces, so that its sleeps are seen. */
static ssize_t transmit(int fd, const struct iovec *parts, size_t count, int flags,
                        uintptr_t site) {
    if ((flags & MSG_DONTWAIT) || (fcntl(fd, F_GETFL) & O_NONBLOCK))
        return send_once(fd, parts, count, flags, site);
    ssize_t total = 0;
    for (size_t i = 0; i < count; i++) {
        for (struct iovec rest = parts[i]; rest.iov_len > 0;) {
            trace_await(fd, POLLOUT, "send", site);
            ssize_t size = send_once(fd, &rest, 1, flags, site);
            if (size < 0 && errno != EAGAIN)
                return total > 0 ? total : -1;
            if (size < 0)
                continue;
            rest = (struct iovec){(char *)rest.iov_base + size, rest.iov_len - (size_t)size};
            total += size;
        }
    }
    return total;
}

#define ONE_PART &(struct iovec){(void *)data, size}, 1

WRAP(ssize_t, recv, int fd, void *data, size_t size, int flags) {
    return is_client(fd) ? receive(fd, ONE_PART, flags, SITE) : __real_recv(fd, data, size, flags);
}

WRAP(ssize_t, recvfrom, int fd, void *data, size_t size, int flags, struct sockaddr *from,
     socklen_t *length) {
    return is_client(fd) ? receive(fd, ONE_PART, flags, SITE)
                         : __real_recvfrom(fd, data, size, flags, from, length);
}

WRAP(ssize_t, readv, int fd, const struct iovec *parts, int count) {
    return is_client(fd) ? receive(fd, parts, (size_t)count, 0, SITE)
                         : __real_readv(fd, parts, count);
}

WRAP(ssize_t, recvmsg, int fd, struct msghdr *message, int flags) {
    return is_client(fd) ? receive(fd, message->msg_iov, message->msg_iovlen, flags, SITE)
                         : __real_recvmsg(fd, message, flags);
}

WRAP(ssize_t, send, int fd, const void *data, size_t size, int flags) {
    return is_client(fd) ? transmit(fd, ONE_PART, flags, SITE) : __real_send(fd, data, size, flags);
}

WRAP(ssize_t, sendto, int fd, const void *data, size_t size, int flags, const struct sockaddr *to,
     socklen_t length) {
    return is_client(fd) ? transmit(fd, ONE_PART, flags, SITE)
                         : __real_sendto(fd, data, size, flags, to, length);
}

WRAP(ssize_t, writev, int fd, const struct iovec *parts, int count) {
    return is_client(fd) ? transmit(fd, parts, (size_t)count, 0, SITE)
                         : __real_writev(fd, parts, count);
}

WRAP(ssize_t, sendmsg, int fd, const struct msghdr *message, int flags) {
    return is_client(fd) ? transmit(fd, message->msg_iov, message->msg_iovlen, flags, SITE)
                         : __real_sendmsg(fd, message, flags);
}

static void note_wakeup(const char *kind, int fd, uintptr_t site) {
    const struct trace_descriptor *descriptor = trace_descriptor(fd);
    if (descriptor->kind == TRACE_WAKEUP)
        trace_event(kind, site, "%s\t%%%d", descriptor->label, descriptor->owner);
}

WRAP(int, eventfd_write, int fd, eventfd_t count) {
    note_wakeup("ring", fd, SITE);
    return __real_eventfd_write(fd, count);
}

WRAP(int, eventfd_read, int fd, eventfd_t *count) {
    note_wakeup("answer", fd, SITE);
    return __real_eventfd_read(fd, count);
}

WRAP(ssize_t, write, int fd, const void *data, size_t size) {
    note_wakeup("ring", fd, SITE);
    return is_client(fd) ? transmit(fd, ONE_PART, 0, SITE) : __real_write(fd, data, size);
}

WRAP(ssize_t, read, int fd, void *data, size_t size) {
    note_wakeup("answer", fd, SITE);
    return is_client(fd) ? receive(fd, ONE_PART, 0, SITE) : __real_read(fd, data, size);
}
