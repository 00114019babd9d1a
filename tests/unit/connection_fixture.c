#include "unit.h"

#if STEP >= 7
#include "connection_fixture.h"
#include "log.h"

#include <netinet/tcp.h>
#include <semaphore.h>
#include <time.h>

struct tcp_server server;
struct protocol protocol;
connection_fn after_open, before_close;
struct connection *conn;
int client = -1;
bool is_destroyed;
atomic_int warnings;

static pthread_t base_thread;
static bool is_running;
static struct resources at_start;
static atomic_int opened, closed;
static int clients[32], client_count;
static size_t filling;
static sem_t done, finished;

struct options mode_options(void) {
    const unsigned mode = test_mode()->bit;
    struct options options = options_default();
    options.port = 0;
    options.poller = mode_poller();
    options.edge_triggered = mode & (MODE_EDGE | MODE_EDGE_EXCLUSIVE);
    options.threads = mode == MODE_NO_THREADS ? 0 : 2;
    if (mode == MODE_REUSEPORT)
        options.accept = ACCEPT_REUSEPORT;
    if (mode & (MODE_EXCLUSIVE | MODE_EDGE_EXCLUSIVE))
        options.accept = ACCEPT_EXCLUSIVE;
    return options;
}

/* A clock that jumps makes a callback look slow. That warning says nothing of a connection. */
static void count_warning(void *unused, enum log_level level, const char *message) {
    (void)unused;
    if (level >= LOG_LEVEL_WARN && strstr(message, "held the loop") == NULL)
        warnings++;
}

void count_warnings(void) {
    log_set_sink(count_warning, NULL);
}

int server_port(const struct tcp_server *any) {
    return address_port(&any->acceptors.address);
}

int server_end_of(int client_fd) {
    struct sockaddr_in own = {0}, peer = {0};
    getsockname(client_fd, (struct sockaddr *)&own, &(socklen_t){sizeof own});
    for (int fd = 0; fd < 100; fd++)
        if (getpeername(fd, (struct sockaddr *)&peer, &(socklen_t){sizeof peer}) == 0 &&
            memcmp(&peer, &own, sizeof own) == 0)
            return fd;
    return -1;
}

static void note_message(struct connection *any, struct buffer *input, int64_t received) {
    expect_equal(received, connection_loop(any)->poll_time);
    note("%.*s", (int)buffer_length(input), buffer_data(input));
    buffer_consume(input, buffer_length(input));
}

void note_lines(struct connection *any, struct buffer *input, int64_t received) {
    (void)any, (void)received;
    for (const char *end; (end = memchr(buffer_data(input), '\n', buffer_length(input)));) {
        const int length = (int)(end - buffer_data(input));
        note("%.*s", length, buffer_data(input));
        buffer_consume(input, (size_t)length + 1);
    }
}

static void note_end(struct connection *any) {
    (void)any;
    note("end");
}

void note_complete(struct connection *any) {
    (void)any;
    note("complete");
}

void note_mark(struct connection *any) {
    (void)any;
    note("mark");
}

void close_and_note(struct connection *any) {
    expect(connection_force_close(any));
    expect(!connection_force_close(any));
    note("forced");
}

static void remember(struct connection *fresh) {
    expect(fresh->state == CONNECTION_CONNECTED && fresh->data == NULL);
    conn = fresh;
    if (after_open != NULL)
        after_open(fresh);
    opened++;
}

static void note_close(struct connection *any) {
    expect(any->state == CONNECTION_DISCONNECTED && event_loop_in_thread(connection_loop(any)));
    if (before_close != NULL)
        before_close(any);
    closed++;
    note("close");
}

void fixture_start(void) {
    at_start = resources_in_use();
    sem_init(&done, 0, 0);
    sem_init(&finished, 0, 0);
    count_warnings();
    inject_self->frozen_ns = clock_now();
    protocol = (struct protocol){.on_connection = remember,
                                 .on_message = note_message,
                                 .on_end_of_input = note_end,
                                 .on_close = note_close};
    server = (struct tcp_server){.options = mode_options(), .protocol = &protocol};
    server.options.threads = 0;
}

static void *run_server(void *unused) {
    expect(loop_init(&loop));
    expect(tcp_server_start(&server, &loop));
    sem_post(&done);
    expect(event_loop_run(&loop));
    sem_wait(&finished); /* until then, the test may still post to the loop */
    if (!is_destroyed)
        tcp_server_destroy(&server);
    event_loop_destroy(&loop);
    return unused;
}

static void wait_for(sem_t *semaphore) {
    const struct timespec deadline = {.tv_sec = time(NULL) + (time_t)test_patience() + 1};
    check(sem_timedwait(semaphore, &deadline) == 0, "the loop runs a task", "it is stuck");
}

