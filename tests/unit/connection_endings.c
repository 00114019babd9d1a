/* Step 7's connection: how it ends, why, and when it must not. */
#include "unit.h"

#if STEP >= 7
#include "connection_fixture.h"

static void note_reason(struct connection *self) {
    const int reason = connection_close_reason(self);
    note("%s", reason == 0 ? "orderly" : strerrorname_np(reason));
}

static void connect_with_reasons(void) {
    before_close = note_reason;
    connect_client();
}

static void shut_down(struct connection *self) {
    expect(connection_shutdown(self));
    expect(self->state != CONNECTION_CONNECTED && !connection_send(self, "x", 1));
}

/* A time limit may be looked at only now and then, so the clock moves in small steps. */
static void let_pass_slowly(int seconds) {
    for (int i = 0; i < seconds; i += 100)
        let_pass(100);
}

Test(connection_endings, a_shutdown_waits_for_the_reply_and_the_peer,
     WITH_SERVER(.did = "paused, sent to a full socket and shut down; the client reads an hour "
                        "later, and talks on for another")) {
    connect_with_reasons();
    on_loop(connection_pause_reading);
    stall();
    send_on_loop("reply");
    on_loop(shut_down);
    let_pass_slowly(3600);
    unstall();
    client_expect(client, "reply");
    client_expect_eof(client);
    let_pass_slowly(3600);
    say("still-heard");
    end_input();
    await_notes("still-heard end orderly close");
}

Test(connection_endings, the_end_of_input_cuts_no_reply,
     WITH_SERVER(.did = "sent to a full socket and shut down; the client half-closes, and reads")) {
    connect_with_reasons();
    stall();
    send_on_loop("reply");
    on_loop(shut_down);
    end_input();
    unstall();
    client_expect(client, "reply");
    await_notes("end orderly close");
}

Test(connection_endings, a_pause_after_a_shutdown_keeps_the_input,
     WITH_SERVER(.did = "shut down and paused, had the client send and close, and then resumed")) {
    connect_with_reasons();
    on_loop(shut_down);
    on_loop(connection_pause_reading);
    say("data");
    end_input();
    expect_no_spin();
    expect_notes("");
    on_loop(connection_resume_reading);
    await_notes("data end orderly close");
}

Test(connection_endings, by_default_the_end_waits_for_what_is_under_way,
     WITH_SERVER(.did = "half-closed with on_end_of_input unset, while the connection was held, "
                        "and then while its reply waited")) {
    protocol.on_end_of_input = NULL;
    connect_with_reasons();
    on_loop(connection_hold);
    end_input();
    expect_no_spin();
    send_on_loop("reply");
    connection_release(conn);
    client_expect(client, "reply");
    client_expect_eof(client);
    await_notes("orderly close");

    connect_client();
    stall();
    send_on_loop("reply");
    end_input();
    expect_no_spin();
    expect_notes("");
    unstall();
    client_expect(client, "reply");
    client_expect_eof(client);
}

static void abort_it(struct connection *self) {
    expect(connection_abort(self) && !connection_abort(self) && !connection_shutdown(self));
}

static void send_too_much(struct connection *self) {
    expect(!connection_send(self, pattern(), 21));
}

Test(connection_endings, says_why_it_closed,
     WITH_SERVER(.did = "aborted, had a client reset, passed each limit, and quit the loop")) {
    protocol.on_message = note_lines;
    server.options.high_water_mark = server.options.max_overrun = server.options.max_input = 10;
    connect_with_reasons();
    on_loop(abort_it);
    expect_reset();
    expect_notes("ECONNABORTED close");
    connect_client();
    reset_client();
    await_notes("ECONNRESET close");
    connect_client();
    stall();
    on_loop(send_too_much);
    expect_notes("ENOBUFS close");
    connect_client();
    say("eleven byte");
    expect_reset();
    await_notes("EMSGSIZE close");
    connect_client();
    on_loop(connection_hold);
    end_server();
    expect_reset();
    expect_notes("ESHUTDOWN close");
    connection_release(conn);
}

static void send_unread_and_close(struct connection *self) {
    expect(connection_send(self, pattern(), 300000));
    client_send(client, "unread");
    expect(connection_force_close(self));
}

Test(connection_endings, a_close_over_unread_input_is_loud,
     WITH_SERVER(.did = "closed with a reply in the kernel, and input that was not read yet")) {
    connect_with_reasons();
    on_loop(send_unread_and_close);
    expect_reset();
    expect_notes("ECONNABORTED close");
    expect(warnings > 0);
}

Test(connection_endings, the_idle_timeout_counts_from_the_last_byte,
     WITH_SERVER(.did = "moved a byte one way or the other every 900 s, and then none, under an "
                        "idle timeout of 1,000")) {
    server.options.idle_timeout = 1000 * CLOCK_SECOND;
    connect_with_reasons();
    let_pass_slowly(900);
    say("in");
    let_pass_slowly(900);
    send_on_loop("out");
    client_expect(client, "out");
    let_pass_slowly(900);
    expect_notes("in");
    let_pass_slowly(1200);
    expect_notes("ETIME close");
    client_expect_eof(client);
}

