/* Finds the first request in some bytes. It is an array of strings or, for people, a line:
 *
 *     *2 CR LF $3 CR LF GET CR LF $5 CR LF color CR LF          GET color LF
 *
 * The parser keeps nothing between calls: after a part of a request it starts again from the front.
 * That is cheap, because it steps over a string without reading it, and the strings are few. */
#ifndef KV_REQUEST_H
#define KV_REQUEST_H

#include "word.h"

enum {
    MAX_WORDS = 1024,
    MAX_WORD_SIZE = 8 * 1024 * 1024,
    MAX_REQUEST_SIZE = 16 * 1024 * 1024,
    MAX_LINE_SIZE = 64 * 1024, /* with its LF */
};

enum request_status { REQUEST_WHOLE, REQUEST_PARTIAL, REQUEST_BAD };

struct request {
    /* Of a whole request. The words point into the bytes that were parsed, or into unquoted. */
    struct word words[MAX_WORDS];
    size_t count;     /* may be 0 */
    const char *data; /* the bytes that it took up */
    size_t size;

    const char *error; /* of a bad one */
    char unquoted[MAX_LINE_SIZE];
};

enum request_status request_parse(struct request *request, const char *data, size_t size);

#endif
