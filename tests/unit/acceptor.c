#include "unit.h"

#if STEP >= 3
#include "acceptor.h"
#include "loop_fixture.h"
#include "socket.h"

static int accepted;

static void take_client(void *arg, int fd, const struct address *peer) {
    expect(arg == &accepted);
    expect_equal(ntohl(peer->v4.sin_addr.s_addr), INADDR_LOOPBACK);
    accepted++;
    close(fd);
}

static struct acceptor acceptor = {.on_accept = take_client, .arg = &accepted};
static int listener;

/* Starts the acceptor on a listener that has this many clients in its queue. */
static bool start_with_clients(int count) {
    struct address bound;
#if STEP >= 6
    listener = socket_listen("127.0.0.1", 0, false, &bound);
#else
    listener = socket_listen("127.0.0.1", 0, &bound);
#endif
    expect(listener >= 0);
    for (int i = 0; i < count; i++)
        client_connect_port(address_port(&bound));
    expect(count == 0 || client_wait(listener, POLLIN, test_patience()));
#if STEP >= 4
    return acceptor_start(&acceptor, &loop, listener);
#else
    acceptor.listener = listener;
    return acceptor_start(&acceptor, &loop);
#endif
}

static bool until_all_are_accepted(int turn) {
    expect_range(accepted, 1, turn * ACCEPTOR_BATCH);
    return accepted < ACCEPTOR_BATCH + 6;
}

Test(acceptor, takes_a_batch_each_turn,
     EACH_POLLER(3, .did = "had more clients waiting than one batch, before the first turn")) {
    loop_open();
    expect(start_with_clients(ACCEPTOR_BATCH + 6));
    loop_run_while(until_all_are_accepted);
}

/* Twice, a pause's worth of time passes. After the second time, accept works again. */
static bool wait_out_two_pauses(int turn) {
    if (turn == ENOUGH_TURNS || turn == 2 * ENOUGH_TURNS) {
        const long failed_accepts = inject_struck(inject_self, CALL_ACCEPT);
        note("%ld", failed_accepts);
        inject_self->advanced_ns += ACCEPTOR_PAUSE_MS * CLOCK_MILLISECOND;
    }
    if (turn == 2 * ENOUGH_TURNS)
        stop_failing(CALL_ACCEPT);
    return turn < 3 * ENOUGH_TURNS;
}

Test(acceptor, pauses_and_warns_once,
     EACH_POLLER(3, .did = "made accept fail with EMFILE for two pauses, and counted its calls")) {
    inject_self->frozen_ns = CLOCK_SECOND;
    loop_open();
    expect(start_with_clients(1));
    start_failing(CALL_ACCEPT, EMFILE);
    capture_begin(STDERR_FILENO);
    loop_run_while(wait_out_two_pauses);
    const int warnings = occurrences(capture_end(), "accept");
    expect_notes("1 2");
    expect_equal(accepted, 1);
    expect_equal(warnings, 1);
}

Test(acceptor, reports_a_failed_start,
     ONCE(3, .did = "started an acceptor while epoll_ctl fails")) {
    loop_open();
    start_failing(CALL_EPOLL_CTL, ENOSPC);
    expect_error(!start_with_clients(0), ENOSPC);
    expect(is_open(listener) == (test_step == 3));
}

#if STEP >= 4
Test(acceptor, reports_the_first_error_of_a_failed_start,
     ONCE(4, .did = "started an acceptor while epoll_ctl fails, and close too")) {
    loop_open();
    start_failing(CALL_EPOLL_CTL, ENOSPC);
    start_failing(CALL_CLOSE, EIO);
    expect_error(!start_with_clients(0), ENOSPC);
}

static bool stop_once_paused(int turn) {
    if (turn < ENOUGH_TURNS)
        return true;
    expect(inject_struck(inject_self, CALL_ACCEPT) > 0);
    acceptor_stop(&acceptor);
    return false;
}

Test(acceptor, leaves_no_timer_if_stopped_in_a_pause,
     EACH_POLLER(4, .did = "made accept fail with EMFILE, and stopped the acceptor in its pause")) {
    inject_self->frozen_ns = CLOCK_SECOND;
    loop_open();
    expect(start_with_clients(1));
    start_failing(CALL_ACCEPT, EMFILE);
    const int timeout = loop_run_and_rest(stop_once_paused);
    check(timeout == -1, "no timer is left", "the loop waits %d ms for one", timeout);
}

static void take_one_and_stop(void *arg, int fd, const struct address *peer) {
    take_client(arg, fd, peer);
    acceptor_stop(&acceptor);
    acceptor_stop(&acceptor);
}

Test(acceptor, may_be_stopped_by_its_callback,
     EACH_POLLER(
         4, .did = "stopped the acceptor twice from its callback, with more clients waiting")) {
    loop_open();
    acceptor.on_accept = take_one_and_stop;
    expect(start_with_clients(3));
    loop_run_turns(2);
    expect_equal(accepted, 1);
    expect(!is_open(listener));
    expect_equal(inject_self->bad_closes, 0);
}
#endif
#endif