static void note_idle(struct connection *self) {
    (void)self;
    note("idle");
}

Test(connection_endings, on_idle_replaces_the_close,
     WITH_SERVER(.did = "stayed silent for two idle timeouts, and for more while it was ending")) {
    server.options.idle_timeout = 1000 * CLOCK_SECOND;
    protocol.on_idle = note_idle;
    connect_with_reasons();
    let_pass_slowly(2100);
    expect_notes("idle idle");
    on_loop(shut_down);
    let_pass_slowly(3000);
    expect_notes("ETIME close");
}

Test(connection_endings, the_timer_goes_with_the_connection,
     WITH_SERVER(.did = "let the idle timeout pass after a close from on_idle")) {
    server.options.idle_timeout = 1000 * CLOCK_SECOND;
    protocol.on_idle = abort_it;
    connect_client();
    let_pass_slowly(2100);
    connect_client();
    reset_client();
    await_notes("close close");
    let_pass_slowly(2100);
    expect_notes("");
}

static void hold_the_loop_up(struct connection *self, struct buffer *input, int64_t received) {
    (void)self, (void)received;
    note("%.*s", (int)buffer_length(input), buffer_data(input));
    if (buffer_data(input)[0] == 's') {
        inject_self->advanced_ns += 3000 * CLOCK_SECOND;
        client_send(client, "request");
    }
    buffer_consume(input, buffer_length(input));
}

Test(connection_endings, a_peer_that_waits_for_us_is_not_idle,
     WITH_SERVER(.did = "paused for three idle timeouts, and held the loop up for three more, "
                        "during which the client sent")) {
    server.options.idle_timeout = 1000 * CLOCK_SECOND;
    protocol.on_message = hold_the_loop_up;
    connect_client();
    on_loop(connection_pause_reading);
    let_pass_slowly(3000);
    expect_no_spin();
    on_loop(connection_resume_reading);
    say("slow");
    await_notes("slow request");
}

enum { PIECE = 150000, PIECES = 6 };

static void send_pieces(struct connection *self) {
    expect(connection_send(self, pattern(), PIECES * PIECE));
}

/* The last pieces fit into the client's own buffer, where the server cannot see them move. */
static void take_half_slowly(void) {
    for (size_t i = 0; i < PIECES / 2; i++) {
        expect_pattern(i * PIECE, PIECE);
        let_pass_slowly(700);
        expect_notes("");
    }
    let_pass_slowly(3000);
    expect_notes("ETIME close");
    expect_reset();
}

Test(connection_endings, a_peer_that_takes_bytes_is_not_idle,
     WITH_SERVER(.did = "took half a reply out of the kernel's queue over two idle timeouts")) {
    server.options.idle_timeout = 1000 * CLOCK_SECOND;
    connect_with_reasons();
    on_loop(send_pieces);
    take_half_slowly();
}

Test(connection_endings, linger_counts_from_the_last_progress,
     WITH_SERVER(.did = "shut down, and had the client take half the reply over twice `linger`")) {
    server.options.linger = 1000 * CLOCK_SECOND;
    connect_with_reasons();
    let_pass(5000);
    on_loop(send_pieces);
    on_loop(shut_down);
    take_half_slowly();
}

static void shut_down_without_memory(struct connection *self) {
    start_failing(CALL_ALLOC, ENOMEM);
    connection_shutdown(self);
    stop_failing(CALL_ALLOC);
}

Test(connection_endings, linger_holds_without_memory,
     WITH_SERVER(.did = "shut down while malloc fails, and let `linger` pass")) {
    server.options.linger = 1000 * CLOCK_SECOND;
    connect_client();
    on_loop(shut_down_without_memory);
    let_pass_slowly(3000);
    expect_notes("close");
}

static void talk_on_without_reading(void) {
    protocol.on_message = NULL;
    connect_with_reasons();
    stall();
    send_on_loop("never read");
    on_loop(shut_down);
    let_pass_slowly(900);
    expect_notes("");
    for (int i = 0; i < 8 && client_try_send(client, "x", 1, 0) == 1; i++)
        let_pass_slowly(300);
    expect_notes("ETIME close");
    expect(warnings > 0);
}

Test(connection_endings, talk_does_not_put_linger_off,
     WITH_SERVER(.did = "shut down with output waiting; the client never reads, but talks on")) {
    server.options.linger = 1000 * CLOCK_SECOND;
    talk_on_without_reading();
}

Test(connection_endings, talk_does_not_keep_an_ending_one_from_idling,
     WITH_SERVER(.did = "shut down with output waiting, under an idle timeout and no linger; the "
                        "client never reads, but talks on")) {
    server.options.idle_timeout = 1000 * CLOCK_SECOND;
    talk_on_without_reading();
}
#endif
