/* A long, seeded mix of well and badly behaved clients, with every returned byte checked.
 * CONNECTIONS and SEED come from the environment. */
#include "support/client.h"
#include "support/stream.h"
#include "support/test.h"

#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

enum { MOST_AT_ONCE = 64, ROUNDS = 10 };

/* Growth after the first round that still counts as flat: free lists and tables settle early, while
 * a leak of 16 bytes a connection passes the first of these within 15,000 connections. Resident
 * memory wanders, since malloc keeps some of what large buffers have given back. */
enum { HEAP_SLACK = 192 * 1024, RESIDENT_SLACK = 32 * 1024 * 1024 };

enum kind { ECHOING, HALF_CLOSING, STALLING, RESETTING, KINDS };

struct client {
    struct stream stream;
    size_t total;
    enum kind kind;
    int deaf_turns; /* it reads nothing until it has been unable to send this often */
    bool open, shut;
};

static unsigned short random_state[3];
static long made[KINDS];
static size_t bytes_checked;

static size_t below(size_t limit) {
    return (size_t)nrand48(random_state) % limit;
}

static long setting(const char *name, long fallback, long least) {
    const char *text = getenv(name);
    if (!text || !*text)
        return fallback;
    char *end;
    const long value = strtol(text, &end, 10);
    check(*end == '\0' && value >= least && value <= INT_MAX, "%s from %ld to %d", "\"%s\"", name,
          least, INT_MAX, text);
    return value;
}

/* Most clients are small. One in 500 sends enough to fill the kernel's buffers, so that the
 * server has to hold output and stop reading; it then drains, half-closes or resets. */
static struct client open_client(const struct server *server) {
    const bool large = below(500) == 0;
    struct client client = {.stream = stream_open(server), .kind = (enum kind)below(KINDS)};
    client.total = 1 + (large ? (8 << 20) + below(8 << 20) : below((size_t)1 << below(17)));
    if (client.kind == STALLING || (large && client.kind != ECHOING))
        client.deaf_turns = 1 + (int)below(large ? 200 : 20);
    client.open = true;
    made[client.kind]++;
    return client;
}

static void close_client(struct client *client) {
    bytes_checked += client->stream.received;
    client->open = false;
    if (client->kind == RESETTING)
        client_reset(client->stream.fd);
    else
        close(client->stream.fd);
}

/* Moves a client on as far as it can go without waiting. */
static void advance(struct client *client) {
    struct stream *stream = &client->stream;
    const bool blocked = stream_push(stream, client->total) == 0;
    const bool all_sent = stream->sent == client->total;
    if (client->kind == RESETTING && (blocked || all_sent)) {
        close_client(client);
        return;
    }
    if (client->kind == HALF_CLOSING && all_sent && !client->shut)
        client->shut = shutdown(stream->fd, SHUT_WR) == 0;
    if (client->deaf_turns > 0) {
        client->deaf_turns -= blocked;
        return;
    }
    stream_pull(stream);
    check(client->shut || !stream->ended, "the connection stays open", "the end of input");
    if (client->shut ? stream->ended : stream->received == client->total)
        close_client(client);
}

static struct pollfd interest_of(const struct client *client) {
    const bool sending = client->stream.sent < client->total;
    return (struct pollfd){.fd = client->open ? client->stream.fd : -1,
                           .events = sending ? POLLIN | POLLOUT : POLLIN};
}

static void run_round(const struct server *server, long connections) {
    const int at_once = test_step == 1 ? 1 : MOST_AT_ONCE;
    struct client clients[MOST_AT_ONCE] = {0};
    struct pollfd interests[MOST_AT_ONCE];
    for (;;) {
        int open = 0;
        for (int i = 0; i < at_once; i++) {
            if (!clients[i].open && connections > 0) {
                clients[i] = open_client(server);
                connections--;
            }
            interests[i] = interest_of(&clients[i]);
            open += clients[i].open;
        }
        if (open == 0)
            return;
        check(poll(interests, (nfds_t)at_once, (int)(test_patience() * 1000)) > 0,
              "the transfers go on", "%d clients are stalled", open);
        for (int i = 0; i < at_once; i++)
            if (interests[i].revents)
                advance(&clients[i]);
    }
}

Test(soak, leaves_nothing_behind,
     FROM(1, .did = "ran a seeded mix of echoing, half-closing, stalling and resetting clients")) {
    const long connections = setting("CONNECTIONS", 100000, ROUNDS);
    const long seed = setting("SEED", 1, 0);
    random_state[1] = (unsigned short)seed;
    random_state[2] = (unsigned short)(seed >> 16);

    struct server *server = server_start("");
    server_expect_idle(server);
    const int descriptors = server_descriptors(server);
    long first_heap = 0;
    long first_resident = 0;
    printf("seed %ld\n%11s %11s %11s %13s\n", seed, "connections", "descriptors", "heap bytes",
           "resident KiB");
    for (long round = 1, done = 0; round <= ROUNDS; round++) {
        run_round(server, connections * round / ROUNDS - done);
        done = connections * round / ROUNDS;
        server_expect_idle(server);
        server_expect_descriptors(server, descriptors);

        const long heap = server->injector->heap_bytes;
        const long resident = server_resident(server);
        printf("%11ld %11d %11ld %13ld\n", done, server_descriptors(server), heap, resident / 1024);
        fflush(stdout);
        if (round == 1) {
            first_heap = heap;
            first_resident = resident;
        }
        check(heap <= first_heap + HEAP_SLACK, "a flat heap, near %ld bytes", "%ld", first_heap,
              heap);
        /* A sanitizer holds freed memory back on purpose. */
        check(*test_sanitizer || resident <= first_resident + RESIDENT_SLACK,
              "flat resident memory, near %ld bytes", "%ld", first_resident, resident);
    }
    server_stop(server);
    check(server->injector->heap_bytes <= 0, "all memory is freed at the stop", "%ld bytes are not",
          (long)server->injector->heap_bytes);
    printf("%ld echoing, %ld half-closing, %ld stalling, %ld resetting; %zu bytes checked\n",
           made[ECHOING], made[HALF_CLOSING], made[STALLING], made[RESETTING], bytes_checked);
}
