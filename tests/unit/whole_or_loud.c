/* Random stories of clients and a protocol, judged by four rules:
 *
 *     1. Nothing gives up on a connected peer, but a limit that the options state.
 *     2. A loss is never silent: the peer gets a reset, and the log warns.
 *     3. A peer does not pay for the server's own delay, or for the other direction's failure.
 *     4. The plain way to write a protocol is right: what is under way finishes first.
 *
 * A story is played by a callback of the server's one loop, on a clock that only it moves. So all
 * that happens in one call happens while the loop is held up. SEED=7 plays story 7 alone. */
#include "unit.h"

#if STEP >= 7
#include "connection_fixture.h"

#include <linux/sockios.h>
#include <netinet/tcp.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/ioctl.h>

enum { STORIES = 500, SCENES = 16, PEERS = 2, LARGE = 400000 };

static struct peer {
    struct connection *conn;       /* from on_connection to on_close */
    const char *excuse;            /* why the rules let it lose bytes, if they do */
    size_t talked, arrived, heard; /* input: sent, known to have reached the server, delivered */
    size_t accepted, received;     /* output */
    int64_t active_at;             /* it has certainly not been idle for longer than since then */
    long completed_in;             /* the turn of the last write-complete */
    int fd, pieces;                /* of a stream, still to be sent */
    bool has_job, wants_end, shut_down, paused, was_paused, cut, forced,
        closed;                                 /* the protocol's side */
    bool half_closed, gone, saw_end, saw_reset; /* the client's */
} peers[PEERS];

static char story[4096];
static uint64_t seed, random_state;
static int64_t began_at, stopped_at;
static int scenes_left, quiet_turns;
static double give_up_at;

static size_t pick(size_t limit) {
    return random_below(&random_state, limit);
}

__attribute__((format(printf, 2, 3))) static void tell(const struct peer *peer, const char *format,
                                                       ...) {
    char words[100];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(words, sizeof words, format, arguments);
    va_end(arguments);
    const size_t length = strlen(story);
    if (peer != NULL)
        snprintf(story + length, sizeof story - length, " %c %s.", (int)(peer - peers) + 'A',
                 words);
    else
        snprintf(story + length, sizeof story - length, " %s", words);
}

static void require(const struct peer *peer, bool holds, const char *rule) {
    check(holds, "%s",
          "not for %c, which got %zu of %zu bytes and had %zu of %zu heard. SEED=%d:%s", rule,
          (int)(peer - peers) + 'A', peer->received, peer->accepted, peer->heard, peer->talked,
          (int)seed, story);
}

/* Each direction is the same endless pattern, so a position says what must come next. */
static const char *bytes_at(size_t position) {
    return pattern() + position % PATTERN_PERIOD;
}

/* ---- The protocol ---- */

static bool send_bytes(struct peer *peer, size_t size) {
    const bool was_open = peer->conn->state == CONNECTION_CONNECTED;
    const size_t total = connection_output_length(peer->conn) + size;
    if (connection_send(peer->conn, bytes_at(peer->accepted), size)) {
        peer->accepted += size;
        return true;
    }
    const size_t bookkeeping = 4096; /* which may count toward the limit too */
    if (was_open &&
        total + bookkeeping > server.options.high_water_mark + server.options.max_overrun) {
        peer->excuse = "the hard limit";
        peer->cut = true;
    }
    return false;
}

static void drop_job(struct peer *peer) {
    if (peer->has_job)
        connection_release(peer->conn);
    peer->has_job = false;
}

static void shut_down(struct peer *peer) {
    peer->paused &= peer->shut_down;
    peer->shut_down = true;
    peer->pieces = 0;
    connection_shutdown(peer->conn);
    drop_job(peer);
}

static void end_if_done(struct peer *peer) {
    if (peer->wants_end && !peer->shut_down && peer->pieces == 0 && !peer->has_job)
        shut_down(peer);
}

static void end_when_done(struct connection *self) {
    struct peer *peer = self->data;
    peer->wants_end = true;
    end_if_done(peer);
}

static void send_piece(struct peer *peer) {
    peer->pieces--;
    if (!send_bytes(peer, 20) || !send_bytes(peer, 30000))
        peer->cut = true;
}