void end_server(void) {
    if (!is_running)
        return;
    is_running = false;
    event_loop_quit(&loop);
    sem_post(&finished);
    pthread_join(base_thread, NULL);
    expect_equal(closed, opened);
}

void fixture_stop(void) {
    end_server();
    while (client_count > 0)
        close(clients[--client_count]);
    expect_no_leak(at_start);
}

static void call_and_post(void *arg) {
    const connection_fn *action = arg;
    if (*action != NULL)
        (*action)(conn);
    sem_post(&done);
}

static void call_on_loop(connection_fn action) {
    queue(call_and_post, &action);
    wait_for(&done);
}

/* Each call is a turn. Our longest chain is event, queued read, callback, deferred close. */
void settle(void) {
    for (int turn = 0; turn < 8; turn++)
        call_on_loop(NULL);
}

void on_loop(connection_fn action) {
    call_on_loop(action);
    settle();
}

void let_pass(int64_t seconds) {
    inject_self->advanced_ns += seconds * CLOCK_SECOND;
    settle();
}

void start_server(void) {
    if (is_running)
        return;
    expect(pthread_create(&base_thread, NULL, run_server, NULL) == 0);
    wait_for(&done);
    is_running = true;
}

void dial(void) {
    start_server();
    client = client_connect_port(server_port(&server));
    expect(setsockopt(client, SOL_SOCKET, SO_RCVBUF, &(int){65536}, sizeof(int)) == 0);
    clients[client_count++] = client;
    settle();
}

void connect_client(void) {
    const int before = opened;
    dial();
    check_eventually(opened > before, "on_connection for a new client", "no call");
    settle();
}

bool send_text(const char *text) {
    return connection_send(conn, text, strlen(text));
}

static const char *text_to_send;

static void send_the_text(struct connection *any) {
    (void)any;
    expect(send_text(text_to_send));
}

void send_on_loop(const char *text) {
    text_to_send = text;
    on_loop(send_the_text);
}

void say(const char *text) {
    client_send(client, text);
    settle();
}

void end_input(void) {
    shutdown(client, SHUT_WR);
    settle();
}

/* To connect to AF_UNSPEC sends a reset, and keeps the descriptor. */
void reset_client(void) {
    expect(connect(client, &(struct sockaddr){.sa_family = AF_UNSPEC}, sizeof(struct sockaddr)) ==
           0);
}

static char bytes[300 * PATTERN_PERIOD];

static void make_pattern(void) {
    uint64_t state = 1;
    for (size_t i = 0; i < PATTERN_PERIOD; i++)
        bytes[i] = (char)random_below(&state, 128);
    for (size_t i = PATTERN_PERIOD; i + PATTERN_PERIOD <= sizeof bytes; i += PATTERN_PERIOD)
        memcpy(bytes + i, bytes, PATTERN_PERIOD);
}

const char *pattern(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_pattern);
    return bytes;
}

void expect_pattern(size_t from, size_t size) {
    static char data[65536];
    for (size_t got = 0, count; got < size; got += count) {
        count = client_receive(client, data, size - got < sizeof data ? size - got : sizeof data);
        check(count > 0 && memcmp(data, pattern() + from + got, count) == 0, "%zu bytes as sent",
              "after %zu, %s", size, got, count > 0 ? "other bytes" : "the end of input");
        setsockopt(client, IPPROTO_TCP, TCP_QUICKACK, &(int){1}, sizeof(int));
    }
}

/* With TCP_NOTSENT_LOWAT at 1, a socket is full for as long as one byte waits for the peer's
 * window. MSG_EOR keeps later bytes from joining these. */
void stall(void) {
    static const char junk[300000];
    const int fd = server_end_of(client);
    expect(setsockopt(fd, SOL_SOCKET, SO_SNDBUF, &(int){200000}, sizeof(int)) == 0);
    filling = sizeof junk;
    expect_equal(client_try_send(fd, junk, filling, MSG_EOR), sizeof junk);
    expect(setsockopt(fd, IPPROTO_TCP, TCP_NOTSENT_LOWAT, &(int){1}, sizeof(int)) == 0);
}

void unstall(void) {
    char junk[16384];
    while (filling > 0) {
        const size_t got =
            client_receive(client, junk, filling < sizeof junk ? filling : sizeof junk);
        expect(got > 0);
        filling -= got;
    }
    setsockopt(server_end_of(client), IPPROTO_TCP, TCP_NOTSENT_LOWAT, &(int){0}, sizeof(int));
}

void expect_no_spin(void) {
    settle();
    const long before = waits();
    test_sleep(0.02);
    const long turns_with_nothing_to_do = waits() - before;
    expect_range(turns_with_nothing_to_do, 0, 3);
}

void expect_reset(void) {
    client_expect_reset(client);
}
#endif
