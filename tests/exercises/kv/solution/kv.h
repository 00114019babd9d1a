/* What all the clients share: the server's context. One loop serves them all, so it needs no lock,
 * and no command ever sees another half done. */
#ifndef KV_KV_H
#define KV_KV_H

#include "client.h"
#include "request.h"
#include "store.h"
#include "topics.h"

struct kv {
    struct store store;
    struct table topics;
    struct clients clients;

    /* Commands run one at a time, so one of each of these is enough. */
    struct client *client; /* the one that asked */
    struct request request;
    struct reply reply;        /* to its requests so far; empty between callbacks */
    struct reply message;      /* for subscribers */
    struct reply own_messages; /* what it has published to itself, which follows the reply */
};

/* session.c: from bytes to requests, and from replies to bytes. conn->data is a client. */
extern const struct protocol kv_protocol;

/* commands.c: carries out kv->request, which has at least one word, and fills in kv->reply. */
void commands_run(struct kv *kv);

#endif