static void on_write_complete(struct connection *self) {
    struct peer *peer = self->data;
    require(peer, peer->completed_in != waits() && connection_output_length(self) == 0,
            "rule 4: one write-complete a turn at most, and only with the output empty");
    peer->completed_in = waits();
    if (peer->pieces > 0)
        send_piece(peer);
    end_if_done(peer);
}

static void on_message(struct connection *self, struct buffer *input, int64_t received) {
    (void)received;
    struct peer *peer = self->data;
    const size_t size = buffer_length(input);
    require(peer, memcmp(buffer_data(input), bytes_at(peer->heard), size) == 0, "input in order");
    const char request = *bytes_at(peer->heard + size - 1);
    peer->heard += size;
    buffer_consume(input, size);
    if (stopped_at != 0 || peer->shut_down || peer->pieces > 0 || peer->has_job)
        return;
    if (request % 3 == 0) {
        tell(peer, "is sent a stream");
        peer->pieces = 20;
        send_piece(peer);
    } else if (request % 3 == 1) {
        tell(peer, "has a job");
        peer->has_job = true;
        connection_hold(self);
    }
}

static void on_connection(struct connection *self) {
    for (struct peer *peer = peers; peer < peers + PEERS; peer++) {
        if (peer->conn == NULL && server_end_of(peer->fd) >= 0) {
            setsockopt(server_end_of(peer->fd), SOL_SOCKET, SO_SNDBUF, &(int){65536}, sizeof(int));
            self->data = peer;
            peer->conn = self;
            return;
        }
    }
}

static void on_close(struct connection *self) {
    struct peer *peer = self->data;
    const int64_t now = clock_now(), idle_timeout = server.options.idle_timeout;
    const bool is_listening = !peer->was_paused && !peer->shut_down && stopped_at == 0;
    tell(peer, "is closed");
    if (stopped_at != 0 && now - stopped_at >= server.options.stop_limit)
        peer->excuse = "the stop's limit";
    if (idle_timeout > 0 && now - (is_listening ? peer->active_at : began_at) >= idle_timeout)
        peer->excuse = "the idle timeout";
    require(peer, peer->excuse || peer->gone || peer->half_closed || stopped_at != 0,
            idle_timeout > 0 ? "rule 3: a peer that has just sent is not idle"
                             : "rule 1: a connected peer is kept");
    peer->cut |= peer->pieces > 0 || peer->has_job;
    drop_job(peer);
    peer->conn = NULL;
    peer->closed = true;
}

static struct peer *sender;
static size_t size_to_send;
static bool was_sent;

static void send_from_worker(void) {
    was_sent = send_bytes(sender, size_to_send);
}

static bool send_from_other_thread(struct peer *peer, size_t size) {
    sender = peer;
    size_to_send = size;
    connection_hold(peer->conn);
    on_another_thread(send_from_worker);
    connection_release(peer->conn);
    return was_sent;
}

static void finish_job(struct peer *peer) {
    tell(peer, "has its job answered");
    peer->cut |= !send_from_other_thread(peer, 1000);
    drop_job(peer);
    end_if_done(peer);
}

static void protocol_acts(struct peer *peer) {
    const size_t choice = pick(16), size = 1 + pick(pick(2) ? 100 : LARGE);
    if (choice < 5) {
        tell(peer, "is sent %zu", size);
        send_bytes(peer, size);
    } else if (choice < 8) {
        tell(peer, "is sent %zu by another thread", size);
        send_from_other_thread(peer, size);
    } else if (choice < 10 && peer->has_job) {
        finish_job(peer);
    } else if (choice < 13) {
        peer->was_paused = true;
        peer->paused = !peer->paused;
        tell(peer, "is %s", peer->paused ? "paused" : "resumed");
        (peer->paused ? connection_pause_reading : connection_resume_reading)(peer->conn);
    } else if (choice < 15) {
        tell(peer, "is shut down");
        shut_down(peer);
    } else if (pick(2)) {
        peer->forced = pick(2);
        tell(peer, "is %s", peer->forced ? "closed by force" : "aborted");
        peer->excuse = "the protocol's wish";
        peer->pieces = 0;
        (peer->forced ? connection_force_close : connection_abort)(peer->conn);
        drop_job(peer);
    }
}

