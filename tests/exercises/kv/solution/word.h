/* A word is a run of any bytes, zeros included: a command's name, a key or a value. It only points
 * to them, and no '\0' ends it, so the functions for C strings are of no use here. */
#ifndef KV_WORD_H
#define KV_WORD_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct word {
    const char *data;
    size_t size;
};

/* Whether the word is this lower-case name, in either case. */
bool word_is(struct word word, const char *name);

/* Reads a whole number that fits 64 bits. Like Redis, it takes only the spelling that it would
 * print: not "+1", "01", "-0" or " 1". */
bool word_to_number(struct word word, int64_t *number);

struct digits {
    char text[20]; /* as long as -9223372036854775808 */
};

/* Spells a number. The word points into digits. */
struct word word_from_number(int64_t number, struct digits *digits);

#endif
