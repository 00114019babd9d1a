/* Step 7's connection: what it gives to the protocol, and when. */
#include "unit.h"

#if STEP >= 7
#include "connection_fixture.h"

Test(connection_input, what_is_left_is_offered_again,
     WITH_SERVER(.did = "sent lines in pieces on two connections, to a protocol that takes whole "
                        "lines")) {
    protocol.on_message = note_lines;
    connect_client();
    const int first = client;
    say("one\ntw");
    connect_client();
    say("other\nhalf");
    await_notes("one other");
    client_send(first, "o\nthree\n");
    await_notes("two three");
    say("-done\n");
    await_notes("half-done");
    expect_equal(loop.stats.bytes_in, 30);
}

enum { LARGE = 2000000 };

static void take_all_or_nothing(struct connection *self, struct buffer *input, int64_t received) {
    (void)self, (void)received;
    if (buffer_length(input) < LARGE)
        return;
    expect(buffer_length(input) == LARGE && memcmp(buffer_data(input), pattern(), LARGE) == 0);
    buffer_consume(input, LARGE);
    note("whole");
}

Test(connection_input, a_large_message_comes_whole,
     WITH_SERVER(.did = "sent 2 MB that the protocol consumes only when all have come")) {
    protocol.on_message = take_all_or_nothing;
    connect_client();
    const long heap = inject_self->heap_bytes;
    client_send_bytes(client, pattern(), LARGE);
    await_notes("whole");
    check_eventually(inject_self->heap_bytes - heap < LARGE / 4, "the memory goes back",
                     "it stays");
}

static void count_reads(struct connection *self, struct buffer *input, int64_t received) {
    (void)self, (void)received;
    static long turn, reads_in_this_turn, total;
    reads_in_this_turn = turn == waits() ? reads_in_this_turn + 1 : 1;
    turn = waits();
    expect_range(reads_in_this_turn, 1, 16);
    buffer_consume(input, 1);
    if (++total == 20)
        client_send(client, "an edge must not bring a second budget");
    if (total == 338)
        note("all");
}

Test(connection_input, reads_all_and_keeps_to_the_budget,
     WITH_SERVER(.did = "let each read take one byte of 338, and counted each turn's")) {
    protocol.on_message = count_reads;
    connect_client();
    inject(inject_self, CALL_RECV, (struct fault){.limit = 1});
    client_send_bytes(client, pattern(), 300);
    await_notes("all");
}

Test(connection_input, the_end_leaves_it_open,
     WITH_SERVER(.did = "ended the input of a protocol that has on_end_of_input")) {
    connect_client();
    say("question");
    end_input();
    await_notes("question end");
    expect_no_spin();
    expect_notes("");
    expect(!client_wait(client, POLLIN, 0));
}

Test(connection_input, a_reset_closes_it, WITH_SERVER(.did = "had the client reset")) {
    connect_client();
    reset_client();
    await_notes("close");
    expect_no_spin();
    expect_equal(warnings, 0);
}

Test(connection_input, a_pause_holds_back_data_and_the_end,
     WITH_SERVER(.did = "paused, had the client send and half-close, and then resumed")) {
    connect_client();
    on_loop(connection_pause_reading);
    say("data");
    end_input();
    expect_no_spin();
    expect_notes("");
    on_loop(connection_resume_reading);
    await_notes("data end");
    on_loop(connection_resume_reading);
    expect_notes("");
}

Test(connection_input, input_and_a_resume_restart_the_idle_timeout,
     WITH_SERVER(.did = "sent after 900 s, and paused and resumed after 900 more, under an idle "
                        "timeout of 1,000")) {
    server.options.idle_timeout = 1000 * CLOCK_SECOND;
    connect_client();
    let_pass(900);
    say("in");
    let_pass(900);
    expect_notes("in");
    on_loop(connection_pause_reading);
    on_loop(connection_resume_reading);
    let_pass(900);
    expect_notes("");
}