/* ---- The clients ---- */

static bool is_reading(const struct peer *peer) {
    return !peer->gone && !peer->saw_end;
}

static void client_reads(struct peer *peer, size_t size) {
    static char data[LARGE];
    const ssize_t count = client_try_receive(peer->fd, data, size, MSG_DONTWAIT);
    peer->saw_reset |= count < 0 && errno == ECONNRESET;
    peer->saw_end = count == 0 || (count < 0 && errno != EAGAIN);
    if (count <= 0)
        return;
    require(peer, memcmp(data, bytes_at(peer->received), (size_t)count) == 0, "output in order");
    peer->received += (size_t)count;
    setsockopt(peer->fd, IPPROTO_TCP, TCP_QUICKACK, &(int){1}, sizeof(int));
}

static void client_talks(struct peer *peer, size_t size) {
    tell(peer, "sends %zu", size);
    const ssize_t count = client_try_send(peer->fd, bytes_at(peer->talked), size, MSG_DONTWAIT);
    peer->saw_reset |= count < 0 && errno == ECONNRESET;
    if (count > 0) {
        peer->talked += (size_t)count;
        peer->active_at = clock_now();
    }
}

static void client_half_closes(struct peer *peer) {
    tell(peer, "half-closes");
    peer->half_closed = true;
    shutdown(peer->fd, SHUT_WR);
}

static void client_acts(struct peer *peer) {
    const size_t choice = pick(16), size = 1 + pick(pick(2) ? 100 : LARGE);
    if (choice < 7 && !peer->half_closed) {
        client_talks(peer, 1 + size / 100);
    } else if (choice < 13 && is_reading(peer)) {
        tell(peer, "reads up to %zu", size);
        client_reads(peer, size);
    } else if (choice < 15 && !peer->half_closed) {
        client_half_closes(peer);
    } else if (choice == 15) {
        if (!peer->half_closed)
            client_talks(peer, 1);
        tell(peer, "resets");
        int unacknowledged = 0;
        ioctl(peer->fd, SIOCOUTQ, &unacknowledged);
        peer->arrived = unacknowledged == 0 ? peer->talked : 0;
        peer->gone = true;
        client_reset(peer->fd);
    }
}

/* ---- A story ---- */

static void act(void) {
    static const int milliseconds[] = {10, 900, 7000, 40000, 180000};
    struct peer *peer = &peers[pick(PEERS)];
    const size_t choice = pick(60);
    if (choice < 24 && !peer->gone) {
        client_acts(peer);
    } else if (choice < 48 && peer->conn != NULL) {
        protocol_acts(peer);
    } else if (choice >= 48 && choice < 59) {
        const int delay = milliseconds[pick(COUNT_OF(milliseconds))];
        tell(NULL, "%g s pass.", delay / 1000.0);
        inject_self->advanced_ns += delay * CLOCK_MILLISECOND;
        if (pick(2) && !peer->gone && !peer->half_closed)
            client_talks(peer, 1);
    } else if (choice == 59 && stopped_at == 0) {
        tell(NULL, "The server stops.");
        stopped_at = clock_now();
        tcp_server_stop(&server);
    }
}

/* Everybody finishes in good order. Returns whether this peer has. */
static bool wind_up(struct peer *peer) {
    if (peer->conn != NULL && peer->paused)
        connection_resume_reading(peer->conn);
    peer->paused = false;
    if (!peer->gone && !peer->half_closed)
        client_half_closes(peer);
    else if (peer->has_job)
        finish_job(peer);
    if (is_reading(peer))
        client_reads(peer, LARGE);
    const bool finished = peer->closed && !is_reading(peer);
    require(peer, finished || test_now() < give_up_at, "an end, once both sides have finished");
    return finished;
}

static void play_turn(struct probe *probe) {
    (void)probe;
    bool finished = true;
    if (quiet_turns > 0) {
        quiet_turns--;
    } else if (scenes_left > 0) {
        scenes_left--;
        do
            act();
        while (pick(2));
        quiet_turns = pick(3) ? 6 : 0;
        tell(NULL, "|");
    } else {
        for (struct peer *peer = peers; peer < peers + PEERS; peer++)
            finished &= wind_up(peer);
        if (stopped_at != 0)
            inject_self->advanced_ns += CLOCK_MILLISECOND / 10;
        if (finished)
            event_loop_quit(&loop);
    }
}

