#include "topics.h"

#include <stdlib.h>
#include <string.h>

static struct topic *add_topic(struct table *topics, struct word name) {
    struct topic *topic = malloc(sizeof *topic + name.size);
    if (topic == NULL)
        return NULL;
    *topic = (struct topic){.node.name = {topic->name, name.size}};
    memcpy(topic->name, name.data, name.size);
    table_add(topics, &topic->node);
    return topic;
}

static size_t cost_of(const struct topic *topic) {
    return sizeof(struct subscription) + sizeof *topic + topic->node.name.size;
}

static struct subscription *find(const struct client *client, const struct topic *topic) {
    struct subscription *each = LIST_FIRST(&client->subscriptions);
    while (each != NULL && each->topic != topic)
        each = LIST_NEXT(each, of_client);
    return each;
}

struct subscription *topics_listeners(const struct table *topics, struct word name) {
    const struct topic *topic = (struct topic *)table_find(topics, name);
    return topic != NULL ? LIST_FIRST(&topic->subscriptions) : NULL;
}

const char *topics_subscribe(struct table *topics, struct client *client, struct word name) {
    static const char no_memory[] = "OOM no memory for a subscription";
    if (name.size > MAX_TOPIC_SIZE)
        return "ERR a channel's name has at most 1024 bytes";
    struct topic *topic = (struct topic *)table_find(topics, name);
    if (find(client, topic) != NULL)
        return NULL;
    if (client->subscription_count == MAX_SUBSCRIPTIONS)
        return "ERR a client has at most 1024 subscriptions";

    struct subscription *subscription = malloc(sizeof *subscription);
    if (subscription == NULL)
        return no_memory;
    if (topic == NULL)
        topic = add_topic(topics, name);
    if (topic == NULL) {
        free(subscription);
        return no_memory;
    }
    *subscription = (struct subscription){.topic = topic, .client = client};
    LIST_INSERT_HEAD(&topic->subscriptions, subscription, of_topic);
    LIST_INSERT_HEAD(&client->subscriptions, subscription, of_client);
    client->subscription_count++;
    client->subscription_bytes += cost_of(topic);
    return NULL;
}

static void end(struct table *topics, struct subscription *subscription) {
    struct topic *topic = subscription->topic;
    LIST_REMOVE(subscription, of_topic);
    LIST_REMOVE(subscription, of_client);
    subscription->client->subscription_count--;
    subscription->client->subscription_bytes -= cost_of(topic);
    free(subscription);
    if (LIST_EMPTY(&topic->subscriptions)) {
        table_remove(topics, &topic->node);
        free(topic);
    }
}

void topics_unsubscribe(struct table *topics, struct client *client, struct word name) {
    struct subscription *subscription = find(client, (struct topic *)table_find(topics, name));
    if (subscription != NULL)
        end(topics, subscription);
}

void topics_leave(struct table *topics, struct client *client) {
    for (struct subscription *each = LIST_FIRST(&client->subscriptions), *next; each != NULL;
         each = next) {
        next = LIST_NEXT(each, of_client);
        end(topics, each);
    }
}
