#include "table.h"

#include <stdlib.h>
#include <string.h>

enum { FEWEST_BUCKETS = 16 };

/* A product's low bits are its weakest, so the high ones are folded onto them. */
static uint64_t mix(uint64_t bits) {
    bits *= 0x9e3779b97f4a7c15; /* 2^64 divided by the golden ratio */
    return bits ^ bits >> 32;
}

/* Takes eight bytes at a time. */
static uint64_t hash_of(struct word name) {
    uint64_t hash = mix(name.size), part;
    size_t i = 0;
    for (; name.size - i >= sizeof part; i += sizeof part) {
        memcpy(&part, name.data + i, sizeof part);
        hash = mix(hash ^ part);
    }
    for (part = 0; i < name.size; i++)
        part = part << 8 | (unsigned char)name.data[i];
    return mix(mix(hash ^ part));
}

static struct node **bucket_of(const struct table *table, uint64_t hash) {
    size_t index = hash & (table->capacity - 1);
    return &table->buckets[index < table->bucket_count ? index : index - table->capacity / 2];
}

static void chain(struct table *table, struct node *node) {
    struct node **bucket = bucket_of(table, node->hash);
    node->next = *bucket;
    *bucket = node;
}

/* Empties a bucket, and puts each of its nodes where it now belongs. */
static void rechain(struct table *table, size_t index) {
    struct node *node = table->buckets[index];
    table->buckets[index] = NULL;
    for (struct node *next; node != NULL; node = next) {
        next = node->next;
        chain(table, node);
    }
}

/* The new room is not cleared, so none of it is touched before it is used. */
static bool set_capacity(struct table *table, size_t capacity) {
    struct node **buckets = reallocarray(table->buckets, capacity, sizeof *buckets);
    if (buckets == NULL)
        return false;
    table->buckets = buckets;
    table->capacity = capacity;
    return true;
}

/* Without memory the old buckets still serve. */
static void add_bucket(struct table *table) {
    if (table->bucket_count == table->capacity && !set_capacity(table, 2 * table->capacity))
        return;
    size_t index = table->bucket_count++;
    table->buckets[index] = NULL;
    rechain(table, index - table->capacity / 2);
}

static void remove_bucket(struct table *table) {
    if (table->bucket_count == table->capacity / 2 && !set_capacity(table, table->capacity / 2))
        return;
    table->bucket_count--;
    rechain(table, table->bucket_count);
}

bool table_init(struct table *table) {
    struct node **buckets = calloc(FEWEST_BUCKETS, sizeof *buckets);
    if (buckets == NULL)
        return false;
    *table = (struct table){
        .buckets = buckets, .capacity = FEWEST_BUCKETS, .bucket_count = FEWEST_BUCKETS};
    return true;
}

void table_free(struct table *table) {
    for (size_t i = 0; i < table->bucket_count; i++) {
        for (struct node *node = table->buckets[i], *next; node != NULL; node = next) {
            next = node->next;
            free(node);
        }
    }
    free(table->buckets);
}

struct node *table_find(const struct table *table, struct word name) {
    uint64_t hash = hash_of(name);
    for (struct node *node = *bucket_of(table, hash); node != NULL; node = node->next)
        if (node->hash == hash && node->name.size == name.size &&
            memcmp(node->name.data, name.data, name.size) == 0)
            return node;
    return NULL;
}

void table_add(struct table *table, struct node *node) {
    node->hash = hash_of(node->name);
    chain(table, node);
    table->count++;
    if (table->count > table->bucket_count)
        add_bucket(table);
}

void table_remove(struct table *table, const struct node *node) {
    struct node **link = bucket_of(table, node->hash);
    while (*link != node)
        link = &(*link)->next;
    *link = node->next;
    table->count--;
    for (int i = 0; i < 2 && table->bucket_count > FEWEST_BUCKETS + 2 * table->count; i++)
        remove_bucket(table);
}
