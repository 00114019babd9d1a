/* Step 7's connection: sending from its own loop. */
#include "unit.h"

#if STEP >= 7
#include "connection_fixture.h"

static void send_twice_and_note(struct connection *self) {
    (void)self;
    expect(send_text("one") && send_text("two"));
    note("sent");
}

Test(connection_output, write_complete_follows_a_direct_write,
     WITH_SERVER(.did = "sent twice in one task, and the socket took both at once")) {
    protocol.on_write_complete = note_complete;
    connect_client();
    on_loop(send_twice_and_note);
    expect_notes("sent complete");
    client_expect(client, "onetwo");
}

Test(connection_output, write_complete_waits_for_the_last_byte,
     WITH_SERVER(.did = "sent twice to a full socket, and then let it drain")) {
    protocol.on_write_complete = note_complete;
    connect_client();
    stall();
    on_loop(send_twice_and_note);
    expect_equal(connection_output_length(conn), 6);
    expect_no_spin();
    expect_notes("sent");
    unstall();
    client_expect(client, "onetwo");
    expect_no_spin();
    expect_notes("complete");
    expect(connection_output_length(conn) == 0 && loop.stats.bytes_out == 6);
}

static void make_room_and_send(struct connection *self) {
    (void)self;
    unstall();
    inject(inject_self, CALL_SEND, (struct fault){.limit = 3, .error = EAGAIN});
    expect(send_text("second"));
    stop_failing(CALL_SEND);
}

Test(connection_output, never_overtakes_what_waits,
     WITH_SERVER(.did = "sent while older bytes waited, when the socket had room for a few")) {
    server.options.high_water_mark = 10;
    connect_client();
    stall();
    send_on_loop("first ");
    on_loop(make_room_and_send);
    client_expect(client, "first second");
}

enum { LARGE = 2000000 };

static void send_large(struct connection *self) {
    expect(connection_send(self, pattern(), LARGE));
}

Test(connection_output, keeps_what_the_socket_did_not_take,
     WITH_SERVER(.did = "sent 2 MB to a socket that takes a small part at a time")) {
    connect_client();
    const long heap = inject_self->heap_bytes;
    setsockopt(server_end_of(client), SOL_SOCKET, SO_SNDBUF, &(int){50000}, sizeof(int));
    on_loop(send_large);
    expect_pattern(0, LARGE);
    check_eventually(inject_self->heap_bytes - heap < LARGE / 4, "the memory goes back",
                     "it stays");
}

static void send_a_piece(struct connection *self) {
    static int pieces;
    static long turn = -1;
    check(waits() != turn, "one write-complete a turn at most", "two");
    turn = pieces > 0 ? waits() : -1;
    expect_equal(connection_output_length(self), 0);
    if (pieces++ < 20)
        expect(send_text("head ") && send_text("body "));
    else
        note("done");
}

Test(connection_output, a_stream_gets_one_write_complete_a_piece,
     WITH_SERVER(.did = "sent a head and a body from each on_write_complete, 20 times")) {
    protocol.on_write_complete = send_a_piece;
    connect_client();
    on_loop(send_a_piece);
    for (int i = 0; i < 20; i++)
        client_expect(client, "head body ");
    expect_no_spin();
    expect_notes("done");
}

static struct connection *other;

static void pass_on(struct connection *self) {
    note("%s", self == other ? "second" : "first");
    if (self != other)
        expect(connection_send(other, "x", 1));
}

Test(connection_output, a_callback_may_send_to_another_connection,
     WITH_SERVER(.did = "sent to a second connection from the first's on_write_complete")) {
    protocol.on_write_complete = pass_on;
    connect_client();
    other = conn;
    connect_client();
    send_on_loop("x");
    await_notes("first second");
}

static void reset_and_send(struct connection *self) {
    (void)self;
    client_send(client, "last");
    reset_client();
    send_text("lost");
    send_text("lost");
}

Test(connection_output, a_failed_send_closes_after_the_input,
     WITH_SERVER(.did = "sent to a client that had just sent a word and reset")) {
    connect_client();
    on_loop(reset_and_send);
    await_notes("last close");
    expect_equal(warnings, 0);
}

Test(connection_output, a_reset_closes_a_paused_one,
     WITH_SERVER(.did = "reset a paused connection whose output was waiting")) {
    connect_client();
    on_loop(connection_pause_reading);
    stall();
    send_on_loop("never read");
    reset_client();
    await_notes("close");
    expect_no_spin();
}

static void send_and_close(struct connection *self) {
    expect(send_text("last words") && connection_force_close(self));
    expect(!send_text("refused") && !send_text("refused again"));
}

Test(connection_output, a_close_that_drops_output_is_loud,
     WITH_SERVER(.did = "sent to a full socket and closed, in one task")) {
    protocol.on_write_complete = note_complete;
    connect_client();
    stall();
    on_loop(send_and_close);
    expect_notes("close");
    expect_reset();
    expect(warnings > 0);
}

static void send_without_memory(struct connection *self) {
    start_failing(CALL_ALLOC, ENOMEM);
    expect(!connection_send(self, pattern(), LARGE));
    stop_failing(CALL_ALLOC);
    expect(!send_text("what follows a hole"));
}

Test(connection_output, resets_when_it_cannot_be_kept,
     WITH_SERVER(.did = "sent to a full socket while malloc fails")) {
    connect_client();
    stall();
    on_loop(send_without_memory);
    expect_notes("close");
    expect_reset();
}
#endif
