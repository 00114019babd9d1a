/* An echoing connection, watched turn by turn. */
#include "unit.h"

#if STEP >= 3 && STEP <= 6
#include "connection.h"
#include "loop_fixture.h"

#include <sys/epoll.h>

enum { READ_BUDGET = 16 }; /* as connection.h promises */

static struct options options;
static int client;
static struct resources at_start;

static void open_on(struct pair pair, int64_t idle_timeout) {
    options = options_default();
    options.edge_triggered = test_mode()->bit == MODE_EDGE;
    options.idle_timeout = idle_timeout;
    struct address peer;
    expect(address_parse(&peer, "127.0.0.1", 40312));
    client = pair.client;
    connection_open(&loop, &options, pair.server, &peer);
}

static void open_connection(int64_t idle_timeout) {
    open_on(unix_pair_open(), idle_timeout);
}

static void set_up(void) {
    at_start = resources_in_use();
    inject_self->frozen_ns = CLOCK_SECOND;
    inject_self->tick_ns = 1; /* so that a timer with no delay comes due */
    loop_open();
}

static void tear_down(void) {
    close(client);
    expect_no_leak(at_start);
}

#define WITH_LOOP(spec) spec, .init = set_up, .fini = tear_down

static bool is_closed(void) {
    return client_wait(client, POLLRDHUP, 0);
}

/* Takes what has come back, and returns how many bytes that was. */
static size_t take_echo(void) {
    char data[256];
    return client_wait(client, POLLIN, 0) ? client_receive(client, data, sizeof data) : 0;
}

/* Each read takes one byte, so that 100 bytes are as good as a flood. */
static void flood(void) {
    static const char data[100];
    inject(inject_self, CALL_RECV, (struct fault){.limit = 1});
    client_send_bytes(client, data, sizeof data);
}

static size_t echoed;

static bool count_the_echo(int turn) {
    echoed += take_echo();
    return echoed < 100 && turn < 100 * ENOUGH_TURNS;
}

Test(echo_connection, reads_all_that_one_edge_announced,
     WITH_LOOP(EACH_TRIGGER(3, .did = "sent 100 bytes once, and let each read take only one"))) {
    const int edges_before = proc_registrations(getpid(), EPOLLET);
    open_connection(0);
    expect_equal(proc_registrations(getpid(), EPOLLET) - edges_before, options.edge_triggered);
    flood();
    loop_run_while(count_the_echo);
    expect_equal(echoed, 100);
}

static bool check_the_budget(int turn) {
    const size_t reads_in_this_turn = take_echo();
    expect_range(reads_in_this_turn, 0, READ_BUDGET);
    echoed += reads_in_this_turn;
    if (turn == 2)
        client_send(client, "a new edge must not bring a second budget");
    return turn < 6;
}

Test(echo_connection, keeps_to_the_read_budget,
     WITH_LOOP(
         EACH_TRIGGER(3, .did = "let each read take one byte of many, and counted each turn's"))) {
    open_connection(0);
    flood();
    loop_run_while(check_the_budget);
    expect(echoed > 0);
}

static bool until_closed(int turn) {
    check(turn < 2 * ENOUGH_TURNS, "the connection closes", "it stays open");
    return !is_closed();
}

Test(echo_connection, answers_and_then_closes,
     WITH_LOOP(
         EACH_TRIGGER(3, .did = "sent a line with the end of input, and let the echo trickle"))) {
    open_connection(5 * CLOCK_SECOND);
    client_send(client, "last words");
    shutdown(client, SHUT_WR);
    /* The kernel sends no edge for a socket that only seems to be full. */
    const int error = options.edge_triggered ? 0 : EAGAIN;
    inject(inject_self, CALL_SEND, (struct fault){.limit = 3, .error = error});
    capture_begin(STDERR_FILENO);
    loop_run_while(until_closed);
    expect_equal(warnings_in(capture_end()), 0);
    client_expect(client, "last words");
}

Test(echo_connection, closes_after_an_error,
     WITH_LOOP(EACH_TRIGGER(3, .did = "made recv fail on one connection, and send on another"))) {
    open_connection(0);
    client_send(client, "x");
    start_failing(CALL_RECV, ECONNRESET);
    loop_run_while(until_closed);
    stop_failing(CALL_RECV);
    tear_down();

    set_up();
    open_connection(0);
    client_send(client, "x");
    start_failing(CALL_SEND, EPIPE);
    loop_run_while(until_closed);
}

static bool until_a_send_has_failed(int turn) {
    check(turn < 100000, "the connection tries to answer", "it does not");
    return inject_struck(inject_self, CALL_SEND) == 0;
}

Test(echo_connection, resets_and_warns_if_it_drops_output,
     WITH_LOOP(EACH_TRIGGER(3, .did = "stopped the loop while an echo waited for room"))) {
    open_on(tcp_pair_open(), 0);
    client_send(client, "x");
    start_failing(CALL_SEND, EAGAIN);
    capture_begin(STDERR_FILENO);
    loop_run_while(until_a_send_has_failed);
    expect(warnings_in(capture_end()) > 0);
    expect_error(client_try_receive(client, &(char){0}, 1, 0) < 0, ECONNRESET);
}

#if STEP >= 6
static bool check_the_counters(int turn) {
    if (turn < ENOUGH_TURNS)
        return true;
    expect_equal(loop.stats.active, 1);
    expect_equal(loop.stats.total, 2);
    expect_equal(loop.stats.bytes_in, 5);
    expect_equal(loop.stats.bytes_out, 5);
    return false;
}

