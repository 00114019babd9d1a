/* Arrays that grow. */
#ifndef ONELOOP_ARRAY_H
#define ONELOOP_ARRAY_H

#include <stddef.h>

/* Returns the array with room for at least `needed` items, which must be 1 or more, and updates
 * *capacity. The array may have moved; its new items are zero. An empty one is NULL, with capacity
 * 0. Without memory it returns NULL and leaves the old array as it was, so store the result only
 * after checking it. */
void *array_grow(void *items, size_t *capacity, size_t needed, size_t item_size);

#endif
