#include "array.h"

#include <errno.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

void *array_grow(void *items, size_t *capacity, size_t needed, size_t item_size) {
    if (needed <= *capacity)
        return items;
    if (needed > SIZE_MAX / 16 / item_size) { /* the size in bytes could overflow */
        errno = ENOMEM;
        return NULL;
    }
    /* Doubling keeps the cost of all the copies in proportion to the final size. */
    size_t larger = 16;
    while (larger < needed)
        larger *= 2;
    char *grown = realloc(items, larger * item_size);
    if (grown == NULL)
        return NULL;
    memset(grown + *capacity * item_size, 0, (larger - *capacity) * item_size);
    *capacity = larger;
    return grown;
}
