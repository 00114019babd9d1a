/* The life of descriptors: what each one is, and when it opens and closes. */
#include <errno.h>
#include <linux/sockios.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "recorder.h"

static struct trace_descriptor descriptors[TRACE_FDS];

static void identify(int fd, enum trace_kind kind, const char *name) {
    descriptors[fd] = (struct trace_descriptor){.kind = kind, .owner = trace_self};
    snprintf(descriptors[fd].label, sizeof descriptors[fd].label, "%d:%.10s", fd, name);
}

/* Asks the kernel what a descriptor is, since there are many ways to make one. */
static void examine(int fd) {
    int error = errno, listening = 0;
    socklen_t size = sizeof listening;
    getsockopt(fd, SOL_SOCKET, SO_ACCEPTCONN, &listening, &size);
    char path[32], target[32] = "";
    snprintf(path, sizeof path, "/proc/self/fd/%d", fd);
    if (fd > 2 && readlink(path, target, sizeof target - 1) > 0 && strncmp(target, "pipe", 4) == 0)
        identify(fd, TRACE_WAKEUP, "pipe");
    else
        identify(fd, TRACE_OTHER, listening ? "listener" : "other");
    errno = error;
}

struct trace_descriptor *trace_descriptor(int fd) {
    static struct trace_descriptor beyond = {.kind = TRACE_OTHER, .label = "-1:other"};
    if (fd < 0 || fd >= TRACE_FDS)
        return &beyond;
    if (descriptors[fd].kind == TRACE_UNKNOWN || descriptors[fd].kind == TRACE_OTHER)
        examine(fd);
    return &descriptors[fd];
}

int trace_client_at(in_port_t port) {
    int fd = TRACE_FDS - 1;
    while (fd >= 0 && (descriptors[fd].kind != TRACE_CLIENT || descriptors[fd].port != port))
        fd--;
    return fd;
}

static struct object {
    const void *pointer;
    int fd;
    char label[TRACE_LABEL]; /* empty until it is named */
} objects[TRACE_EVENTS];

unsigned trace_object(const void *pointer) {
    static unsigned count;
    unsigned index = count;
    while (index > 0 && objects[index].pointer != pointer)
        index--;
    if (pointer == NULL || index > 0 || count == TRACE_EVENTS - 1)
        return pointer == NULL ? 0 : index;
    objects[++count].pointer = pointer;
    return count;
}

void trace_forget(unsigned object) {
    if (strcmp(objects[object].label, trace_descriptor(objects[object].fd)->label) != 0)
        objects[object].pointer = NULL;
}

void trace_name(const void *pointer, int fd) {
    if (pointer == NULL || trace_descriptor(fd)->kind != TRACE_CLIENT)
        return;
    if (objects[trace_object(pointer)].label[0] != '\0')
        trace_forget(trace_object(pointer)); /* its memory may have been another client's */
    unsigned index = trace_object(pointer);
    if (objects[index].label[0] != '\0')
        return;
    objects[index].fd = fd;
    memcpy(objects[index].label, descriptors[fd].label, TRACE_LABEL);
    trace_line("*%u\tname\t-\t-\t%s", index, descriptors[fd].label);
}

void trace_note_queues(int fd, uintptr_t site) {
    struct trace_descriptor *descriptor = trace_descriptor(fd);
    int unread = 0, unsent = 0, error = errno;
    if (!trace->live || descriptor->kind != TRACE_CLIENT)
        return;
    ioctl(fd, SIOCINQ, &unread);
    ioctl(fd, SIOCOUTQ, &unsent);
    trace_event("queues", site, "%s\t%d\t%d", descriptor->label, unread, unsent);
    errno = error;
}

/* A scene's client is known by its port. Any other is named in the order of arrival. */
static void name_client(int fd) {
    static unsigned strangers;
    union trace_address peer = {0};
    socklen_t size = sizeof peer;
    getpeername(fd, &peer.any, &size);
    int known = 0;
    while (known < TRACE_CLIENTS && (peer.v4.sin_port == 0 || trace->clients[known].accepted ||
                                     trace->clients[known].port != peer.v4.sin_port))
        known++;
    char name[16];
    if (known < TRACE_CLIENTS)
        snprintf(name, sizeof name, "%c", 'A' + known);
    else if (trace->live && strangers < TRACE_CLIENTS)
        snprintf(name, sizeof name, "%c", 'A' + strangers++);
    else
        snprintf(name, sizeof name, "#%u", ++strangers);
    identify(fd, TRACE_CLIENT, name);
    descriptors[fd].port = peer.v4.sin_port;
    if (known < TRACE_CLIENTS) {
        descriptors[fd].client = &trace->clients[known];
        descriptors[fd].client->accepted = true;
    }
}

static int note_accept(int fd, uintptr_t site) {
    if (fd < 0) {
        trace_event("fail", site, "accept\t-\t%s", strerrorname_np(errno));
    } else if (fd < TRACE_FDS) {
        name_client(fd);
        if (trace->buffer_size > 0)
            setsockopt(fd, SOL_SOCKET, SO_SNDBUF, &trace->buffer_size, sizeof trace->buffer_size);
        trace_event("accept", site, "%s", descriptors[fd].label);
    }
    return fd;
}

WRAP(int, accept, int listener, struct sockaddr *address, socklen_t *size) {
    trace_await(listener, POLLIN, "accept", SITE);
    return note_accept(__real_accept(listener, address, size), SITE);
}

WRAP(int, accept4, int listener, struct sockaddr *address, socklen_t *size, int flags) {
    trace_await(listener, POLLIN, "accept", SITE);
    return note_accept(__real_accept4(listener, address, size, flags), SITE);
}

WRAP(int, listen, int fd, int backlog) {
    int result = __real_listen(fd, backlog);
    socklen_t size = sizeof trace->address;
    if (result == 0 && trace->address.v4.sin_port == 0)
        getsockname(fd, &trace->address.any, &size);
    if (result == 0)
        trace_event("listen", SITE, "%s", trace_descriptor(fd)->label);
    return result;
}

WRAP(int, eventfd, unsigned count, int flags) {
    int fd = __real_eventfd(count, flags);
    if (fd >= 0 && fd < TRACE_FDS)
        identify(fd, TRACE_WAKEUP, "eventfd");
    return fd;
}

WRAP(int, shutdown, int fd, int how) {
    if (how != SHUT_RD && trace_descriptor(fd)->kind == TRACE_CLIENT)
        trace_event("shutdown", SITE, "%s", trace_descriptor(fd)->label);
    return __real_shutdown(fd, how);
}

WRAP(int, close, int fd) {
    if (fd >= 0 && fd < TRACE_FDS && descriptors[fd].kind != TRACE_UNKNOWN) {
        trace_note_queues(fd, SITE);
        struct linger linger = {0};
        if (descriptors[fd].kind == TRACE_CLIENT)
            getsockopt(fd, SOL_SOCKET, SO_LINGER, &linger, &(socklen_t){sizeof linger});
        trace_event("close", SITE, "%s\t%s", descriptors[fd].label,
                    linger.l_onoff && linger.l_linger == 0 ? "reset" : "close");
        if (descriptors[fd].client != NULL)
            descriptors[fd].client->closed = true;
        descriptors[fd] = (struct trace_descriptor){0};
    }
    return __real_close(fd);
}
