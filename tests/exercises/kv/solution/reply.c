#include "reply.h"

#include <stdlib.h>
#include <string.h>

enum { KEPT_SIZE = 64 * 1024 }; /* a longer reply gives its memory back */

/* Adds size bytes for the caller to fill in, and CR LF after them. Returns NULL without memory. */
static inline char *add_room(struct reply *reply, size_t size) {
    size_t total = reply->size + size + 2;
    if (total > reply->capacity) {
        char *bytes = realloc(reply->bytes, total + reply->size);
        if (bytes == NULL) {
            reply->failed = true;
            return NULL;
        }
        reply->bytes = bytes;
        reply->capacity = total + reply->size;
    }
    char *room = reply->bytes + reply->size;
    reply->size = total;
    room[size] = '\r';
    room[size + 1] = '\n';
    return room;
}

static void add_line(struct reply *reply, char type, struct word word) {
    char *room = add_room(reply, 1 + word.size);
    if (room == NULL)
        return;
    room[0] = type;
    memcpy(room + 1, word.data, word.size);
}

static void add_number_line(struct reply *reply, char type, int64_t number) {
    struct digits digits;
    add_line(reply, type, word_from_number(number, &digits));
}

void reply_status(struct reply *reply, const char *text) {
    add_line(reply, '+', (struct word){text, strlen(text)});
}

void reply_error(struct reply *reply, const char *text) {
    add_line(reply, '-', (struct word){text, strlen(text)});
}

void reply_number(struct reply *reply, int64_t number) {
    add_number_line(reply, ':', number);
}

void reply_word(struct reply *reply, struct word word) {
    add_number_line(reply, '$', (int64_t)word.size);
    char *room = add_room(reply, word.size);
    if (room != NULL)
        memcpy(room, word.data, word.size);
}

void reply_text(struct reply *reply, const char *text) {
    reply_word(reply, (struct word){text, strlen(text)});
}

void reply_nothing(struct reply *reply, bool resp3) {
    if (resp3)
        add_line(reply, '_', (struct word){"", 0});
    else
        add_number_line(reply, '$', -1);
}

void reply_array(struct reply *reply, int64_t count) {
    add_number_line(reply, '*', count);
}

void reply_push(struct reply *reply, int64_t count, bool resp3) {
    add_number_line(reply, resp3 ? '>' : '*', count);
}

void reply_map(struct reply *reply, int64_t pairs, bool resp3) {
    add_number_line(reply, resp3 ? '%' : '*', resp3 ? pairs : 2 * pairs);
}

void reply_clear(struct reply *reply) {
    if (reply->capacity > KEPT_SIZE)
        reply_free(reply);
    reply->size = 0;
    reply->failed = false;
}

void reply_free(struct reply *reply) {
    free(reply->bytes);
    *reply = (struct reply){0};
}
