/* Step 7's connection: the mark, and the hard limit beyond it. */
#include "unit.h"

#if STEP >= 7
#include "connection_fixture.h"

static void connect_with_a_mark_of_10(void) {
    server.options.high_water_mark = 10;
    server.options.max_overrun = 20;
    if (protocol.on_high_water_mark == NULL)
        protocol.on_high_water_mark = note_mark;
    protocol.on_write_complete = note_complete;
    connect_client();
}

static void send_ten_and_note(struct connection *self) {
    expect(send_text("012345678") && !connection_is_backed_up(self));
    expect(send_text("9") && connection_is_backed_up(self));
    note("sent");
}

Test(high_water_mark, fires_exactly_on_the_mark,
     WITH_SERVER(.did = "sent 9 bytes and one more to a full socket, under a mark of 10")) {
    connect_with_a_mark_of_10();
    stall();
    on_loop(send_ten_and_note);
    expect_notes("sent mark");
}

Test(high_water_mark, fires_once_for_each_crossing,
     WITH_SERVER(.did = "crept over a mark of 10 a byte at a time, drained, and did it again")) {
    connect_with_a_mark_of_10();
    for (int round = 0; round < 2; round++) {
        stall();
        for (int length = 1; length <= 13; length++) {
            send_on_loop("x");
            if (length >= 9)
                note("%d", length);
        }
        expect_notes("9 mark 10 11 12 13");
        unstall();
        client_expect(client, "xxxxxxxxxxxxx");
        await_notes("complete");
    }
}

static void send_13_of_which_4_go(struct connection *self) {
    inject(inject_self, CALL_SEND, (struct fault){.limit = 4, .error = EAGAIN});
    expect(send_text("0123456789abc"));
    stop_failing(CALL_SEND);
    expect_equal(connection_output_length(self), 9);
}

Test(high_water_mark, counts_only_what_waits,
     ONCE(7, .did = "sent 13 bytes under a mark of 10, of which the socket took 4 at once"),
     .init = fixture_start, .fini = fixture_stop) {
    connect_with_a_mark_of_10();
    on_loop(send_13_of_which_4_go);
    client_expect(client, "0123456789abc");
    await_notes("complete");
}

static void complete_and_then_cross(struct connection *self) {
    expect(send_text("x"));
    stall();
    send_ten_and_note(self);
}

Test(high_water_mark, the_end_of_the_turn_decides,
     WITH_SERVER(.did = "completed one send and crossed the mark with the next, in one task, and "
                        "closed from on_high_water_mark")) {
    protocol.on_high_water_mark = close_and_note;
    connect_with_a_mark_of_10();
    on_loop(complete_and_then_cross);
    expect_notes("sent forced close");
}

static void cross_and_close(struct connection *self) {
    complete_and_then_cross(self);
    expect(connection_force_close(self));
}

Test(high_water_mark, is_not_called_after_a_close,
     WITH_SERVER(.did = "crossed the mark and closed, in one task")) {
    connect_with_a_mark_of_10();
    on_loop(cross_and_close);
    expect_notes("sent close");
}

static void send_past_the_limit(struct connection *self) {
    (void)self;
    for (int i = 0; i < 3; i++)
        expect(send_text("0123456789"));
    expect(!send_text("x"));
}

Test(high_water_mark, ignoring_it_meets_a_hard_limit,
     WITH_SERVER(.did = "sent 30 bytes and one more to a full socket: mark 10, max_overrun 20")) {
    connect_with_a_mark_of_10();
    stall();
    on_loop(send_past_the_limit);
    expect_notes("close");
    expect_reset();
    expect(warnings > 0);
}

static void send_too_much(struct connection *self) {
    expect(!connection_send(self, pattern(), 31));
}

Test(high_water_mark, one_send_past_the_hard_limit_resets,
     WITH_SERVER(.did = "sent 31 bytes at once: mark 10, max_overrun 20")) {
    connect_with_a_mark_of_10();
    on_loop(send_too_much);
    expect_notes("close");
    expect_reset();
}
#endif
