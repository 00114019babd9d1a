/* The modes for servers that do not echo. They go in rounds: each client says its piece, and then
 * each reads what it is due, which is known to the byte. */
#include "load.h"

#include <errno.h>
#include <poll.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>

/* A piece is written whole before anything is read, so it has to fit in the sockets' buffers. */
enum { MAX_PIECE = 65536, PATIENCE_MS = 3000, KEY_SIZE = 16 };

struct piece {
    char bytes[MAX_PIECE];
    size_t size;
};

struct party {
    struct client client;
    struct piece says, hears;
};

static __attribute__((format(printf, 2, 3))) void add(struct piece *piece, const char *format,
                                                      ...) {
    const size_t room = sizeof piece->bytes - piece->size;
    va_list args;
    va_start(args, format);
    const int size = vsnprintf(piece->bytes + piece->size, room, format, args);
    va_end(args);
    if (size < 0 || (size_t)size >= room)
        fail("a client's share of a round must stay below %d bytes", MAX_PIECE);
    piece->size += (size_t)size;
}

static bool has_input(const struct party *party, int wait_ms) {
    return poll(&(struct pollfd){.fd = party->client.fd, .events = POLLIN}, 1, wait_ms) > 0;
}

static void say(const struct party *party, const char *bytes, size_t size) {
    if (size > 0 && send(party->client.fd, bytes, size, MSG_NOSIGNAL) != (ssize_t)size)
        fail("client %zu: the server did not take %zu bytes", party->client.number, size);
}

static void take(const struct party *party, char *bytes, size_t size) {
    for (size_t got = 0; got < size;) {
        if (!has_input(party, PATIENCE_MS))
            fail("client %zu: silence after %zu of %zu bytes", party->client.number, got, size);
        const ssize_t count = recv(party->client.fd, bytes + got, size - got, 0);
        if (count <= 0)
            fail("client %zu: %s", party->client.number,
                 count == 0 ? "the server closed the connection" : strerror(errno));
        got += (size_t)count;
    }
}

static void play_round(const struct party *parties, size_t count) {
    static char got[MAX_PIECE];
    for (size_t i = 0; i < count; i++)
        say(&parties[i], parties[i].says.bytes, parties[i].says.size);
    for (size_t i = 0; i < count; i++) {
        take(&parties[i], got, parties[i].hears.size);
        if (memcmp(got, parties[i].hears.bytes, parties[i].hears.size) != 0)
            fail("client %zu: other bytes came than were due", parties[i].client.number);
    }
}

/* Plays one round that is not measured, and clears the pieces. */
static void prepare(struct party *parties, size_t count) {
    play_round(parties, count);
    for (size_t i = 0; i < count; i++) {
        parties[i].says.size = 0;
        parties[i].hears.size = 0;
    }
}

static struct party *connect_all(const struct plan *plan, size_t count) {
    struct party *parties = calloc(count, sizeof *parties);
    if (!parties)
        fail("cannot start: %s", strerror(errno));
    for (size_t i = 0; i < count; i++) {
        parties[i].client.number = i + 1;
        client_open(&parties[i].client, plan);
    }
    return parties;
}

/* Plays rounds of so many requests until the time is up, reports, and ends the parties. */
static void measure(const struct plan *plan, struct party *parties, size_t count, size_t requests) {
    play_round(parties, count);
    const int64_t cpu_before_ns = plan->pid ? process_cpu_ns(plan->pid) : 0;
    const int64_t began_ns = now_ns();
    double total = 0;
    do {
        play_round(parties, count);
        total += (double)requests;
    } while (now_ns() - began_ns < plan->duration_ns);

    report("requests", 0, total);
    report("per_second", 0, total * NS_PER_SECOND / (double)(now_ns() - began_ns));
    if (plan->pid)
        report("server_cpu_us_each", 3,
               (double)(process_cpu_ns(plan->pid) - cpu_before_ns) / 1000 / total);
    for (size_t i = 0; i < count; i++)
        client_close(&parties[i].client);
    free(parties);
}

/* A member hears nothing that was said before it joined, and is not told when it has. So the first
 * calls until each of the others has heard it, and then marks the end of its calls. */
static void await_members(const struct party *members, size_t count) {
    for (size_t i = 1; i < count; i++) {
        for (int waited_ms = 0; !has_input(&members[i], 1); waited_ms++) {
            if (waited_ms == PATIENCE_MS)
                fail("client %zu hears nothing: is this a chat server?", i + 1);
            say(&members[0], "?\n", 2);
        }
    }
    say(&members[0], "!\n", 2);
    for (size_t i = 1; i < count; i++)
        for (char line[2] = ""; line[0] != '!';)
            take(&members[i], line, sizeof line);
}

void run_chat(const struct plan *plan) {
    struct party *members = connect_all(plan, plan->clients);
    await_members(members, plan->clients);
    for (size_t i = 0; i < plan->clients; i++)
        for (size_t line = 0; line < plan->clients * plan->depth; line++)
            add(line < plan->depth ? &members[i].says : &members[i].hears, "%*s", (int)plan->size,
                "\n");
    measure(plan, members, plan->clients, plan->clients * plan->depth);
}

