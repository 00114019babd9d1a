/* HTTP as a protocol: a session is the state of one connection, in its conn->data.
 *
 * A session hands each request to the service's route function, which must give exactly one reply.
 * While a reply is unfinished the session reads nothing. That one rule keeps the replies in order,
 * holds back the end of input, and leaves a hasty client's requests in the kernel, not in our
 * memory. Everything here is for the connection's own loop. */
#ifndef EXAMPLES_HTTP_SESSION_H
#define EXAMPLES_HTTP_SESSION_H

#include "http_parser.h"
#include "http_service.h"

enum { HTTP_PIECE_SIZE = 64 * 1024 };

/* Writes into piece the size bytes that stand at offset in a body. */
typedef void (*http_piece_fn)(char *piece, uint64_t offset, size_t size);

enum http_phase {
    HTTP_READING,   /* the only phase in which requests are parsed */
    HTTP_WAITING,   /* for the route's reply */
    HTTP_STREAMING, /* each write-complete brings the next piece of a body */
    HTTP_DRAINING,  /* the replies have reached the high-water mark; write-complete ends this */
    HTTP_CLOSING,   /* the last reply has been given; input is thrown away */
};

struct http_session {
    struct connection *conn;
    struct http_service *service;

    /* The rest is the session's. */
    struct http_loop *loop;
    struct http_parser parser;
    enum http_phase phase;
    http_piece_fn write_piece;
    uint64_t streamed, stream_length;
    struct timer head_timer;
    enum { HTTP_HEAD_UNTIMED, HTTP_HEAD_TIMED, HTTP_HEAD_LATE } head;
    bool stopping; /* the server is, so the request under way is the last */
};

/* The server's context must be its struct http_service. */
extern const struct protocol http_protocol;

/* Replies with a copy of the body, or to HEAD with its length only. The request is then gone. */
void http_reply(struct http_session *session, int status, const char *type, struct text body);
void http_reply_text(struct http_session *session, int status, const char *text);

/* Replies 200 with a body that is made one piece at a time, as fast as the client takes it. */
void http_reply_stream(struct http_session *session, const char *type, uint64_t length,
                       http_piece_fn write_piece);

/* A route may return first, and reply from a later callback. That callback must then call this,
 * which lets the session go on. */
void http_proceed(struct http_session *session);

#endif
