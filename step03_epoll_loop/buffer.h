/* A queue of bytes: append at the back, consume from the front. Over many calls, the time that both
 * take is in proportion to the bytes appended, and the memory to the most bytes held at once.
 *
 * A zeroed buffer is empty and owns no memory. A function that returns false has run out of memory
 * (errno is ENOMEM) and has changed nothing. The bytes given to a buffer must not lie inside that
 * same buffer. */
#ifndef ONELOOP_BUFFER_H
#define ONELOOP_BUFFER_H

#include <stdbool.h>
#include <stddef.h>

struct buffer {
    /* Private.
     *
     *     memory     start             end        capacity
     *     | consumed | the bytes held  | room     |
     */
    char *memory;
    size_t start, end, capacity;
};

/* The bytes held: never NULL, not ended by a '\0', and valid until the buffer next changes. */
static inline const char *buffer_data(const struct buffer *buffer) {
    return buffer->memory == NULL ? "" : buffer->memory + buffer->start;
}

/* How many bytes it holds. */
static inline size_t buffer_length(const struct buffer *buffer) {
    return buffer->end - buffer->start;
}

/* Makes room at the back, so that appending size more bytes needs no memory and cannot fail. */
bool buffer_reserve(struct buffer *buffer, size_t size);

/* Copies size bytes to the back. */
bool buffer_append(struct buffer *buffer, const void *data, size_t size);

/* Drops size bytes, at most buffer_length, from the front. It keeps the memory. */
void buffer_consume(struct buffer *buffer, size_t size);

/* Gives the memory back, and leaves the buffer empty and ready for use. */
void buffer_free(struct buffer *buffer);

#endif
