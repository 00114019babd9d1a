/* Step 7's connection with options.gather_writes. */
#include "unit.h"

#if STEP >= 7
#include "connection_fixture.h"

enum { LARGE = 100000 };

static void connect_gathering(void) {
    server.options.gather_writes = true;
    protocol.on_write_complete = note_complete;
    protocol.on_high_water_mark = note_mark;
    connect_client();
}

static void note_write(void) {
    note("write");
}

static void send_three(struct connection *self) {
    (void)self;
    expect(send_text("one ") && send_text("two ") && send_text("three"));
}

Test(connection_gather, a_turn_leaves_in_one_write,
     WITH_SERVER(.did = "sent three times in one callback, with gather_writes")) {
    protocol.on_end_of_input = send_three;
    connect_gathering();
    inject_hook(CALL_SEND, note_write);
    shutdown(client, SHUT_WR);
    client_expect(client, "one two three");
    await_notes("write complete");
    inject_hook(CALL_SEND, NULL);
    expect_no_spin();
}

static void send_head_large_tail(struct connection *self) {
    expect(connection_send(self, pattern(), 4) && connection_send(self, pattern() + 4, LARGE));
    expect_range(connection_output_length(self), 0, CONNECTION_GATHER_LIMIT - 1);
    expect(send_text("tail"));
}

Test(connection_gather, does_not_hold_a_large_send_back,
     WITH_SERVER(.did = "sent 4 bytes, 100,000 and 4 in one task, with gather_writes")) {
    connect_gathering();
    on_loop(send_head_large_tail);
    expect_pattern(0, 4 + LARGE);
    client_expect(client, "tail");
    await_notes("complete");
}

static void send_and_close(struct connection *self) {
    expect(send_text("last words") && connection_force_close(self));
}

Test(connection_gather, writes_before_a_close,
     WITH_SERVER(.did = "sent and closed in one task, with gather_writes")) {
    connect_gathering();
    on_loop(send_and_close);
    client_expect(client, "last words");
    expect_notes("close");
}

Test(connection_gather, does_not_reach_the_mark,
     WITH_SERVER(.did = "sent 13 bytes in one task under a mark of 10, with gather_writes: to an "
                        "empty socket, and to a full one")) {
    server.options.high_water_mark = 10;
    connect_gathering();
    on_loop(send_three);
    expect_notes("complete");
    client_expect(client, "one two three");
    stall();
    on_loop(send_three);
    expect_notes("mark");
    unstall();
    client_expect(client, "one two three");
    await_notes("complete");
}
#endif
