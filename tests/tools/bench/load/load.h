/* The load generator: many clients on one thread, talking to a server on loopback.
 *
 * It shares no code with the steps, so it can measure a step that a learner has broken. It is a
 * tool and not a library: any failure prints its cause and ends the program. */
#ifndef LOAD_H
#define LOAD_H

#include <netinet/in.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

#define NS_PER_SECOND INT64_C(1000000000)

/* main.c: the command line. */

struct plan {
    union {
        struct sockaddr any;
        struct sockaddr_in v4;
        struct sockaddr_in6 v6;
    } server;
    size_t clients;
    size_t idle;
    size_t size;
    size_t depth;
    int64_t duration_ns;
    pid_t pid; /* The server's process, or 0 if it is not to be watched. */
};

_Noreturn void fail(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* modes.c: what the clients of an echo server do. */

void run_echo(const struct plan *plan);
void run_connect(const struct plan *plan);
void run_idle(const struct plan *plan);
void run_flood(const struct plan *plan);

/* rounds.c: the same, for a chat server and for one that speaks Redis's protocol. */

void run_chat(const struct plan *plan);
void run_get(const struct plan *plan);
void run_publish(const struct plan *plan);
void run_fill(const struct plan *plan);
void run_expire(const struct plan *plan);

/* client.c: one connection. Each sends its own stream of bytes, and expects that stream back. */

struct client {
    int fd;
    size_t number;
    uint64_t goal; /* How far into its stream the client is to send. */
    uint64_t sent;
    uint64_t received;
    uint32_t events; /* What epoll watches for. */
    int64_t began_ns;
};

void client_open(struct client *client, const struct plan *plan);
void client_close(struct client *client);
/* Sends what the socket takes at once, up to the goal. */
void client_send(struct client *client);
/* Reads once, and checks what came. Returns false if the server has closed. */
bool client_receive(struct client *client);
/* Tells the server that nothing more will be sent. */
void client_finish(struct client *client);

/* measure.c: clocks, latencies, and the server as the kernel sees it. */

/* Prints one line of the output. */
void report(const char *name, int decimals, double value);
int64_t now_ns(void);
void latency_record(int64_t ns);
/* The time within which that fraction of the recorded operations ended, to within 1%. */
int64_t latency_quantile(double fraction);
/* User and system time of all the threads of a process. */
int64_t process_cpu_ns(pid_t pid);
/* Resident memory that no file backs: heap, stacks and variables. Socket buffers are not in it. */
int64_t process_memory(pid_t pid);

#endif