/* One client at a time, so that on_connection knows whose it is. */
static void connect_peers(struct probe *probe) {
    for (struct peer *peer = peers; peer < peers + PEERS; peer++) {
        if (peer->fd < 0)
            peer->fd = client_connect_port(server_port(&server));
        if (peer->conn == NULL)
            return;
    }
    probe->on_read = play_turn;
}

static void judge(const struct peer *peer) {
    if (peer->gone) {
        require(peer,
                peer->heard >= peer->arrived || peer->excuse || peer->was_paused || stopped_at,
                "rule 3: input that has arrived is delivered, though the peer has gone");
        return;
    }
    close(peer->fd);
    require(peer, peer->heard == peer->talked || peer->excuse || stopped_at != 0,
            "rule 1: all the input is delivered");
    require(peer, peer->received <= peer->accepted, "no byte of a send that was refused");
    if (peer->received == peer->accepted && !peer->cut)
        return;
    require(peer, !peer->cut || peer->excuse,
            "rule 4: a stream or a job that is under way finishes");
    require(peer, peer->excuse != NULL, "rule 1: every byte that was accepted arrives");
    require(peer, peer->saw_reset, "rule 2: a loss ends with a reset");
    /* After a close by force, it is the kernel that answers further input with the reset. */
    require(peer, warnings > 0 || peer->forced, "rule 2: a loss is logged as a warning");
}

static void keep_running(struct tcp_server *stopped) {
    (void)stopped;
}

static void choose_server(void) {
    protocol = (struct protocol){.on_connection = on_connection,
                                 .on_message = on_message,
                                 .on_end_of_input = pick(2) ? end_when_done : NULL,
                                 .on_write_complete = on_write_complete,
                                 .on_stop = pick(2) ? end_when_done : NULL,
                                 .on_close = on_close};
    server = (struct tcp_server){
        .options = mode_options(), .protocol = &protocol, .on_stopped = keep_running};
    struct options *options = &server.options;
    options->threads = 0;
    options->stop_limit = 2 * CLOCK_SECOND;
    options->gather_writes = pick(2);
    options->idle_timeout = pick(4) == 0 ? 60 * CLOCK_SECOND : 0;
    if (pick(4) == 0)
        options->high_water_mark = options->max_overrun = LARGE / 3;
    tell(NULL, "(on_end_of_input %s, on_stop %s, gather_writes %d, idle %d s, hard limit %zu)",
         protocol.on_end_of_input ? "set" : "unset", protocol.on_stop ? "set" : "unset",
         options->gather_writes, (int)(options->idle_timeout / CLOCK_SECOND),
         options->high_water_mark + options->max_overrun);
}

static void play_story(void) {
    const struct resources at_start = resources_in_use();
    random_state = seed * 0x9e3779b97f4a7c15;
    story[0] = '\0';
    warnings = 0;
    stopped_at = 0;
    began_at = clock_now();
    give_up_at = test_now() + test_patience();
    scenes_left = 1 + (int)pick(SCENES);
    for (size_t i = 0; i < PEERS; i++)
        peers[i] = (struct peer){.fd = -1, .active_at = began_at};
    choose_server();
    loop_open();
    expect(tcp_server_start(&server, &loop));
    struct probe player = {.on_read = connect_peers};
    probe_open_readable(&player);
    expect(event_loop_run(&loop));
    tcp_server_destroy(&server);
    event_loop_destroy(&loop);
    for (size_t i = 0; i < PEERS; i++)
        judge(&peers[i]);
    expect_no_leak(at_start);
}

Test(whole_or_loud, holds_in_every_story,
     EACH_TRIGGER(7, .did = "played random stories, in which | marks the end of a turn"),
     .timeout = 240) {
    count_warnings();
    inject_self->frozen_ns = clock_now();
    const char *only = getenv("SEED");
    seed = only != NULL ? strtoull(only, NULL, 10) : 1;
    do
        play_story();
    while (only == NULL && ++seed <= STORIES);
}
#endif
