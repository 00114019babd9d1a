/* A client, and the limit on the memory of all clients together. They may use the room that the
 * keys leave free, and CLIENTS_RESERVE more. Past that, the one that holds most is dropped. */
#ifndef KV_CLIENT_H
#define KV_CLIENT_H

#include <oneloop/connection.h>
#include <sys/queue.h>

#include "reply.h"
#include "store.h"

enum { CLIENTS_RESERVE = 32 * 1024 * 1024 };

enum direction { INPUT, OUTPUT, DIRECTIONS };

struct clients {
    LIST_HEAD(, client) list;
    size_t waiting[DIRECTIONS]; /* the sums of theirs */
    const struct store *store;
};

/* The requests between MULTI and EXEC. */
struct transaction {
    bool open, refused;
    int64_t count;
    struct buffer requests; /* as they came */
};

struct client {
    struct connection *conn;
    struct clients *all;
    LIST_ENTRY(client) link;
    size_t waiting[DIRECTIONS]; /* bytes, when they were last counted */

    struct buffer input;    /* requests that have not run yet */
    struct timer next_turn; /* goes on with those */
    bool finishing;         /* it is shut down once they have run */

    bool resp3;
    struct transaction transaction;
    LIST_HEAD(, subscription) subscriptions;
    int64_t subscription_count;
    size_t subscription_bytes; /* they count as input */
};

/* Returns NULL without memory. */
struct client *client_new(struct clients *all, struct connection *conn);
void client_free(struct client *client);

/* Resets the connection, and says why in the log. The client lasts until on_close. */
void client_drop(struct client *client, const char *why);

/* Call this when the client's input or output has changed. It may drop any client. */
void client_check_memory(struct client *client);

/* This too may drop any client. */
void client_send(struct client *client, const struct reply *reply);

/* Sends the reply, if there is one, and empties it for the next. */
void client_flush(struct client *client, struct reply *reply);

/* Flushes the reply as its last, and shuts the connection down. */
void client_end(struct client *client, struct reply *reply);

#endif
