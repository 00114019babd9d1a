/* Step 7's server: a stop lets the replies that are under way finish, within its limit. */
#include "unit.h"

#if STEP >= 7
#include "connection_fixture.h"

static atomic_int stopped;

static void note_stopped(struct tcp_server *any) {
    expect(event_loop_in_thread(&loop));
    note("%s", any == &server ? "stopped" : "other");
    stopped++;
}

static void stop_twice(struct connection *unused) {
    (void)unused;
    tcp_server_stop(&server);
    tcp_server_stop(&server);
}

static void connect_to_stoppable(void) {
    if (server.on_stopped == NULL)
        server.on_stopped = note_stopped;
    server.options.stop_limit = 100000 * CLOCK_SECOND;
    connect_client();
}

/* A stop may look at its connections only as time passes. */
static void let_it_look(void) {
    for (int i = 0; i < 5; i++)
        let_pass(1);
}

static void await_stopped(int count) {
    check_eventually((let_pass(1), stopped >= count), "on_stopped", "the stop goes on");
}

static void note_stop(struct connection *self) {
    (void)self;
    note("stop");
}

static void ask(void *unused) {
    (void)unused;
    client_send(client, "request");
}

/* A timer runs after the turn's wait, so the request is still unread when the stop first looks. */
static void ask_and_stop(struct connection *self) {
    static struct timer timer = {.callback = ask};
    expect(event_loop_run_after(&loop, &timer, 0));
    stop_twice(self);
}

static void answer_and_shut_down(struct connection *self) {
    expect(send_text("reply") && connection_shutdown(self));
}

Test(tcp_server_stop, tells_the_protocol_and_waits_for_it,
     WITH_SERVER(.did = "stopped with a request just arrived; the protocol answers later, and the "
                        "client never closes")) {
    protocol.on_stop = note_stop;
    connect_to_stoppable();
    on_loop(ask_and_stop);
    let_it_look();
    expect_notes("request stop");
    stall();
    on_loop(answer_and_shut_down);
    let_it_look();
    expect_notes("");
    unstall();
    client_expect(client, "reply");
    client_expect_eof(client);
    await_stopped(1);
    expect_notes("close stopped");
}

static void send_to_the_kernel(struct connection *self) {
    expect(connection_send(self, pattern(), 400000));
}

Test(tcp_server_stop, by_default_waits_for_what_is_under_way,
     WITH_SERVER(.did = "stopped with on_stop unset and the connection held; its reply then "
                        "waited in the kernel, while the client talked on")) {
    connect_to_stoppable();
    on_loop(connection_hold);
    on_loop(ask_and_stop);
    let_it_look();
    on_loop(send_to_the_kernel);
    connection_release(conn);
    let_it_look();
    say("more");
    await_notes("request more");
    expect_pattern(0, 400000);
    await_stopped(1);
    client_expect_eof(client);
    expect_notes("close stopped");
}

Test(tcp_server_stop, a_second_stop_does_not_put_the_limit_off,
     WITH_SERVER(.did = "stopped with a reply that waits, and again shortly before the limit")) {
    connect_to_stoppable();
    stall();
    send_on_loop("reply");
    on_loop(stop_twice);
    let_pass(90000);
    on_loop(stop_twice);
    let_pass(20000);
    await_stopped(1);
    expect_reset();
}

/* The other server has two threads, and no client. */
static struct tcp_server other;

static void start_other(struct connection *unused) {
    (void)unused;
    other = (struct tcp_server){
        .options = mode_options(), .protocol = &protocol, .on_stopped = note_stopped};
    other.options.stop_limit = server.options.stop_limit;
    expect(tcp_server_start(&other, &loop));
}

static void stop_other(struct connection *unused) {
    (void)unused;
    tcp_server_stop(&other);
}

static void destroy_other(struct connection *unused) {
    (void)unused;
    tcp_server_destroy(&other);
}

Test(tcp_server_stop, one_stops_while_another_serves,
     WITH_SERVER(.did = "stopped and destroyed one of two servers on a loop, one of whose threads "
                        "had quit, and then used the other, and stopped it with a quiet client")) {
    connect_to_stoppable();
    on_loop(start_other);
    event_loop_quit(other.pool.loops[0]);
    await(!event_loop_queue(other.pool.loops[0], empty_task, NULL));
    on_loop(stop_other);
    await_stopped(1);
    let_it_look();
    on_loop(destroy_other);
    reset_client();
    await_notes("other close");
    connect_client();
    say("served");
    await_notes("served");
    on_loop(stop_twice);
    await_stopped(2);
    client_expect_eof(client);
}

/* ---- With the threads of the test's mode ---- */

static void send_more_than_fits(struct connection *self) {
    for (int i = 0; i < 4; i++)
        expect(connection_send(self, pattern(), 250 * PATTERN_PERIOD));
}

static void destroy_and_note(struct tcp_server *any) {
    tcp_server_destroy(any);
    is_destroyed = true;
    note_stopped(any);
}

#define IN_EVERY_MODE(...) FROM(7, __VA_ARGS__), .init = fixture_start, .fini = fixture_stop

Test(tcp_server_stop, delivers_what_waits,
     IN_EVERY_MODE(.did = "stopped while 10 MB waited for a client, which then read them")) {
    after_open = send_more_than_fits;
    server.options = mode_options();
    connect_to_stoppable();
    on_loop(stop_twice);
    let_it_look();
    for (int i = 0; i < 4; i++)
        expect_pattern(0, 250 * PATTERN_PERIOD);
    await_stopped(1);
    client_expect_eof(client);
    expect_notes("close stopped");
    expect_equal(warnings, 0);
}

Test(tcp_server_stop, resets_the_rest_at_its_limit,
     IN_EVERY_MODE(.did = "stopped while 10 MB waited for a client that does not read and a job "
                          "for another, and "
                          "destroyed the server in on_stopped")) {
    after_open = send_more_than_fits;
    server.options = mode_options();
    server.on_stopped = destroy_and_note;
    connect_to_stoppable();
    const int not_reading = client;
    after_open = connection_hold;
    connect_client();
    on_loop(stop_twice);
    let_pass(99000);
    let_it_look();
    expect_notes("");
    let_pass(1000);
    await_stopped(1);
    expect_notes("close close stopped");
    connection_release(conn);
    expect_reset();
    client = not_reading;
    expect_reset();
    expect(warnings > 0);
}

static int start_stop_and_destroy(void) {
    if (!loop_init(&loop))
        return errno;
    server = (struct tcp_server){.options = mode_options(), .protocol = &protocol};
    const int error = tcp_server_start(&server, &loop) ? 0 : errno;
    if (error == 0) {
        tcp_server_stop(&server);
        expect(event_loop_run(&loop));
        tcp_server_destroy(&server);
    }
    event_loop_destroy(&loop);
    return error;
}

Test(tcp_server_stop, quits_the_base_loop_whatever_fails,
     FROM(7, .did = "stopped with on_stopped unset, and made each allocation fail in turn")) {
    fail_each_call(CALL_ALLOC, ENOMEM, start_stop_and_destroy);
}
#endif
