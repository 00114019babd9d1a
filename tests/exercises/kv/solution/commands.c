/* The commands. Each is called only with a number of words that its row of the table allows. */
#include <ctype.h>
#include <oneloop/clock.h>
#include <stdio.h>

#include "kv.h"

#define MAX_LIFETIME (CLOCK_SECOND * 60 * 60 * 24 * 365 * 100)
#define MIN_SECONDS (INT64_MIN / 1000) /* as in Redis, which counts in milliseconds */

enum { MAX_LAG = 32 * 1024 * 1024 }; /* of a subscriber, in bytes beyond the high-water mark */

static const char not_a_number[] = "ERR value is not an integer or out of range";
static const char bad_lifetime[] = "ERR invalid expire time: a key lives for at most 100 years";
static const char no_memory[] = "OOM command not allowed when used memory would pass 'maxmemory'";

/* In version 2, a subscriber could not tell most replies from its messages. */
static bool only_listens(const struct client *client) {
    return client->subscription_count > 0 && !client->resp3;
}

/* ---- The connection ---- */

static void ping(struct kv *kv) {
    bool has_text = kv->request.count == 2;
    if (only_listens(kv->client)) {
        reply_array(&kv->reply, 2);
        reply_text(&kv->reply, "pong");
        reply_word(&kv->reply, has_text ? kv->request.words[1] : (struct word){"", 0});
    } else if (has_text) {
        reply_word(&kv->reply, kv->request.words[1]);
    } else {
        reply_status(&kv->reply, "PONG");
    }
}

static void echo(struct kv *kv) {
    reply_word(&kv->reply, kv->request.words[1]);
}

static void hello(struct kv *kv) {
    int64_t version = kv->client->resp3 ? 3 : 2;
    if (kv->request.count == 2 && !word_to_number(kv->request.words[1], &version)) {
        reply_error(&kv->reply, "ERR Protocol version is not an integer or out of range");
    } else if (version != 2 && version != 3) {
        reply_error(&kv->reply, "NOPROTO the protocol's version is 2 or 3");
    } else {
        kv->client->resp3 = version == 3;
        reply_map(&kv->reply, 1, kv->client->resp3);
        reply_text(&kv->reply, "proto");
        reply_number(&kv->reply, version);
    }
}

static void info(struct kv *kv) {
    reply_text(&kv->reply, "loading:0\r\n");
}

static void quit(struct kv *kv) {
    reply_status(&kv->reply, "OK");
    client_end(kv->client, &kv->reply);
}

/* Any web page can make a browser post to this port, and the body's lines would be commands. */
static void refuse_http(struct kv *kv) {
    client_drop(kv->client, "it speaks HTTP");
}

/* ---- Keys ---- */

static void get(struct kv *kv) {
    const struct entry *entry = store_find(&kv->store, kv->request.words[1]);
    if (entry != NULL)
        reply_word(&kv->reply, entry->value);
    else
        reply_nothing(&kv->reply, kv->client->resp3);
}

/* Reads what follows SET's value. Returns NULL, or the error to reply with. */
static const char *parse_set_options(const struct request *request, int64_t *deadline) {
    *deadline = NEVER;
    if (request->count == 3)
        return NULL;
    bool in_seconds = word_is(request->words[3], "ex");
    if (request->count != 5 || !(in_seconds || word_is(request->words[3], "px")))
        return "ERR syntax error";
    int64_t unit = in_seconds ? CLOCK_SECOND : CLOCK_MILLISECOND;
    int64_t amount;
    if (!word_to_number(request->words[4], &amount))
        return not_a_number;
    if (amount <= 0 || amount > MAX_LIFETIME / unit)
        return bad_lifetime;
    *deadline = clock_now() + amount * unit;
    return NULL;
}

static void set(struct kv *kv) {
    int64_t deadline;
    const char *error = parse_set_options(&kv->request, &deadline);
    if (error != NULL)
        reply_error(&kv->reply, error);
    else if (store_set(&kv->store, kv->request.words[1], kv->request.words[2], deadline))
        reply_status(&kv->reply, "OK");
    else
        reply_error(&kv->reply, no_memory);
}

static void del(struct kv *kv) {
    int64_t count = 0;
    for (size_t i = 1; i < kv->request.count; i++) {
        struct entry *entry = store_find(&kv->store, kv->request.words[i]);
        if (entry != NULL) {
            store_remove(&kv->store, entry);
            count++;
        }
    }
    reply_number(&kv->reply, count);
}

static void add(struct kv *kv, int64_t amount) {
    struct word key = kv->request.words[1];
    const struct entry *entry = store_find(&kv->store, key);
    int64_t deadline = entry != NULL ? entry->deadline : NEVER;
    int64_t number = 0;
    struct digits digits;
    if (entry != NULL && !word_to_number(entry->value, &number))
        reply_error(&kv->reply, not_a_number);
    else if (__builtin_add_overflow(number, amount, &number))
        reply_error(&kv->reply, "ERR increment or decrement would overflow");
    else if (store_set(&kv->store, key, word_from_number(number, &digits), deadline))
        reply_number(&kv->reply, number);
    else
        reply_error(&kv->reply, no_memory);
}

