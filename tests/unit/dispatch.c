/* From a ready descriptor to its handlers. */
#include "unit.h"

#if STEP >= 3
#include "loop_fixture.h"

#include <fcntl.h>

static struct probe a = {.name = "a"}, b = {.name = "b"};

static void hang_up(struct probe *probe) {
    close(probe->peer);
    probe->peer = -1;
}

Test(dispatch, calls_only_what_is_ready,
     EACH_POLLER(3, .did = "watched a silent socket, and one that is readable and writable")) {
    loop_open();
    probe_open(&a, POLLIN);
    probe_open(&b, POLLIN | POLLOUT);
    client_send(b.peer, "x");
    loop_run_turns(2);
    expect_notes("b:read b:write b:read b:write");
}

Test(dispatch, reaches_descriptor_0, EACH_POLLER(3, .did = "watched a socket whose number is 0")) {
    loop_open();
    close(STDIN_FILENO);
    struct probe zero = {.name = "zero"};
    probe_open_readable(&zero);
    expect_equal(zero.fd, 0);
    loop_run_turns(1);
    expect_notes("zero:read");
    check(!is_open(0), "the end of the loop closes descriptor 0", "it is still open");
}

Test(dispatch, reports_an_edge_once,
     ONCE(3, .did = "left an edge-triggered socket readable and writable for three turns")) {
    loop_open();
    a.edge_triggered = true;
    probe_open(&a, POLLIN | POLLOUT);
    client_send(a.peer, "x");
    loop_run_turns(3);
    expect_notes("a:read a:write");
}

static void want_only_input(struct probe *probe) {
    expect(probe_watch(probe, POLLIN));
}

Test(dispatch, skips_what_is_no_longer_wanted,
     EACH_POLLER(3, .did = "had the read handler give up writing, with both events collected")) {
    loop_open();
    a.on_read = want_only_input;
    probe_open(&a, POLLIN | POLLOUT);
    client_send(a.peer, "x");
    loop_run_turns(2);
    expect_notes("a:read a:read");
}

Test(dispatch, ends_when_the_read_handler_closes,
     EACH_POLLER(3,
                 .did = "closed, in its read handler, a socket readable, writable and in error")) {
    loop_open();
    a.on_read = probe_close;
    probe_open(&a, POLLIN | POLLOUT);
    client_send(a.peer, "x");
    client_send(a.fd, "closing with this unread is an error for the sender");
    hang_up(&a);
    loop_run_turns(2);
    expect_notes("a:read");
}

Test(dispatch, input_comes_before_a_hang_up, EACH_POLLER(3, .did = "sent a byte and hung up")) {
    loop_open();
    probe_open_readable(&a);
    hang_up(&a);
    loop_run_turns(1);
    expect_notes("a:read");
}

Test(dispatch, a_hang_up_without_input_closes,
     EACH_POLLER(3, .did = "hung up on a socket that only wants to write")) {
    loop_open();
    probe_open(&a, POLLOUT);
    hang_up(&a);
    loop_run_turns(2);
    expect_notes("a:write a:close");
}

static void meet_the_end(void *owner) {
    (void)owner;
    note("met");
}

/* Watches one end of a pipe, whose other end has been closed, for one turn. */
static void run_on_a_broken_pipe(unsigned events, const struct io_handlers *handlers) {
    int ends[2];
    expect(pipe2(ends, O_NONBLOCK) == 0);
    static const char block[4096];
    while (events == POLLOUT && write(ends[1], block, sizeof block) > 0)
        continue; /* a full pipe is not writable, so that the error comes alone */
    const int fd = events == POLLIN ? ends[0] : ends[1];
    close(events == POLLIN ? ends[1] : ends[0]);
    loop_open();
#if STEP >= 4
    struct channel channel = {.loop = &loop, .fd = fd, .handlers = handlers};
    expect(channel_set_events(&channel, events));
#else
    expect(event_loop_watch(&loop, fd, events, handlers, NULL));
#endif
    loop_run_turns(1);
    close(fd);
}

