/* Who listens to what. Redis says "channel", but the library has that name for something else.
 *
 * A subscription is on two lists: its topic's, for publishing, and its client's, for leaving. A
 * topic is in the table only while somebody listens. */
#ifndef KV_TOPICS_H
#define KV_TOPICS_H

#include "client.h"
#include "table.h"

enum { MAX_SUBSCRIPTIONS = 1024, MAX_TOPIC_SIZE = 1024 };

struct topic {
    struct node node;
    LIST_HEAD(, subscription) subscriptions;
    char name[];
};

struct subscription {
    struct topic *topic;
    struct client *client;
    LIST_ENTRY(subscription) of_topic, of_client;
};

/* Returns the first of the topic's subscriptions, or NULL. */
struct subscription *topics_listeners(const struct table *topics, struct word name);

/* Subscribing twice changes nothing. Returns NULL, or the error to reply with. */
const char *topics_subscribe(struct table *topics, struct client *client, struct word name);

/* Ends one of its subscriptions, if it has that; or all of them. */
void topics_unsubscribe(struct table *topics, struct client *client, struct word name);
void topics_leave(struct table *topics, struct client *client);

#endif
