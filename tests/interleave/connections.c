/* Threads that hold a connection, against each other and against its loop. */
#include "interleave/connected.h"

#include <poll.h>

static bool first_sent, queued, ran, client_ends_last;
static void (*first)(void), (*second)(void);

static void spawn_both(void) {
    spawn_holder("first", first);
    if (second != NULL)
        spawn_holder("second", second);
}

/* Runs one or two threads against a connection whose client, as a rule, has finished sending. */
static void race(connection_fn on_end_of_input, void (*one)(void), void (*other)(void)) {
    first = one;
    second = other;
    protocol.on_end_of_input = on_end_of_input;
    if (server == NULL)
        prepare();
    start(spawn_both);
    if (!client_ends_last)
        shutdown(client, SHUT_WR);
    serve_and_vanish();
    expect(is_freed(conn), "the last release frees the connection");
    expect(ran == queued, "a task runs if it was accepted, and only then");
}

static void keep_open(struct connection *ended) {
    (void)ended;
}

static void close_by_force(struct connection *ended) {
    connection_force_close(ended);
}

static void send_first(void) {
    first_sent = send_text("aa");
    connection_release(conn);
}

static void send_second(void) {
    send_text("bb");
    connection_release(conn);
}

static void expect_whole_or_reset(void) {
    expect(was_reset() || strcmp(received, first_sent ? "aa" : "") == 0,
           "the bytes that a send accepts arrive, and no others, or the peer gets a reset");
}

/* ---- Sending ---- */

static void close_after_both(struct connection *self) {
    if (strlen(receive()) < 4)
        return;
    expect(connection_output_length(self) == 0, "nothing is unsent when all has arrived");
    connection_force_close(self);
}

static void send_against_send(void) {
    protocol.on_write_complete = close_after_both;
    race(keep_open, send_first, send_second);
    expect(strcmp(received, "aabb") == 0 || strcmp(received, "bbaa") == 0,
           "each send arrives, and in one piece");
}

Test(interleave, send_against_send,
     SCENARIO(7, .did = "send from each of two threads, and wait for the last write-complete")) {
    explore(send_against_send);
}

static bool sent_later;

static void send_on_loop(struct connection *ended) {
    (void)ended;
    sent_later = first_sent;
    send_text("bb");
}

static void send_against_loops_send(void) {
    protocol.on_write_complete = close_after_both;
    race(send_on_loop, send_first, NULL);
    expect(strcmp(received, "aabb") == 0 || (!sent_later && strcmp(received, "bbaa") == 0),
           "a send arrives after all that were sent before it");
}

Test(interleave, send_against_loops_send,
     SCENARIO(7, .did = "send from another thread, and from a callback")) {
    explore(send_against_loops_send);
}

static bool refused;

static void send_without_memory(void) {
    run_out_of_memory(true);
    first_sent = send_text("aa");
    run_out_of_memory(false);
    refused = !first_sent && conn->state != CONNECTION_DISCONNECTED;
    wait_until(&sent_later, "both have sent");
    connection_force_close(conn);
    connection_release(conn);
}

static void send_after_a_hole(void) {
    const bool follows_a_hole = refused;
    expect(!send_text("bb") || !follows_a_hole, "no send is accepted after one that failed");
    sent_later = true;
    connection_release(conn);
}

static void failure_against_send(void) {
    race(keep_open, send_without_memory, send_after_a_hole);
    expect(first_sent || was_reset(), "a send that fails resets the connection");
}

Test(interleave, failure_against_send,
     SCENARIO(7, .did = "send from two threads, one of which can get no memory")) {
    explore(failure_against_send);
}

/* ---- Closing ---- */

static void send_and_look(void) {
    first_sent = send_text("aa");
    (void)connection_output_length(conn);
    expect(strchr(connection_name(conn).text, '#') != NULL, "a held connection has its name");
    connection_release(conn);
}

static void send_against_close(void) {
    race(close_by_force, send_and_look, NULL);
    expect_whole_or_reset();
}

Test(interleave, send_against_close,
     SCENARIO(7, .did = "send from another thread, while the loop closes and is destroyed")) {
    explore(send_against_close);
}

static void run_task(void *arg) {
    (void)arg;
    expect(!closed, "a task from connection_queue runs before on_close");
    ran = true;
    send_text("bb");
}

