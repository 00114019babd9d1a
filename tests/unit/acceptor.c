#include "unit.h"

#if STEP >= 3
#include "acceptor.h"
#include "loop_fixture.h"
#include "socket.h"

#include <sys/epoll.h>

static int accepted;

static void take_client(void *arg, int fd, const struct address *peer) {
    expect(arg == &accepted);
    expect_equal(ntohl(peer->v4.sin_addr.s_addr), INADDR_LOOPBACK);
    accepted++;
    close(fd);
}

static struct acceptor acceptor = {.on_accept = take_client, .arg = &accepted};
static int listener;
static struct address bound;

static void add_clients(int count) {
    for (int i = 0; i < count; i++)
        client_connect_port(address_port(&bound));
    expect(count == 0 || client_wait(listener, POLLIN, test_patience()));
}

/* Starts the acceptor on a listener that has this many clients in its queue. */
static bool start_with_clients(int count) {
#if STEP >= 6
    listener = socket_listen("127.0.0.1", 0, false, &bound);
#else
    listener = socket_listen("127.0.0.1", 0, &bound);
#endif
    expect(listener >= 0);
    add_clients(count);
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

/* The time passes in a wait, where it makes no callback look slow. */
#define A_PAUSE ((ACCEPTOR_PAUSE_MS + 1) * CLOCK_MILLISECOND)

/* Accept fails for two pauses and then works. Later it fails once more, for a second client. */
static bool go_through_two_shortages(int turn) {
    static long tries_before;
    if (turn % ENOUGH_TURNS != 0)
        return true;
    const int round = turn / ENOUGH_TURNS;
    if (round <= 2) {
        const long tries = inject_struck(inject_self, CALL_ACCEPT) - tries_before;
        check(tries > 0 && tries < ENOUGH_TURNS / 2, "a try, and then a pause",
              "%ld tries in %d turns", tries, ENOUGH_TURNS);
        tries_before += tries;
    }
    if (round == 2)
        stop_failing(CALL_ACCEPT);
    if (round == 3) {
        inject(inject_self, CALL_ACCEPT, (struct fault){.error = EMFILE, .times = 1});
        add_clients(1);
    }
    inject_self->leap_ns = A_PAUSE;
    return round < 6;
}

Test(acceptor, pauses_and_warns_once,
     EACH_POLLER(3, .did = "made accept fail with EMFILE for two pauses, work, and fail again")) {
    inject_self->frozen_ns = CLOCK_SECOND;
    inject_self->tick_ns = 1;
    loop_open();
    expect(start_with_clients(1));
    start_failing(CALL_ACCEPT, EMFILE);
    capture_begin(STDERR_FILENO);
    loop_run_while(go_through_two_shortages);
    const char *log = capture_end();
    expect_equal(accepted, 2);
    check(warnings_in(log) == 2, "one warning for each shortage", "%s", log);
}

static bool until_one_is_accepted(int turn) {
    if (turn == 1)
        inject(inject_self, CALL_EPOLL_CTL, (struct fault){.error = ENOSPC, .times = 1});
    inject_self->tick_ns = A_PAUSE;
    check(turn < ENOUGH_TURNS, "the client is accepted in the end", "the pause never ends");
    return accepted == 0;
}

Test(acceptor, no_pause_lasts_for_ever,
     EACH_POLLER(3, .did = "made one accept fail, and then one allocation or one epoll_ctl")) {
    for (int round = 0; round < 2; round++) {
        accepted = 0;
        acceptor = (struct acceptor){.on_accept = take_client, .arg = &accepted};
        loop_open();
        expect(start_with_clients(1));
        inject(inject_self, CALL_ACCEPT, (struct fault){.error = ENOMEM, .times = 1});
        if (round == 0)
            inject(inject_self, CALL_ALLOC, (struct fault){.error = ENOMEM, .times = 1});
        loop_run_while(until_one_is_accepted);
        stop_failing(CALL_ALLOC);
        stop_failing(CALL_EPOLL_CTL);
    }
}

Test(acceptor, reports_a_failed_start,
     ONCE(3, .did = "started an acceptor while epoll_ctl fails")) {
    loop_open();
    start_failing(CALL_EPOLL_CTL, ENOSPC);
    start_failing(CALL_CLOSE, EIO); /* which must not take the place of the first error */
    expect_error(!start_with_clients(0), ENOSPC);
    expect(is_open(listener) == (test_step == 3));
}

#if STEP >= 4
#if STEP >= 6
Test(acceptor, may_be_exclusive, ONCE(6, .did = "started an acceptor with `exclusive` set")) {
    loop_open();
    acceptor.exclusive = true;
    expect(start_with_clients(0));
    expect_equal(proc_registrations(getpid(), EPOLLEXCLUSIVE), 1);
}
#endif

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
