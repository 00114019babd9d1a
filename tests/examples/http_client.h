/* Just enough of an HTTP client to check http_server. It shares no code with the server. */
#ifndef EXAMPLES_HTTP_CLIENT_H
#define EXAMPLES_HTTP_CLIENT_H

#include "blackbox/common.h"

#define HTTP_REST " HTTP/1.1\r\nHost: test\r\n"
#define HTTP_GET_REQUEST(path) "GET " path HTTP_REST "\r\n"
#define GREETING "Hello from oneloop\n"

struct reply {
    char head[512];
    unsigned long long length;
};

struct server *http_start(const char *flags);

/* Reads exactly one head, and expects this status and a Content-Length. */
struct reply http_expect_head(int fd, int status);

/* Expects that the head has this line, such as "Connection: close". */
void http_expect_header(const struct reply *reply, const char *line);

/* Reads the body that the head announced, and returns it as a string to free. */
char *http_read_body(int fd, const struct reply *reply);

/* Expects a reply with this status and, unless it is NULL, this body. */
struct reply http_expect(int fd, int status, const char *body);

/* Sends the request, and then does the same. */
struct reply http_ask(int fd, const char *request, int status, const char *body);

/* Expects a reply with this status that announces the close, and then an orderly end. */
void http_expect_last(int fd, int status);

/* Expects the reply to GET /bytes/size, and checks every byte. */
void http_expect_bytes(int fd, size_t size);

/* Sends GET / and expects the greeting. */
void http_greet(int fd);

/* Connects, and returns once the request for /sleep is with the workers. */
int http_start_sleep(const struct server *server, int milliseconds);

/* Expects that many bytes, whatever they are. */
void receive_all(int fd, char *data, size_t size);

/* A string to free that holds the text so many times. */
char *repeat(const char *text, size_t times);

#endif
