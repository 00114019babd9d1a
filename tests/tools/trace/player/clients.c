/* A scene's clients: real sockets, which record what they do and see. */
#include <errno.h>
#include <netinet/tcp.h>
#include <stdlib.h>
#include <unistd.h>

#include "player.h"

static struct client {
    int fd;
    bool open, stalled, ended, finishing;
    char *unsent; /* all that it was told to send; `sent` bytes of it have gone */
    size_t size, sent, received;
} clients[TRACE_CLIENTS];

static char name_of(const struct client *client) {
    return (char)('A' + (client - clients));
}

static void note_failure(struct client *client) {
    trace_line("-\tfailed\t-\t-\t%c\t%s", name_of(client), strerrorname_np(errno));
    client->ended = true;
    client->size = client->sent;
}

static void connect_client(struct client *client) {
    const int on = 1;
    client->fd = socket(trace->address.any.sa_family, SOCK_STREAM, 0);
    setsockopt(client->fd, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    if (trace->buffer_size > 0)
        setsockopt(client->fd, SOL_SOCKET, SO_RCVBUF, &trace->buffer_size, sizeof(int));
    union trace_address own = {0};
    socklen_t size = sizeof own;
    client->open = connect(client->fd, &trace->address.any, sizeof trace->address) == 0 &&
                   getsockname(client->fd, &own.any, &size) == 0;
    if (!client->open) {
        note_failure(client);
        return;
    }
    trace->clients[client - clients].port = own.v4.sin_port;
    trace_line("-\tconnects\t-\t-\t%c", name_of(client));
}

static void add_bytes(struct client *client, const struct action *action) {
    char *bytes = realloc(client->unsent, client->size + (size_t)action->amount);
    if (bytes == NULL)
        abort();
    client->unsent = bytes;
    memcpy(bytes + client->size, action->bytes, (size_t)action->amount);
    client->size += (size_t)action->amount;
}

static bool write_some(struct client *client) {
    if (client->sent == client->size) {
        if (!client->finishing)
            return false;
        client->finishing = false;
        shutdown(client->fd, SHUT_WR);
        trace_line("-\tfinishes\t-\t-\t%c", name_of(client));
        return true;
    }
    const char *bytes = client->unsent + client->sent;
    ssize_t size =
        send(client->fd, bytes, client->size - client->sent, MSG_DONTWAIT | MSG_NOSIGNAL);
    if (size < 0) {
        if (errno != EAGAIN)
            note_failure(client);
        return false;
    }
    trace_line("-\tsends\t-\t-\t%c\t%zd\t%s", name_of(client), size,
               trace_quote(bytes, (size_t)size).text);
    client->sent += (size_t)size;
    return true;
}

static bool read_some(struct client *client) {
    static char bytes[1024 * 1024];
    if (client->stalled || client->ended)
        return false;
    ssize_t size = recv(client->fd, bytes, sizeof bytes, MSG_DONTWAIT);
    if (size < 0) {
        if (errno != EAGAIN)
            note_failure(client);
        return false;
    }
    trace_line("-\tgets\t-\t-\t%c\t%zd\t%s", name_of(client), size,
               trace_quote(bytes, (size_t)size).text);
    client->received += (size_t)size;
    client->ended = size == 0;
    /* A delayed acknowledgement would reach the server in the middle of some later action. */
    setsockopt(client->fd, IPPROTO_TCP, TCP_QUICKACK, &(int){1}, sizeof(int));
    return true;
}

static void close_client(struct client *client, bool reset) {
    if (reset)
        setsockopt(client->fd, SOL_SOCKET, SO_LINGER, &(struct linger){1, 0},
                   sizeof(struct linger));
    close(client->fd);
    client->open = false;
    trace_line("-\t%s\t-\t-\t%c", reset ? "resets" : "closes", name_of(client));
}

void clients_act(const struct action *action) {
    struct client *client = &clients[action->client - 'A'];
    if (is(action, "connects"))
        connect_client(client);
    if (!client->open)
        return;
    if (is(action, "closes") || is(action, "resets")) {
        close_client(client, is(action, "resets"));
    } else if (is(action, "stops reading") || is(action, "reads")) {
        client->stalled = is(action, "stops reading");
        trace_line("-\t%s\t-\t-\t%c", client->stalled ? "stalls" : "resumes", name_of(client));
    } else if (is(action, "sends") || is(action, "fills")) {
        add_bytes(client, action);
        write_some(client);
    } else if (is(action, "finishes")) {
        client->finishing = true;
        write_some(client);
    }
}

bool clients_move(void) {
    bool moved = false;
    for (struct client *client = clients; client < clients + TRACE_CLIENTS; client++) {
        moved |= client->open && write_some(client);
        moved |= client->open && read_some(client);
    }
    return moved;
}

bool clients_expect(void) {
    for (int i = 0; i < TRACE_CLIENTS; i++)
        if (clients[i].open && !clients[i].stalled && !clients[i].ended &&
            clients[i].received < trace->clients[i].sent)
            return true;
    return false;
}

void clients_note_left(void) {
    for (int i = 0; i < TRACE_CLIENTS; i++) {
        const struct trace_client *served = &trace->clients[i];
        if (!clients[i].open || clients[i].ended || served->closed)
            continue;
        if (!served->accepted)
            trace_line("-\tleft\t-\t-\t%c has not been accepted.", 'A' + i);
        else if (served->received < clients[i].sent)
            trace_line("-\tleft\t-\t-\t%c has sent bytes that the server has not read.", 'A' + i);
    }
}
