#include "store.h"

#include <oneloop/clock.h>
#include <oneloop/log.h>
#include <stdlib.h>
#include <string.h>

enum { SWEEP_BUDGET = 200 }; /* keys that the sweeper frees in one turn */

static size_t size_of(const struct entry *entry) {
    return sizeof *entry + entry->node.name.size + entry->value.size;
}

void store_remove(struct store *store, struct entry *entry) {
    timer_queue_cancel(&store->deadlines, &entry->timer);
    table_remove(&store->entries, &entry->node);
    store->used -= size_of(entry);
    free(entry);
}

static void remove_expired(struct store *store, int most) {
    int64_t now = clock_now();
    for (int i = 0; i < most; i++) {
        struct timer *timer = timer_queue_pop(&store->deadlines, now);
        if (timer == NULL)
            return;
        store_remove(store, timer->arg);
    }
}

/* Sees to it that the sweeper runs at that time, or sooner. */
static bool sweep_by(struct store *store, int64_t time) {
    if (store->next_sweep <= time)
        return true;
    int64_t delay = time - clock_now();
    if (!event_loop_run_after(store->loop, &store->sweeper, delay > 0 ? delay : 0))
        return false;
    store->next_sweep = time;
    return true;
}

/* Frees keys that nobody asks for again. If more are due, it goes on in the next turn. */
static void sweep(void *arg) {
    struct store *store = arg;
    store->next_sweep = NEVER;
    remove_expired(store, SWEEP_BUDGET);
    int64_t now = clock_now();
    int wait_ms = timer_queue_wait_ms(&store->deadlines, now);
    if (wait_ms >= 0 && !sweep_by(store, now + wait_ms * CLOCK_MILLISECOND))
        log_warn("no memory for a timer: expired keys stay until the next lifetime is set");
}

bool store_init(struct store *store, struct event_loop *loop) {
    store->loop = loop;
    store->sweeper = (struct timer){.callback = sweep, .arg = store};
    store->next_sweep = NEVER;
    return table_init(&store->entries);
}

void store_free(struct store *store) {
    timer_queue_free(&store->deadlines);
    table_free(&store->entries);
}

/* The sweeper may not have come to an entry that is overdue. */
struct entry *store_find(struct store *store, struct word key) {
    struct entry *entry = (struct entry *)table_find(&store->entries, key);
    if (entry != NULL && entry->deadline != NEVER && entry->deadline <= clock_now()) {
        store_remove(store, entry);
        return NULL;
    }
    return entry;
}

bool store_set_deadline(struct store *store, struct entry *entry, int64_t deadline) {
    if (!sweep_by(store, deadline))
        return false;
    if (!timer_queue_add(&store->deadlines, &entry->timer, deadline))
        return false;
    entry->deadline = deadline;
    return true;
}

/* All that can fail comes before the old entry goes. */
bool store_set(struct store *store, struct word key, struct word value, int64_t deadline) {
    if (store->next_sweep != NEVER) /* one turn may add more keys than the sweeper frees */
        remove_expired(store, 2);
    struct entry *old = store_find(store, key);
    size_t others = store->used - (old != NULL ? size_of(old) : 0);
    size_t size = sizeof(struct entry) + key.size + value.size;
    if (size > store->limit - others)
        return false;
    struct entry *entry = malloc(size);
    if (entry == NULL)
        return false;
    *entry = (struct entry){.node.name = {entry->bytes, key.size},
                            .value = {entry->bytes + key.size, value.size},
                            .deadline = NEVER,
                            .timer.arg = entry};
    memcpy(entry->bytes, key.data, key.size);
    memcpy(entry->bytes + key.size, value.data, value.size);
    if (deadline != NEVER && !store_set_deadline(store, entry, deadline)) {
        free(entry);
        return false;
    }
    if (old != NULL)
        store_remove(store, old);
    table_add(&store->entries, &entry->node);
    store->used += size;
    return true;
}
