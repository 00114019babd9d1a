#include "unit.h"

#if STEP >= 4
#include "loop_fixture.h"

static void note_read(void *owner) {
    (void)owner;
    note("read");
}

static void note_write(void *owner) {
    (void)owner;
    note("write");
}

static void note_error(void *owner) {
    (void)owner;
    note("error");
}

static void note_close(void *owner) {
    (void)owner;
    note("close");
}

static void note_release(void *owner) {
    expect(owner == &loop);
    note("release");
}

static struct io_handlers handlers = {
    .on_read = note_read, .on_write = note_write, .on_error = note_error, .on_close = note_close};
static struct channel channel = {.loop = &loop, .handlers = &handlers, .owner = &loop};

/* Returns the other end of the channel's socket. */
static int open_channel(unsigned events) {
    loop_open();
    close(STDIN_FILENO); /* 0 is a descriptor like any other */
    const struct pair pair = unix_pair_open();
    channel.fd = pair.server;
    expect(channel_set_events(&channel, events));
    return pair.client;
}

static void dispatch(unsigned revents) {
    channel.revents = revents;
    channel_dispatch(&channel);
}

Test(channel, calls_the_handler_of_each_event,
     ONCE(4, .did = "set revents by hand and dispatched, with handlers and then without")) {
    open_channel(EVENT_READ | EVENT_WRITE);
    dispatch(EVENT_READ | EVENT_WRITE | EVENT_ERROR | EVENT_HANGUP);
    expect_notes("read write error");
    dispatch(EVENT_WRITE | EVENT_ERROR | EVENT_HANGUP);
    expect_notes("write error close");
    expect(channel_set_events(&channel, EVENT_WRITE));
    dispatch(EVENT_READ);
    expect_notes("");
    handlers = (struct io_handlers){0};
    dispatch(EVENT_WRITE | EVENT_ERROR | EVENT_HANGUP);
}

Test(channel, an_end_without_its_handler_counts_as_the_wanted_events,
     ONCE(4, .did = "dispatched errors and hang-ups to a channel without on_error, or on_close")) {
    open_channel(EVENT_WRITE);
    handlers.on_error = NULL;
    dispatch(EVENT_ERROR);
    expect_notes("write");
    dispatch(EVENT_HANGUP);
    expect_notes("close");

    handlers.on_error = note_error;
    handlers.on_close = NULL;
    expect(channel_set_events(&channel, EVENT_READ));
    dispatch(EVENT_HANGUP);
    expect_notes("read");
    dispatch(EVENT_ERROR);
    expect_notes("error");
}

static void close_channel(void *owner) {
    (void)owner;
    channel_close(&channel, note_release);
    channel_close(&channel, note_release);
    note("closed");
}

Test(channel, the_owner_outlives_the_dispatch,
     EACH_POLLER(4, .did = "closed a channel twice from its read handler, with a task queued")) {
    handlers.on_read = close_channel;
    client_send(open_channel(EVENT_READ | EVENT_WRITE), "x");
    const int fd = channel.fd;
    queue(note_task, "task");
    loop_run_turns(2);
    expect_notes("closed task release");
    expect(channel.fd == -1 && !is_open(fd));
    expect_equal(inject_self->bad_closes, 0);
}

Test(channel, closing_ends_the_dispatch,
     ONCE(4,
          .did =
              "dispatched a write, an error and a hang-up to a channel that closes on the first")) {
    handlers.on_write = close_channel;
    open_channel(EVENT_WRITE);
    dispatch(EVENT_WRITE | EVENT_ERROR | EVENT_HANGUP);
    expect_notes("closed");
}

Test(channel, leaves_the_kernel_before_it_closes,
     ONCE(4,
          .did = "closed a channel whose socket has a second descriptor, as after dup or fork")) {
    open_channel(EVENT_READ);
    const int registrations = proc_registrations(getpid(), 0);
    expect(dup(channel.fd) >= 0);
    channel_close(&channel, NULL);
    check(proc_registrations(getpid(), 0) < registrations, "epoll no longer watches the socket",
          "it still does, under a number that is now free");
}

Test(channel, is_released_when_the_loop_stops,
     EACH_POLLER(4, .did = "stopped a loop that had a channel which wants nothing")) {
    handlers.on_close = close_channel;
    open_channel(0);
    event_loop_quit(&loop);
    expect(event_loop_run(&loop));
    expect_notes("closed release");
}

static bool listen_again_in_turn_2(int turn) {
    note("%d", turn);
    if (turn <= 2)
        check(channel.fd >= 0, "no handler runs while the channel wants nothing", "on_close ran");
    if (turn == 2)
        expect(channel_set_events(&channel, EVENT_READ));
    return turn < 3;
}

Test(channel, that_wants_nothing_hears_nothing,
     EACH_POLLER(4, .did = "hung up on a channel that wants 0, and two turns later wanted input")) {
    handlers.on_close = close_channel;
    close(open_channel(EVENT_READ));
    expect(channel_set_events(&channel, 0));
    loop_run_while(listen_again_in_turn_2);
    expect_notes("1 2 read 3 closed release");
}

Test(channel, a_closed_one_stays_closed,
     EACH_POLLER(4, .did = "asked for events on a channel that was closed")) {
    open_channel(EVENT_READ);
    channel_close(&channel, NULL);
    expect_equal(channel.state, CHANNEL_NEW);
    expect(!channel_set_events(&channel, EVENT_READ));
    loop_run_turns(1);
    expect_notes("");
}

#if STEP >= 7
Test(channel, detach_leaves_the_descriptor_open,
     EACH_POLLER(7, .did = "detached a channel whose socket was readable, and took a turn")) {
    client_send(open_channel(EVENT_READ), "x");
    const int fd = channel.fd;
    expect_equal(channel_detach(&channel), fd);
    loop_run_turns(1);
    expect_notes("");
    expect(channel.fd == -1 && is_open(fd));
}
#endif
#endif
