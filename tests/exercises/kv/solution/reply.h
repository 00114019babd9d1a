/* Puts replies together, so that many can leave in one send. A zeroed reply is empty. */
#ifndef KV_REPLY_H
#define KV_REPLY_H

#include "word.h"

enum { REPLY_BATCH = 16 * 1024 }; /* so many bytes are worth a send */

struct reply {
    char *bytes;
    size_t size, capacity;
    bool failed; /* memory ran out: client_send deals with that, so that no command has to */
};

void reply_status(struct reply *reply, const char *text); /* +OK */
void reply_error(struct reply *reply, const char *text);  /* -ERR ... */
void reply_number(struct reply *reply, int64_t number);   /* :7 */
void reply_word(struct reply *reply, struct word word);   /* $5, and then its bytes */
void reply_text(struct reply *reply, const char *text);   /* the same, for a C string */
void reply_nothing(struct reply *reply, bool resp3);      /* $-1, or _ */

/* Add the items next. Version 2 of the protocol has arrays in place of the last two. */
void reply_array(struct reply *reply, int64_t count);            /* *3 */
void reply_push(struct reply *reply, int64_t count, bool resp3); /* >3 */
void reply_map(struct reply *reply, int64_t pairs, bool resp3);  /* %3 */

/* Empties it for the next. */
void reply_clear(struct reply *reply);
void reply_free(struct reply *reply);

#endif
