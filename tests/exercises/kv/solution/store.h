/* The keys, with their values and their deadlines. Only the serving loop's thread may use it. */
#ifndef KV_STORE_H
#define KV_STORE_H

#include <oneloop/event_loop.h>
#include <oneloop/timer_queue.h>

#include "table.h"

#define NEVER INT64_MAX

struct store {
    struct table entries;
    size_t used, limit; /* bytes, of all the entries together */

    /* A loop runs all its timers that are due in one turn, however many. So the entries' timers
     * wait in a queue of the store's own, and the loop has only the sweeper. */
    struct timer_queue deadlines;
    struct timer sweeper;
    int64_t next_sweep; /* NEVER while the sweeper is not waiting */
    struct event_loop *loop;
};

/* One block from malloc. */
struct entry {
    struct node node; /* its name is the key */
    struct word value;
    int64_t deadline; /* on clock_now's clock, or NEVER */
    struct timer timer;
    char bytes[]; /* the key, then the value */
};

/* Set the limit, and zero the rest. Returns false without memory. */
bool store_init(struct store *store, struct event_loop *loop);

/* Call it once the loop has stopped. Harmless without store_init. */
void store_free(struct store *store);

/* Returns the key's entry, good until the store next changes; or NULL. */
struct entry *store_find(struct store *store, struct word key);

/* These two return false, and change nothing, without memory or past the limit. */
bool store_set(struct store *store, struct word key, struct word value, int64_t deadline);
bool store_set_deadline(struct store *store, struct entry *entry, int64_t deadline);

void store_remove(struct store *store, struct entry *entry);

#endif