/* One string of Redis's protocol, of that size: zeros, and the number if any number would fit. */
static void add_string(struct piece *piece, size_t size, size_t number) {
    add(piece, "$%zu\r\n%0*zu\r\n", size, (int)size, size > 9 ? number : 0);
}

void run_get(const struct plan *plan) {
    struct party *clients = connect_all(plan, plan->clients);
    for (size_t key = 0; key < plan->clients * plan->depth; key++) {
        struct party *client = &clients[key / plan->depth];
        add(&client->says, "*3\r\n$3\r\nSET\r\n");
        add_string(&client->says, KEY_SIZE, key);
        add_string(&client->says, plan->size, key);
        add(&client->hears, "+OK\r\n");
    }
    prepare(clients, plan->clients);
    for (size_t key = 0; key < plan->clients * plan->depth; key++) {
        struct party *client = &clients[key / plan->depth];
        add(&client->says, "*2\r\n$3\r\nGET\r\n");
        add_string(&client->says, KEY_SIZE, key);
        add_string(&client->hears, plan->size, key);
    }
    measure(plan, clients, plan->clients, plan->clients * plan->depth);
}

void run_publish(const struct plan *plan) {
    const size_t count = 1 + plan->clients; /* The publisher, then the subscribers. */
    struct party *parties = connect_all(plan, count);
    for (size_t i = 1; i < count; i++) {
        add(&parties[i].says, "*2\r\n$9\r\nSUBSCRIBE\r\n$4\r\nnews\r\n");
        add(&parties[i].hears, "*3\r\n$9\r\nsubscribe\r\n$4\r\nnews\r\n:1\r\n");
    }
    prepare(parties, count);
    for (size_t message = 0; message < plan->depth; message++) {
        add(&parties[0].says, "*3\r\n$7\r\nPUBLISH\r\n$4\r\nnews\r\n");
        add_string(&parties[0].says, plan->size, message);
        add(&parties[0].hears, ":%zu\r\n", plan->clients);
        for (size_t i = 1; i < count; i++) {
            add(&parties[i].hears, "*3\r\n$7\r\nmessage\r\n$4\r\nnews\r\n");
            add_string(&parties[i].hears, plan->size, message);
        }
    }
    measure(plan, parties, count, plan->depth);
}

static void time_ping(struct party *pinger) {
    const int64_t began_ns = now_ns();
    add(&pinger->says, "PING\r\n");
    add(&pinger->hears, "+PONG\r\n");
    prepare(pinger, 1);
    latency_record(now_ns() - began_ns);
}

/* Sets keys, to expire at the deadline unless that is 0. A pinger, if there is one, is never
 * without a PING while the server works on them. */
static void set_keys(const struct plan *plan, struct party *loader, size_t count,
                     int64_t deadline_ns, struct party *pinger) {
    static char peeked[MAX_PIECE];
    for (size_t key = 0; key < count;) {
        for (const int64_t left_ms = (deadline_ns - now_ns()) / 1000000;
             key < count && loader->says.size < MAX_PIECE / 2; key++) {
            add(&loader->says, "*%d\r\n$3\r\nSET\r\n", deadline_ns ? 5 : 3);
            add_string(&loader->says, KEY_SIZE, key);
            add_string(&loader->says, plan->size, key);
            if (deadline_ns) {
                const int ms = left_ms > 0 ? (int)left_ms : 1;
                add(&loader->says, "$2\r\nPX\r\n$%d\r\n%d\r\n", snprintf(NULL, 0, "%d", ms), ms);
            }
            add(&loader->hears, "+OK\r\n");
        }
        say(loader, loader->says.bytes, loader->says.size);
        loader->says.size = 0;
        for (const int64_t end_ns = now_ns() + NS_PER_SECOND; pinger && now_ns() < end_ns;) {
            time_ping(pinger);
            if (recv(loader->client.fd, peeked, sizeof peeked, MSG_PEEK | MSG_DONTWAIT) >=
                (ssize_t)loader->hears.size)
                break;
        }
        prepare(loader, 1);
    }
}

void run_fill(const struct plan *plan) {
    struct party *parties = connect_all(plan, 2);
    set_keys(plan, &parties[0], 1000000, 0, &parties[1]);
    report("longest_ping_ms", 3, (double)latency_quantile(1) / 1e6);
    free(parties);
}

/* The first pass shows how far away the deadline must be, for the second to end before it. */
void run_expire(const struct plan *plan) {
    struct party *parties = connect_all(plan, 2);
    const int64_t began_ns = now_ns();
    set_keys(plan, &parties[0], 500000, began_ns + 3600 * NS_PER_SECOND, NULL);
    const int64_t deadline_ns = now_ns() + (now_ns() - began_ns) * 3 / 2;
    set_keys(plan, &parties[0], 500000, deadline_ns, NULL);
    while (now_ns() < deadline_ns + NS_PER_SECOND)
        time_ping(&parties[1]);
    report("longest_ping_ms", 3, (double)latency_quantile(1) / 1e6);
    free(parties);
}
