#include "request.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static const char too_many_words[] = "ERR Protocol error: a request has at most 1024 words";
static const char long_word[] = "ERR Protocol error: a word has at most 8388608 bytes";
static const char bad_length[] = "ERR Protocol error: expected a length, and CR LF";

static enum request_status refuse(struct request *request, const char *error) {
    request->error = error;
    return REQUEST_BAD;
}

/* ---- Arrays ---- */

/* The bytes that have not been parsed yet. */
struct cursor {
    const char *at, *end;
};

/* Reads a line such as "$5", and steps over it. Every word has one, so this takes the digits in one
 * pass. A number is spelled as for word_to_number; a large one is refused before it can overflow.
 */
static inline enum request_status parse_size(struct request *request, struct cursor *cursor,
                                             size_t most, const char *too_large, size_t *size) {
    const char *first = cursor->at + 1, *at = first;
    size_t value = 0;
    for (; at < cursor->end && *at >= '0' && *at <= '9'; at++) {
        value = 10 * value + (size_t)(*at - '0');
        if (value > most)
            return refuse(request, too_large);
        if (at > first && *first == '0')
            return refuse(request, bad_length);
    }
    if (cursor->end - at < 2)
        return REQUEST_PARTIAL;
    if (at == first || memcmp(at, "\r\n", 2) != 0)
        return refuse(request, bad_length);
    cursor->at = at + 2;
    *size = value;
    return REQUEST_WHOLE;
}

/* A length is checked as soon as it is announced, so nothing too long is ever waited for. */
static enum request_status parse_string(struct request *request, struct cursor *cursor,
                                        struct word *word) {
    if (cursor->at == cursor->end)
        return REQUEST_PARTIAL;
    if (*cursor->at != '$')
        return refuse(request, "ERR Protocol error: expected '$'");
    size_t length;
    enum request_status status = parse_size(request, cursor, MAX_WORD_SIZE, long_word, &length);
    if (status != REQUEST_WHOLE)
        return status;
    if ((size_t)(cursor->at - request->data) + length + 2 > MAX_REQUEST_SIZE)
        return refuse(request, "ERR Protocol error: a request has at most 16777216 bytes");
    if ((size_t)(cursor->end - cursor->at) < length + 2)
        return REQUEST_PARTIAL;
    if (memcmp(cursor->at + length, "\r\n", 2) != 0)
        return refuse(request, "ERR Protocol error: expected CR LF after a word");
    *word = (struct word){cursor->at, length};
    cursor->at += length + 2;
    return REQUEST_WHOLE;
}

static enum request_status parse_array(struct request *request, const char *data, size_t size) {
    struct cursor cursor = {data, data + size};
    size_t count = 0;
    enum request_status status = parse_size(request, &cursor, MAX_WORDS, too_many_words, &count);
    for (size_t i = 0; status == REQUEST_WHOLE && i < count; i++)
        status = parse_string(request, &cursor, &request->words[i]);
    request->count = count;
    request->size = (size_t)(cursor.at - data);
    return status;
}

/* An array with a negative count, such as "*-1", has no words. */
static enum request_status parse_no_array(struct request *request, const char *data, size_t size) {
    enum { LONGEST = 1 + sizeof(struct digits) + 2 };
    const char *end = memchr(data, '\n', size < LONGEST ? size : LONGEST);
    if (end == NULL)
        return size < LONGEST ? REQUEST_PARTIAL : refuse(request, bad_length);
    request->size = (size_t)(end - data) + 1;
    int64_t count;
    if (end[-1] != '\r' || !word_to_number((struct word){data + 1, request->size - 3}, &count))
        return refuse(request, bad_length);
    return REQUEST_WHOLE;
}

/* ---- Lines. Each ends in LF, so no function here can read past its end. ---- */

static bool is_blank(char byte) {
    return isspace((unsigned char)byte);
}

/* Reads what follows a backslash between double quotes. Returns the place after it. */
static const char *unescape(const char *at, char *byte) {
    static const char letters[] = "nrtab", meanings[] = "\n\r\t\a\b";
    if (at[0] == 'x' && isxdigit((unsigned char)at[1]) && isxdigit((unsigned char)at[2])) {
        *byte = (char)strtol((char[]){at[1], at[2], '\0'}, NULL, 16);
        return at + 3;
    }
    const char *letter = memchr(letters, *at, sizeof letters - 1);
    *byte = *at;
    if (letter != NULL)
        *byte = meanings[letter - letters];
    return at + 1;
}

/* Copies one word to out, without its quotes. Returns the place after it, or NULL if a quote stays
 * open or closes in the middle of the word. */
static const char *unquote(const char *at, char *out, size_t *size) {
    *size = 0;
    while (!is_blank(*at) && *at != '"' && *at != '\'')
        out[(*size)++] = *at++;
    if (is_blank(*at))
        return at;
    char quote = *at++;
    for (; *at != quote; ++*size) {
        if (*at == '\n')
            return NULL;
        if (at[0] == '\\' && at[1] != '\n' && (quote == '"' || at[1] == quote))
            at = unescape(at + 1, &out[*size]);
        else
            out[*size] = *at++;
    }
    return is_blank(at[1]) ? at + 1 : NULL;
}

static enum request_status parse_line(struct request *request, const char *data, size_t size) {
    const char *end = memchr(data, '\n', size < MAX_LINE_SIZE ? size : MAX_LINE_SIZE);
    if (end == NULL && size < MAX_LINE_SIZE)
        return REQUEST_PARTIAL;
    if (end == NULL)
        return refuse(request, "ERR Protocol error: a line has at most 65536 bytes");
    request->size = (size_t)(end - data) + 1;
    char *out = request->unquoted;
    for (const char *at = data; at < end;) {
        if (is_blank(*at)) {
            at++;
            continue;
        }
        if (request->count == MAX_WORDS)
            return refuse(request, too_many_words);
        size_t length;
        at = unquote(at, out, &length);
        if (at == NULL)
            return refuse(request, "ERR Protocol error: unbalanced quotes in request");
        request->words[request->count++] = (struct word){out, length};
        out += length;
    }
    return REQUEST_WHOLE;
}

enum request_status request_parse(struct request *request, const char *data, size_t size) {
    request->count = 0;
    request->data = data;
    request->size = 0;
    if (size > 1 && data[0] == '*' && data[1] == '-')
        return parse_no_array(request, data, size);
    if (size > 0 && data[0] == '*')
        return parse_array(request, data, size);
    return parse_line(request, data, size);
}