Test(echo_connection, counts_itself_and_its_bytes,
     WITH_LOOP(ONCE(6,
                    .did = "opened two connections, ended one, and sent 5 bytes on the other"))) {
    open_connection(0);
    close(client);
    open_connection(0);
    client_send(client, "hello");
    loop_run_while(check_the_counters);
}
#endif

/* The client speaks in each of 20 seconds, and then falls silent. The clock moves on only when the
 * connection has had time for all that it can do. */
static bool speak_and_fall_silent(int turn) {
    const int second = turn / (2 * ENOUGH_TURNS);
    const int turn_in_second = turn % (2 * ENOUGH_TURNS);
    if (turn_in_second == ENOUGH_TURNS) {
        check(is_closed() ? second >= 25 : second <= 30,
              "it closes one timeout or two after the last byte: from 25 to 30 s",
              "it is %s after %d s", is_closed() ? "closed" : "open", second);
        if (second <= 20)
            client_send(client, "x");
        return !is_closed();
    }
    if (turn_in_second == 0) {
        take_echo();
        inject_self->advanced_ns += CLOCK_SECOND;
    }
    return true;
}

Test(echo_connection, a_busy_one_keeps_one_timer,
     WITH_LOOP(EACH_TRIGGER(3,
                            .did = "sent a byte a second for 20 s, under an idle timeout of 5"))) {
    open_connection(5 * CLOCK_SECOND);
    const int timeout_at_rest = loop_run_and_rest(speak_and_fall_silent);
    expect_equal(timeout_at_rest, -1);
}

/* A byte comes at 3 s, and the socket never takes its echo. */
static bool speak_unanswered(int turn) {
    if (turn == ENOUGH_TURNS || turn == 2 * ENOUGH_TURNS)
        inject_self->advanced_ns += 3 * CLOCK_SECOND;
    if (turn == ENOUGH_TURNS)
        client_send(client, "x");
    check(!is_closed(), "it is open until 5 s after that byte", "it has closed");
    return turn < 3 * ENOUGH_TURNS;
}

Test(echo_connection, counts_input_as_progress,
     WITH_LOOP(
         EACH_TRIGGER(3, .did = "sent a byte that could not be echoed, under an idle timeout"))) {
    open_connection(5 * CLOCK_SECOND);
    start_failing(CALL_SEND, EAGAIN);
    loop_run_while(speak_unanswered);
}

static void speak_while_the_loop_is_held_up(struct probe *probe) {
    probe_close(probe);
    inject_self->advanced_ns += 20 * CLOCK_SECOND;
    client_send(client, "x");
}

Test(echo_connection, counts_unread_input_as_progress,
     WITH_LOOP(EACH_TRIGGER(3, .did = "sent a byte during a callback of four idle timeouts"))) {
    open_connection(5 * CLOCK_SECOND);
    struct probe probe = {.on_read = speak_while_the_loop_is_held_up};
    probe_open_readable(&probe);
    loop_run_turns(ENOUGH_TURNS);
    client_expect(client, "x");
}

/* Four bytes are echoed one by one. Then the client takes one every four seconds. */
static bool read_slowly(int turn) {
    if (turn % ENOUGH_TURNS != 0)
        return true;
    const int round = turn / ENOUGH_TURNS;
    check(!is_closed(), "it stays open while the client takes bytes", "it has closed");
    if (round <= 4) {
        client_send(client, "x");
    } else if (round <= 8) {
        client_expect(client, "x");
        inject_self->advanced_ns += 4 * CLOCK_SECOND;
    }
    return round <= 8;
}

Test(echo_connection, counts_delivery_as_progress,
     WITH_LOOP(EACH_TRIGGER(3, .did = "took 16 s to read an echo, under an idle timeout of 5"))) {
    open_connection(5 * CLOCK_SECOND);
    loop_run_while(read_slowly);
}

Test(echo_connection, its_timer_goes_with_it,
     WITH_LOOP(EACH_TRIGGER(3, .did = "ended a connection long before its idle timeout"))) {
    open_connection(5 * CLOCK_SECOND);
    shutdown(client, SHUT_WR);
    const int timeout = loop_run_and_rest(until_closed);
    check(timeout == -1, "no timer is left", "the loop waits %d ms for one", timeout);
}

static enum call failing_call;
static int calls_before_the_failure;
static bool struck;

static bool fail_and_check(int turn) {
    if (turn == 1) {
        inject(inject_self, failing_call,
               (struct fault){.error = ENOMEM, .skip = calls_before_the_failure, .times = 1});
        open_connection(5 * CLOCK_SECOND);
        client_try_send(client, "abc", 3, 0);
        if (!options.edge_triggered)
            inject(inject_self, CALL_SEND, (struct fault){.error = EAGAIN, .limit = 1, .times = 2});
    }
    if (turn < ENOUGH_TURNS)
        return true;
    struck = inject_struck(inject_self, failing_call) > 0;
    stop_failing(failing_call);
    if (!struck || !is_closed())
        client_expect(client, "abc");
    return false;
}

Test(echo_connection, a_failure_closes_it_cleanly,
     WITH_LOOP(EACH_TRIGGER(
         3, .did = "made each allocation and registration of one echo fail in turn"))) {
    const enum call calls[] = {CALL_ALLOC, CALL_EPOLL_CTL};
    for (size_t i = 0; i < COUNT_OF(calls); i++) {
        failing_call = calls[i];
        calls_before_the_failure = 0;
        do {
            loop_run_while(fail_and_check);
            tear_down();
            set_up();
            calls_before_the_failure++;
        } while (struck);
    }
    open_connection(0);
    loop_run_turns(1);
}
#endif
