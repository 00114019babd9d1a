/* A hash table with a chain for each bucket. What it holds has a node as its first field, so adding
 * needs no memory and cannot fail.
 *
 * It never moves all its nodes at once, but grows and shrinks by one bucket at a time: this is
 * linear hashing. With 6 buckets, a node's is its hash modulo 8, or modulo 4 if that would be 6
 * or 7. So a new bucket 6 takes its nodes from bucket 2, and no other node moves. */
#ifndef KV_TABLE_H
#define KV_TABLE_H

#include "word.h"

struct node {
    struct word name; /* the owner sets this; the bytes must last as long as the node */
    uint64_t hash;
    struct node *next;
};

struct table {
    struct node **buckets;
    size_t capacity;     /* a power of two */
    size_t bucket_count; /* from half of that to all of it */
    size_t count;
};

/* Returns false without memory. */
bool table_init(struct table *table);

/* Frees the table, and calls free on every node that is left. Harmless for a zeroed table. */
void table_free(struct table *table);

/* Returns the node of that name, or NULL. */
struct node *table_find(const struct table *table, struct word name);

/* No other node in the table may have the same name. */
void table_add(struct table *table, struct node *node);
void table_remove(struct table *table, const struct node *node);

#endif
