/* A plain connection for step 6's loop, in the shape of muduo's TcpConnection. It is wrong on
 * purpose, in the four ways that chapter 7 shows: do not copy it into a server. */
#ifndef PLAIN_CONNECTION_H
#define PLAIN_CONNECTION_H

#include "address.h"
#include "buffer.h"
#include "event_loop.h"
#include "options.h"

struct connection {
    void *data; /* the protocol's own */
    struct channel channel;
    struct buffer input;  /* bytes that the protocol has not consumed yet */
    struct buffer output; /* bytes that the socket has not taken yet */
};

struct protocol {
    void (*on_connection)(struct connection *conn);
    void (*on_message)(struct connection *conn, struct buffer *input);
    void (*on_close)(struct connection *conn);
};

extern const struct protocol protocol; /* the service defines it */

void connection_open(struct event_loop *loop, const struct options *options, int fd,
                     const struct address *peer);
void connection_send(struct connection *conn, const char *data, size_t size);
void connection_close(struct connection *conn);

#endif
