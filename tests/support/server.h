/* Starts the stage's real programs and watches them from outside. When a test ends, each server
 * that still runs is sent SIGTERM, and the test fails unless it then exits cleanly. */
#ifndef SUPPORT_SERVER_H
#define SUPPORT_SERVER_H

#include "inject.h"

#include <stdbool.h>
#include <sys/types.h>

struct launch {
    const char *program; /* "server" if unset; or an example, such as "http_server" */
    const char *flags;   /* separated by spaces; they follow --port 0 and the mode's flags */
    bool bare;           /* pass only these flags */
    int max_files;       /* if set, its limit on descriptors */
    int log_fd;          /* if set, its stderr, which server_log then does not show */
    void (*prepare)(struct injector *injector); /* sets faults before it starts */
};

struct server {
    pid_t pid;
    char host[64]; /* as it printed them; IPv6 without the brackets */
    int port;
    struct injector *injector;

    char command[512];
    int output_fd, log_fd;
    char *output, *log;
    bool ended;
    int status;
};

/* Starts a server and waits until it listens. The result is valid until the test ends. */
struct server *server_start(const char *flags);
struct server *server_launch(struct launch launch);

/* Starts one and does not wait: for a run that is meant to end by itself. */
struct server *server_spawn(struct launch launch);

/* Waits until a spawned server has either ended or settled down to listen. True for the second. */
bool server_comes_up(struct server *server);

/* Whether it has ended by now. */
bool server_has_ended(struct server *server);

/* Waits for it to end, and fails the test unless it exits with that status, without a sanitizer's
 * report and without having closed any descriptor twice. */
void server_expect_exit(struct server *server, int status);

/* Sends SIGTERM and expects status 0. */
void server_stop(struct server *server);

/* All that it has written to stdout, or to stderr. Valid until the next such call. */
const char *server_output(struct server *server);
const char *server_log(struct server *server);

/* How often the text occurs in its log; and a wait for the first time. */
int server_log_count(struct server *server, const char *text);
void server_expect_log(struct server *server, const char *text);

/* Its open descriptors; and a wait until there are that many. */
int server_descriptors(const struct server *server);
void server_expect_descriptors(const struct server *server, int count);

/* Its resident memory, in bytes. */
long server_resident(const struct server *server);

/* Waits until all its threads sleep and stay asleep. Fails the test if it spins. */
void server_expect_idle(const struct server *server);

/* For program.c: the end of a test that passed so far, and of one that failed. After a hang,
 * each server that still runs is asked where its threads stand. */
void server_stop_all(void);
void server_describe_all(bool hung);

#endif