Test(connection_input, a_paused_one_notices_a_reset,
     WITH_SERVER(.did = "reset a paused connection that had nothing to send")) {
    connect_client();
    on_loop(connection_pause_reading);
    reset_client();
    await_notes("close");
    expect_no_spin();
}

Test(connection_input, the_loop_closes_a_paused_one_when_it_stops,
     WITH_SERVER(.did = "quit the loop while a connection was paused")) {
    connect_client();
    on_loop(connection_pause_reading);
    end_server();
    expect_notes("close");
}

static void take_a_byte_and_pause(struct connection *self, struct buffer *input, int64_t received) {
    (void)received;
    note("%c", buffer_data(input)[0]);
    buffer_consume(input, 1);
    connection_pause_reading(self);
}

static void resume_and_note(struct connection *self) {
    connection_resume_reading(self);
    note("resumed");
}

Test(connection_input, a_resume_offers_what_was_left,
     WITH_SERVER(.did = "paused with input unconsumed, and resumed when nothing new had come")) {
    protocol.on_message = take_a_byte_and_pause;
    connect_client();
    say("ab");
    await_notes("a");
    on_loop(resume_and_note);
    await_notes("resumed b");
    end_input();
    on_loop(resume_and_note);
    await_notes("resumed end");
}

static void resume_and_queue(struct connection *self) {
    connection_resume_reading(self);
    expect(connection_queue(self, note_task, (void *)"task"));
}

Test(connection_input, a_resume_reads_before_a_later_task,
     WITH_SERVER(.did = "sent during a pause, then resumed and queued a task")) {
    connect_client();
    on_loop(connection_pause_reading);
    say("waited");
    on_loop(resume_and_queue);
    await_notes("waited task");
}

static void take_a_byte_and_yield(struct connection *self, struct buffer *input, int64_t received) {
    take_a_byte_and_pause(self, input, received);
    connection_resume_reading(self);
}

Test(connection_input, the_end_does_not_overtake_a_resume,
     WITH_SERVER(.did = "took a byte a call, with a pause and a resume, after the input ended")) {
    protocol.on_message = take_a_byte_and_yield;
    connect_client();
    on_loop(connection_pause_reading);
    say("abcd");
    end_input();
    on_loop(connection_resume_reading);
    await_notes("a b c d end");
}

static void close_on_message(struct connection *self, struct buffer *input, int64_t received) {
    (void)received;
    if (buffer_data(input)[0] == '!')
        close_and_note(self);
    note("%.*s", (int)buffer_length(input), buffer_data(input));
}

Test(connection_input, may_be_closed_from_its_callbacks,
     WITH_SERVER(.did = "closed from on_message with the input unconsumed, and from the next "
                        "client's on_end_of_input")) {
    protocol.on_message = close_on_message;
    protocol.on_end_of_input = close_and_note;
    connect_client();
    say("!secret");
    await_notes("forced !secret close");
    connect_client();
    say("own");
    end_input();
    await_notes("own forced close");
}

Test(connection_input, has_a_hard_limit,
     WITH_SERVER(.did = "sent exactly max_input bytes that are never consumed, and one more")) {
    protocol.on_message = note_lines;
    server.options.max_input = 10;
    connect_client();
    say("0123456789");
    expect_notes("");
    say("x");
    await_notes("close");
    expect(warnings > 0);
}

Test(connection_input, is_kept_or_closes_without_memory,
     WITH_SERVER(.did = "sent the start of a long line while malloc fails")) {
    protocol.on_message = note_lines;
    connect_client();
    say("whole\n");
    await_notes("whole");
    static char start[200000];
    start_failing(CALL_ALLOC, ENOMEM);
    client_try_send(client, memset(start, 'x', sizeof start), sizeof start, 0);
    await_notes("close");
    stop_failing(CALL_ALLOC);
}

Test(connection_input, is_thrown_away_without_on_message,
     WITH_SERVER(.did = "sent more than max_input to a protocol with no on_message")) {
    protocol.on_message = NULL;
    server.options.max_input = 1;
    connect_client();
    say("thrown away");
    end_input();
    await_notes("end");
}
#endif