Test(dispatch, a_lone_handler_meets_the_end_of_a_pipe,
     EACH_POLLER(
         3, .did = "closed a pipe's other end, with on_close, only on_read, or only on_write")) {
    run_on_a_broken_pipe(POLLIN,
                         &(struct io_handlers){.on_read = meet_the_end, .on_close = empty_task});
    expect_notes("");
    run_on_a_broken_pipe(POLLIN, &(struct io_handlers){.on_read = meet_the_end});
    expect_notes("met");
    run_on_a_broken_pipe(POLLOUT, &(struct io_handlers){.on_write = meet_the_end});
    expect_notes("met");
}

static struct probe newcomer = {.name = "newcomer"};

static void replace_the_other(struct probe *probe) {
    struct probe *other = probe == &a ? &b : &a;
    const int number = other->fd;
    probe_close(other);
    probe_open(&newcomer, POLLIN);
    cr_assert(newcomer.fd == number, "the kernel did not give out the lowest free number");
}

Test(dispatch, a_reused_number_gets_no_stale_event,
     EACH_POLLER(3,
                 .did = "had a handler close another ready socket, and open one with its number")) {
    loop_open();
    a = b = (struct probe){.name = "first", .on_read = replace_the_other};
    probe_open_readable(&a);
    probe_open_readable(&b);
    loop_run_turns(1);
    expect_notes("first:read");
}

static struct probe crowd[200];

static void open_the_crowd(struct probe *probe) {
    (void)probe;
    for (size_t i = 0; i < COUNT_OF(crowd); i++)
        probe_open(&crowd[i], POLLIN);
}

Test(dispatch, a_handler_may_add_descriptors,
     EACH_POLLER(3,
                 .did = "watched 200 new sockets from a read handler, with more events to come")) {
    loop_open();
    a.on_read = open_the_crowd;
    b.name = NULL;
    probe_open(&a, POLLIN | POLLOUT);
    client_send(a.peer, "x");
    probe_open_readable(&b);
    loop_run_turns(1);
    expect_notes("a:read a:write");
    expect_equal(b.reads, 1);
}

static bool count_the_crowd(int turn) {
    int served_in_one_turn = 0;
    for (size_t i = 0; i < COUNT_OF(crowd); i++) {
        served_in_one_turn += crowd[i].reads;
        crowd[i].reads = 0;
    }
    if (served_in_one_turn == COUNT_OF(crowd))
        return false;
    check(turn < ENOUGH_TURNS, "soon one turn serves all 200", "%d in turn %d", served_in_one_turn,
          turn);
    return true;
}

Test(dispatch, the_event_array_grows,
     EACH_POLLER(3, .did = "kept 200 sockets readable, and counted the handlers of each turn")) {
    loop_open();
    for (size_t i = 0; i < COUNT_OF(crowd); i++)
        probe_open_readable(&crowd[i]);
    loop_run_while(count_the_crowd);
}

static bool run_out_of_memory(int turn) {
    if (turn == 2)
        start_failing(CALL_ALLOC, ENOMEM);
    for (size_t i = 0; turn == 2 && i < COUNT_OF(crowd); i++)
        client_send(crowd[i].peer, "x");
    return turn < 2 + (int)COUNT_OF(crowd);
}

Test(dispatch, a_full_event_array_loses_nothing,
     EACH_POLLER(3, .did = "made 200 sockets readable while malloc fails")) {
    loop_open();
    for (size_t i = 0; i < COUNT_OF(crowd); i++) {
        crowd[i].on_read = probe_close;
        probe_open(&crowd[i], POLLIN);
    }
    loop_run_while(run_out_of_memory);
    for (size_t i = 0; i < COUNT_OF(crowd); i++)
        expect_equal(crowd[i].reads, 1);
}

Test(dispatch, a_failed_change_changes_nothing,
     ONCE(3, .did = "made epoll_ctl fail for the same events, for others, and for a new socket")) {
    loop_open();
    probe_open_readable(&a);
    probe_open(&b, 0);
    start_failing(CALL_EPOLL_CTL, ENOSPC);
    expect(probe_watch(&a, POLLIN));
    expect_error(!probe_watch(&a, POLLOUT), ENOSPC);
    expect_error(!probe_watch(&b, POLLIN), ENOSPC);
    stop_failing(CALL_EPOLL_CTL);
    expect(probe_watch(&b, POLLIN));
    loop_run_turns(1);
    expect_notes("a:read");
}
#endif