static void incr(struct kv *kv) {
    add(kv, 1);
}

static void incrby(struct kv *kv) {
    int64_t amount;
    if (word_to_number(kv->request.words[2], &amount))
        add(kv, amount);
    else
        reply_error(&kv->reply, not_a_number);
}

static void expire(struct kv *kv) {
    struct entry *entry = store_find(&kv->store, kv->request.words[1]);
    int64_t seconds;
    if (!word_to_number(kv->request.words[2], &seconds)) {
        reply_error(&kv->reply, not_a_number);
    } else if (seconds > MAX_LIFETIME / CLOCK_SECOND || seconds < MIN_SECONDS) {
        reply_error(&kv->reply, bad_lifetime);
    } else if (entry == NULL) {
        reply_number(&kv->reply, 0);
    } else if (seconds <= 0) {
        store_remove(&kv->store, entry);
        reply_number(&kv->reply, 1);
    } else if (store_set_deadline(&kv->store, entry, clock_now() + seconds * CLOCK_SECOND)) {
        reply_number(&kv->reply, 1);
    } else {
        reply_error(&kv->reply, no_memory);
    }
}

static void ttl(struct kv *kv) {
    int64_t now = clock_now(); /* first, so that the deadline of an entry that is found is later */
    const struct entry *entry = store_find(&kv->store, kv->request.words[1]);
    if (entry == NULL)
        reply_number(&kv->reply, -2);
    else if (entry->deadline == NEVER)
        reply_number(&kv->reply, -1);
    else
        reply_number(&kv->reply, (entry->deadline - now + CLOCK_SECOND / 2) / CLOCK_SECOND);
}

/* ---- Channels ---- */

/* Adds the start of what a subscriber is told. One more item follows. */
static void begin_notice(struct reply *reply, bool resp3, const char *kind, struct word channel) {
    reply_push(reply, 3, resp3);
    reply_text(reply, kind);
    if (channel.data != NULL)
        reply_word(reply, channel);
    else
        reply_nothing(reply, resp3);
}

static void subscribe(struct kv *kv) {
    for (size_t i = 1; i < kv->request.count; i++) {
        const char *error = topics_subscribe(&kv->topics, kv->client, kv->request.words[i]);
        if (error != NULL) {
            reply_error(&kv->reply, error);
            continue;
        }
        begin_notice(&kv->reply, kv->client->resp3, "subscribe", kv->request.words[i]);
        reply_number(&kv->reply, kv->client->subscription_count);
    }
}

static void unsubscribe_from(struct kv *kv, struct word name) {
    begin_notice(&kv->reply, kv->client->resp3, "unsubscribe", name); /* the name may go next */
    if (name.data != NULL)
        topics_unsubscribe(&kv->topics, kv->client, name);
    reply_number(&kv->reply, kv->client->subscription_count);
}

static void unsubscribe(struct kv *kv) {
    if (kv->request.count > 1) {
        for (size_t i = 1; i < kv->request.count; i++)
            unsubscribe_from(kv, kv->request.words[i]);
    } else if (kv->client->subscription_count == 0) {
        unsubscribe_from(kv, (struct word){NULL, 0});
    } else {
        while (kv->client->subscription_count > 0)
            unsubscribe_from(kv, LIST_FIRST(&kv->client->subscriptions)->topic->node.name);
    }
}

static void add_message(struct reply *reply, bool resp3, const struct request *request) {
    begin_notice(reply, resp3, "message", request->words[1]);
    reply_word(reply, request->words[2]);
}

static void deliver(struct kv *kv, struct client *subscriber) {
    if (subscriber == kv->client) { /* it must not land in the middle of EXEC's reply */
        add_message(&kv->own_messages, subscriber->resp3, &kv->request);
        return;
    }
    if (subscriber->conn->state != CONNECTION_CONNECTED)
        return;
    size_t mark = connection_options(subscriber->conn)->high_water_mark;
    size_t behind = connection_output_length(subscriber->conn) + kv->message.size;
    if (behind > mark && behind - mark > MAX_LAG)
        client_drop(subscriber, "a subscriber may fall at most 32 MiB behind");
    kv->message.bytes[0] = subscriber->resp3 ? '>' : '*'; /* the versions differ only here */
    client_send(subscriber, &kv->message);
}

/* A send may drop any client, even one that already has the message, so the count comes last. But
 * on_close is deferred, and the list does not change meanwhile. */
static int64_t deliver_to_all(struct kv *kv, const struct subscription *first) {
    for (const struct subscription *each = first; each != NULL; each = LIST_NEXT(each, of_topic))
        deliver(kv, each->client);
    int64_t count = 0;
    for (const struct subscription *each = first; each != NULL; each = LIST_NEXT(each, of_topic))
        if (each->client->conn->state == CONNECTION_CONNECTED)
            count++;
    return count;
}