static void queue_task(void) {
    queued = connection_queue(conn, run_task, NULL);
    connection_release(conn);
}

static void queue_against_close(void) {
    race(close_by_force, queue_task, NULL);
}

Test(interleave, queue_against_close,
     SCENARIO(7, .did = "queue a task from another thread, while the loop closes and goes")) {
    explore(queue_against_close);
}

static void force_close(void) {
    connection_force_close(conn);
    connection_release(conn);
}

static void close_against_close(void) {
    race(close_by_force, force_close, NULL);
}

Test(interleave, close_against_close,
     SCENARIO(7, .did = "close from another thread, while the loop closes and is destroyed")) {
    explore(close_against_close);
}

static void release(void) {
    connection_release(conn);
}

static void hold_and_release(void) {
    connection_hold(conn);
    connection_release(conn);
    connection_release(conn);
}

static void release_against_release(void) {
    race(close_by_force, hold_and_release, release);
}

Test(interleave, release_against_release,
     SCENARIO(7, .did = "hold and release from two threads, while the loop gives up its own "
                        "reference")) {
    explore(release_against_release);
}

/* ---- Endings ---- */

static void shut_down(void) {
    connection_shutdown(conn);
    expect(!connection_send(conn, "x", 1), "a send after a shutdown is refused");
    connection_release(conn);
}

static void expect_delivery(void) {
    expect(!was_reset() && strcmp(received, first_sent ? "aa" : "") == 0,
           "bytes that a send accepts before a shutdown arrive, with a clean end");
}

static void send_and_shut_down(void) {
    first_sent = send_text("aa");
    expect(first_sent, "an open connection accepts a send");
    shut_down();
    poll(&(struct pollfd){.fd = client, .events = POLLRDHUP}, 1, -1);
    shutdown(client, SHUT_WR);
}

static void send_then_shutdown(void) {
    client_ends_last = true;
    race(keep_open, send_and_shut_down, release);
    expect_delivery();
}

Test(interleave, send_then_shutdown,
     SCENARIO(7, .did = "send and shut down from one thread, while another releases")) {
    explore(send_then_shutdown);
}

static void send_against_shutdown(void) {
    race(keep_open, send_first, shut_down);
    expect_delivery();
}

Test(interleave, send_against_shutdown,
     SCENARIO(7, .did = "send from one thread, and shut down from another")) {
    explore(send_against_shutdown);
}

static void send_and_queue(void) {
    first_sent = send_text("aa");
    queued = connection_queue(conn, run_task, NULL);
    if (!queued)
        connection_abort(conn);
    connection_release(conn);
}

static void reply_against_end_of_input(void) {
    race(NULL, send_and_queue, NULL);
    expect(strcmp(received, "aabb") == 0 && !was_reset(),
           "the end of input waits for a reference, and for a queued task");
}

Test(interleave, reply_against_end_of_input,
     SCENARIO(7, .did = "send, queue a task that sends, and release, with on_end_of_input unset")) {
    explore(reply_against_end_of_input);
}

static void abort_it(void) {
    connection_abort(conn);
    connection_release(conn);
}

static void abort_against_shutdown(void) {
    race(keep_open, shut_down, abort_it);
}

Test(interleave, abort_against_shutdown,
     SCENARIO(7, .did = "shut down from one thread, and abort from another")) {
    explore(abort_against_shutdown);
}

static void quit_the_loop(struct connection *ended) {
    (void)ended;
    event_loop_quit(loop);
}

static void send_against_quit(void) {
    race(quit_the_loop, send_and_queue, NULL);
    expect(was_reset() || strcmp(received, "aabb") == 0,
           "a reply that is under way when the loop stops arrives, or the peer gets a reset");
}

Test(interleave, send_against_quit,
     SCENARIO(7, .did = "send and queue from another thread, while the loop stops and goes")) {
    explore(send_against_quit);
}

static void send_against_timeout(void) {
    allow_timers();
    prepare();
    server->options.idle_timeout = CLOCK_MILLISECOND;
    race(keep_open, send_first, NULL);
    expect_whole_or_reset();
}

Test(interleave, send_against_timeout,
     SCENARIO(7, .did = "send from another thread, while the idle timeout closes")) {
    explore(send_against_timeout);
}
