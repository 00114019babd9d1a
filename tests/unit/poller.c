/* The poller and both its back ends, without a loop. */
#include "unit.h"

#if STEP >= 4
#include "loop_fixture.h"

#include <fcntl.h>

static struct poller poller;
static struct channel channel;
static int peer;

static void open_sockets(struct channel *target, int *other_end) {
    const struct pair pair = unix_pair_open();
    *target = (struct channel){.fd = pair.server};
    *other_end = pair.client;
}

static void open_poller(void) {
    expect(poller_open(&poller, mode_poller()));
    open_sockets(&channel, &peer);
}

/* What a wait that does not sleep reports for `channel`, the only one that can be ready. */
static unsigned reported(void) {
    expect(poller_wait(&poller, 0));
    expect_range(poller.ready_count, 0, 1);
    if (poller.ready_count == 0)
        return 0;
    expect_equal(poller.ready[0], channel.fd);
    return channel.revents;
}

Test(poller, reports_what_is_wanted_and_ready,
     EACH_POLLER(4, .did = "changed the events of one socket, and waited after each change")) {
    open_poller();
    expect_text(poller.ops->name, test_mode()->bit == MODE_POLL ? "poll" : "epoll");
    expect(poller_update(&poller, &channel, EVENT_READ));
    expect_equal(reported(), 0);
    client_send(peer, "x");
    expect_equal(reported(), EVENT_READ);
    expect(poller_update(&poller, &channel, EVENT_READ | EVENT_WRITE));
    expect_equal(reported(), EVENT_READ | EVENT_WRITE);
    expect(poller_update(&poller, &channel, EVENT_WRITE));
    close(peer);
    expect_equal(reported(), EVENT_WRITE | EVENT_HANGUP);
}

Test(poller, drops_the_event_of_a_channel_that_wants_nothing,
     EACH_POLLER(4, .did = "waited until a socket was reported, and then set its events to 0")) {
    open_poller();
    expect(poller_update(&poller, &channel, EVENT_WRITE));
    expect_equal(reported(), EVENT_WRITE);
    expect(poller_update(&poller, &channel, 0));
    expect_equal(channel.revents, 0);
}

static void expect_state(enum channel_state state, unsigned events) {
    expect_equal(channel.state, state);
    expect_equal(channel.events, events);
    expect(poller.channels[channel.fd] == (state == CHANNEL_NEW ? NULL : &channel));
    expect((reported() != 0) == (state == CHANNEL_ADDED));
}

Test(poller, keeps_the_three_states,
     EACH_POLLER(4, .did = "took a socket that has hung up from each state to each other")) {
    open_poller();
    close(peer);
    poller_remove(&poller, &channel);
    for (int round = 0; round < 2; round++) {
        expect(poller_update(&poller, &channel, 0));
        expect_state(CHANNEL_DELETED, 0);
        expect(poller_update(&poller, &channel, EVENT_READ));
        expect_state(CHANNEL_ADDED, EVENT_READ);
    }
    poller_remove(&poller, &channel);
    expect_state(CHANNEL_NEW, 0);
    expect(poller_update(&poller, &channel, EVENT_WRITE));
    expect(poller_update(&poller, &channel, 0));
    poller_remove(&poller, &channel);
    expect_state(CHANNEL_NEW, 0);
}

Test(poller, waits_for_the_timeout,
     EACH_POLLER(4, .did = "waited 5 ms for nothing, and then met EINTR and EINVAL")) {
    open_poller();
    expect(poller_wait(&poller, 5));
    expect_equal(inject_self->last_wait_ms, 5);
    expect(poller_update(&poller, &channel, EVENT_WRITE));
    expect_equal(reported(), EVENT_WRITE);
    inject(inject_self, CALL_WAIT, (struct fault){.error = EINTR, .times = 1});
    expect_equal(reported(), 0);
    start_failing(CALL_WAIT, EINVAL);
    expect_error(!poller_wait(&poller, 0), EINVAL);
}

/* Registers a high descriptor, for which every array has to grow. */
static int open_and_update(void) {
    if (!poller_open(&poller, mode_poller()))
        return errno;
    channel = (struct channel){.fd = fcntl(peer, F_DUPFD, 500)};
    const int error = poller_update(&poller, &channel, EVENT_WRITE) ? 0 : errno;
    if (error != 0) {
        expect(channel.state == CHANNEL_NEW && channel.events == 0);
        expect_equal(reported(), 0);
        expect(poller_update(&poller, &channel, EVENT_WRITE));
    }
    expect_state(CHANNEL_ADDED, EVENT_WRITE);
    poller_close(&poller);
    close(channel.fd);
    return error;
}

Test(poller, a_failure_changes_nothing,
     EACH_POLLER(4, .did = "made each allocation and registration fail in turn, and tried again")) {
    open_sockets(&channel, &peer);
    expect(fail_each_call(CALL_ALLOC, ENOMEM, open_and_update) > 0);
    fail_each_call(CALL_EPOLL_CTL, ENOSPC, open_and_update);
}

Test(poller, agrees_with_a_model,
     EACH_POLLER(4,
                 .did = "added, changed and removed 12 sockets at random, half of them readable")) {
    enum { CHANNELS = 12 };
    struct channel channels[CHANNELS];
    unsigned ready[CHANNELS] = {0};
    expect(poller_open(&poller, mode_poller()));
    for (size_t i = 0; i < CHANNELS; i++) {
        open_sockets(&channels[i], &peer);
        if (i % 2 == 0)
            client_send(peer, "x");
    }
    const unsigned masks[] = {0, EVENT_READ, EVENT_WRITE, EVENT_READ | EVENT_WRITE};
    uint64_t seed = 1;
    for (int step = 0; step < 1000; step++) {
        const size_t changed = random_below(&seed, CHANNELS);
        const unsigned events = masks[random_below(&seed, COUNT_OF(masks))];
        if (events == 0 && step % 2 == 0)
            poller_remove(&poller, &channels[changed]);
        else
            expect(poller_update(&poller, &channels[changed], events));
        ready[changed] = changed % 2 == 0 ? events : events & EVENT_WRITE;

        unsigned got[CHANNELS] = {0};
        expect(poller_wait(&poller, 0));
        for (size_t i = 0; i < poller.ready_count; i++) {
            const struct channel *found = poller.channels[poller.ready[i]];
            expect(found != NULL && got[found - channels] == 0);
            got[found - channels] = found->revents;
        }
        for (size_t i = 0; i < CHANNELS; i++)
            check(got[i] == ready[i], "events %#x for socket %zu", "%#x, at step %d", ready[i], i,
                  got[i], step);
    }
}
#endif