static void publish(struct kv *kv) {
    const struct subscription *first = topics_listeners(&kv->topics, kv->request.words[1]);
    add_message(&kv->message, false, &kv->request);
    if (kv->message.failed) /* sending it would drop every subscriber */
        reply_error(&kv->reply, "OOM no memory for the message");
    else
        reply_number(&kv->reply, deliver_to_all(kv, first));
    reply_clear(&kv->message);
}

/* ---- Transactions ---- */

static void multi(struct kv *kv) {
    if (kv->client->transaction.open) {
        reply_error(&kv->reply, "ERR MULTI calls can not be nested");
    } else {
        kv->client->transaction.open = true;
        reply_status(&kv->reply, "OK");
    }
}

static void enqueue(struct kv *kv) {
    struct transaction *transaction = &kv->client->transaction;
    if (!buffer_append(&transaction->requests, kv->request.data, kv->request.size)) {
        client_drop(kv->client, "no memory for a transaction");
        return;
    }
    transaction->count++;
    reply_status(&kv->reply, "QUEUED");
}

/* The reply is sent in parts, so that the limit on memory sees it. Even if that drops the client,
 * the rest of its requests run. */
static void exec(struct kv *kv) {
    struct transaction *transaction = &kv->client->transaction;
    struct buffer *requests = &transaction->requests;
    if (!transaction->open) {
        reply_error(&kv->reply, "ERR EXEC without MULTI");
    } else if (transaction->refused) {
        reply_error(&kv->reply, "EXECABORT Transaction discarded because of previous errors");
    } else {
        transaction->open = false;
        reply_array(&kv->reply, transaction->count);
        while (buffer_length(requests) > 0) {
            request_parse(&kv->request, buffer_data(requests), buffer_length(requests));
            commands_run(kv);
            buffer_consume(requests, kv->request.size);
            if (kv->reply.size >= REPLY_BATCH)
                client_flush(kv->client, &kv->reply);
        }
    }
    buffer_free(requests);
    *transaction = (struct transaction){0};
}

/* ---- Choosing one ---- */

struct command {
    const char *name;
    void (*run)(struct kv *kv);
    size_t fewest, most; /* words, with the name */
    bool for_subscribers;
    enum { QUEUED, AT_ONCE, REFUSED } after_multi;
};

static const struct command commands[] = {
    {"get", get, 2, 2, false, QUEUED},
    {"set", set, 3, MAX_WORDS, false, QUEUED},
    {"del", del, 2, MAX_WORDS, false, QUEUED},
    {"incr", incr, 2, 2, false, QUEUED},
    {"incrby", incrby, 3, 3, false, QUEUED},
    {"expire", expire, 3, 3, false, QUEUED},
    {"ttl", ttl, 2, 2, false, QUEUED},
    {"publish", publish, 3, 3, false, QUEUED},
    {"subscribe", subscribe, 2, MAX_WORDS, true, REFUSED},
    {"unsubscribe", unsubscribe, 1, MAX_WORDS, true, REFUSED},
    {"multi", multi, 1, 1, false, AT_ONCE},
    {"exec", exec, 1, 1, false, AT_ONCE},
    {"ping", ping, 1, 2, true, QUEUED},
    {"echo", echo, 2, 2, false, QUEUED},
    {"hello", hello, 1, 2, false, QUEUED},
    {"info", info, 1, MAX_WORDS, false, QUEUED},
    {"quit", quit, 1, MAX_WORDS, true, AT_ONCE},
    {"post", refuse_http, 1, MAX_WORDS, true, AT_ONCE},
    {"host:", refuse_http, 1, MAX_WORDS, true, AT_ONCE},
};

static const struct command *find_command(struct word name) {
    for (size_t i = 0; i < sizeof commands / sizeof *commands; i++)
        if (word_is(name, commands[i].name))
            return &commands[i];
    return NULL;
}

/* An error that quotes the command's name. A CR LF in that would end the reply, and forge another.
 * A transaction with a request missing must not run. */
static void refuse(struct kv *kv, const char *before, const char *after) {
    struct word name = kv->request.words[0];
    char shown[64] = "";
    for (size_t i = 0; i < name.size && i < sizeof shown - 1; i++)
        shown[i] = (char)(isprint((unsigned char)name.data[i]) ? name.data[i] : '?');
    char error[256];
    snprintf(error, sizeof error, "ERR %s '%s'%s", before, shown, after);
    reply_error(&kv->reply, error);
    kv->client->transaction.refused = kv->client->transaction.open;
}

void commands_run(struct kv *kv) {
    const struct command *command = find_command(kv->request.words[0]);
    bool after_multi = kv->client->transaction.open;
    if (command == NULL)
        refuse(kv, "unknown command", "");
    else if (kv->request.count < command->fewest || kv->request.count > command->most)
        refuse(kv, "wrong number of arguments for", " command");
    else if (only_listens(kv->client) && !command->for_subscribers)
        refuse(kv, "Can't execute",
               ": a subscriber may only SUBSCRIBE, UNSUBSCRIBE, PING and QUIT");
    else if (after_multi && command->after_multi == REFUSED)
        refuse(kv, "Can't execute", " in a transaction");
    else if (after_multi && command->after_multi == QUEUED)
        enqueue(kv);
    else
        command->run(kv);
}
