/* A client of Redis's protocol, for the final project's tests. CI runs them against Redis too, all
 * but those whose names end in _unlike_redis. A failure names the request that it is about: the
 * last that was sent, unless expect_reply has named another. */
#ifndef KV_RESP_H
#define KV_RESP_H

#include "blackbox/common.h"

/* The test's server, and a first client of it. */
extern struct server *server;
extern int client;

/* Start the server, without flags or with these, and connect that client. */
void kv_start(void);
void kv_start_with(const char *flags);

/* A test that begins with kv_start. A server that is not ours knows none of our modes. */
#define KV(...) ONCE(7, __VA_ARGS__), .init = kv_start

/* A string literal that may hold zeros, as two arguments. */
#define BYTES(literal) literal, sizeof(literal) - 1

/* Like sprintf. The result lasts until the next call. */
const char *text(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* That many bytes, with every value among them and different for each seed; at most 8 MiB. The
 * result lasts until the next call. */
const char *pattern(size_t size, unsigned seed);

/* The piece that many times over, between two other texts. It lasts until the next call. */
const char *repeat(const char *before, const char *piece, int times, const char *after);

void send_bytes(int fd, const void *data, size_t size);
void send_text(int fd, const char *request);

/* Sends the words, which are parted by spaces, as an array; with one more, if last is not NULL. */
void send_words(int fd, const char *words, const void *last, size_t size);

/* The next line, with its CR LF. The result lasts until the next call. */
const char *receive_line(int fd);

/* Expects this reply. One without a CR LF is the start of a line. */
void expect(int fd, const char *reply);
void expect_reply(int fd, const char *request, const char *reply);

/* Expects the end of input, with no byte before it and no reset. */
void expect_end(int fd);

/* Expects a bulk string with these bytes. */
void expect_string(int fd, const void *data, size_t size);

/* Sends the words as an array, or as a line that is as it stands, and expects the reply. */
void ask(int fd, const char *words, const char *reply);
void ask_line(int fd, const char *line, const char *reply);

/* Sends the words and pattern(size, seed), and expects +OK. */
void set_pattern(int fd, const char *words, size_t size, unsigned seed);

/* Sends the words, and returns the number that comes back. */
int64_t ask_number(int fd, const char *words);

/* On a new connection, expects these bytes to get a protocol error, and then the end. */
void expect_refusal(const char *bytes);

/* Subscribes to one channel, as the client's nth. */
void subscribe(int fd, const char *channel, int nth);

/* Expects a message from that channel. */
void expect_message(int fd, const char *channel, const void *data, size_t size);

#endif
