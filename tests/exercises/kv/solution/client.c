#include "client.h"

#include <oneloop/log.h>
#include <stdlib.h>

static bool is_closed(const struct client *client) {
    return client->conn->state == CONNECTION_DISCONNECTED;
}

static void set_waiting(struct client *client, enum direction direction, size_t size) {
    client->all->waiting[direction] -= client->waiting[direction];
    client->all->waiting[direction] += size;
    client->waiting[direction] = size;
}

static void count(struct client *client) {
    size_t input = buffer_length(&client->input) + buffer_length(&client->transaction.requests) +
                   client->subscription_bytes;
    set_waiting(client, INPUT, is_closed(client) ? 0 : input);
    set_waiting(client, OUTPUT, is_closed(client) ? 0 : connection_output_length(client->conn));
}

struct client *client_new(struct clients *all, struct connection *conn) {
    struct client *client = malloc(sizeof *client);
    if (client == NULL)
        return NULL;
    *client = (struct client){.conn = conn, .all = all};
    LIST_INSERT_HEAD(&all->list, client, link);
    return client;
}

void client_free(struct client *client) {
    set_waiting(client, INPUT, 0);
    set_waiting(client, OUTPUT, 0);
    LIST_REMOVE(client, link);
    buffer_free(&client->input);
    buffer_free(&client->transaction.requests);
    free(client);
}

void client_drop(struct client *client, const char *why) {
    if (is_closed(client))
        return;
    log_warn("%s: dropped: %s", connection_name(client->conn).text, why);
    connection_abort(client->conn);
    set_waiting(client, INPUT, 0);
    set_waiting(client, OUTPUT, 0);
}

static bool over_limit(const struct clients *all) {
    size_t room = all->store->limit - all->store->used + CLIENTS_RESERVE;
    return all->waiting[INPUT] + all->waiting[OUTPUT] > room;
}

/* Only the direction that holds more is to blame. Otherwise a publisher, with one large request,
 * would pay for many subscribers that each hold a little less. */
static void drop_slowest(struct clients *all) {
    enum direction direction = all->waiting[INPUT] > all->waiting[OUTPUT] ? INPUT : OUTPUT;
    struct client *slowest = LIST_FIRST(&all->list);
    for (struct client *each = slowest; each != NULL; each = LIST_NEXT(each, link))
        if (each->waiting[direction] > slowest->waiting[direction])
            slowest = each;
    client_drop(slowest, "the clients have passed 'maxmemory', and this one holds most");
}

/* Output drains unseen, so the sums may be too high. All are counted afresh before any pays. */
void client_check_memory(struct client *client) {
    struct clients *all = client->all;
    count(client);
    if (!over_limit(all))
        return;
    for (struct client *each = LIST_FIRST(&all->list); each != NULL; each = LIST_NEXT(each, link))
        count(each);
    while (over_limit(all))
        drop_slowest(all);
}

void client_send(struct client *client, const struct reply *reply) {
    if (reply->failed)
        client_drop(client, "no memory for a reply");
    else if (connection_send(client->conn, reply->bytes, reply->size))
        client_check_memory(client);
}

void client_flush(struct client *client, struct reply *reply) {
    if (reply->size == 0 && !reply->failed)
        return;
    client_send(client, reply);
    reply_clear(reply);
}

void client_end(struct client *client, struct reply *reply) {
    client_flush(client, reply);
    connection_shutdown(client->conn);
}
