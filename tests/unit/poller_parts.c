/* The poller over a back end that only takes notes, and the epoll back end by itself. */
#include "unit.h"

#if STEP >= 4
#include "poller.h"

#include <sys/resource.h>

static struct poller poller;
static int wait_error;

static bool open_nothing(struct poller *self) {
    (void)self;
    return true;
}

static bool note_update(struct poller *self, const struct channel *channel, unsigned events) {
    (void)self;
    note("%s:%s", channel->state == CHANNEL_ADDED ? "watched" : "unwatched",
         events == 0 ? "nothing" : "read");
    return true;
}

static bool report_descriptor_5(struct poller *self, int timeout_ms) {
    (void)timeout_ms;
    errno = wait_error;
    if (wait_error == 0)
        poller_report(self, 5, EVENT_READ);
    return wait_error == 0;
}

static const struct poller_ops note_taker = {
    .name = "notes", .open = open_nothing, .update = note_update, .wait = report_descriptor_5};

static bool is_in_the_map(const struct channel *channel) {
    return (size_t)channel->fd < poller.channel_capacity && poller.channels[channel->fd] == channel;
}

Test(poller, tells_its_back_end_only_what_it_must,
     ONCE(4, .did = "had a new channel want nothing, then input, then nothing, and removed it")) {
    expect(poller_open(&poller, &note_taker));
    struct channel channel = {.fd = 5};
    expect(poller_update(&poller, &channel, 0));
    expect(is_in_the_map(&channel));
    expect_equal(channel.state, CHANNEL_DELETED);
    expect_notes("");
    expect(poller_update(&poller, &channel, EVENT_READ));
    expect_equal(channel.state, CHANNEL_ADDED);
    expect_equal(channel.events, EVENT_READ);
    expect(poller_update(&poller, &channel, 0));
    expect_notes("unwatched:read watched:nothing");
    poller_remove(&poller, &channel);
    expect_notes("");
    expect(!is_in_the_map(&channel));
    expect_equal(channel.state, CHANNEL_NEW);
}

Test(poller, lists_what_its_back_end_reports,
     ONCE(4,
          .did = "had the back end report one descriptor twice over, and then fail with EINTR")) {
    expect(poller_open(&poller, &note_taker));
    struct channel channel = {.fd = 5};
    expect(poller_update(&poller, &channel, EVENT_READ));
    for (int wait = 0; wait < 2; wait++) {
        expect(poller_wait(&poller, 0));
        expect_equal(poller.ready_count, 1);
        expect_equal(poller.ready[0], 5);
        expect_equal(channel.revents, EVENT_READ);
    }
    wait_error = EINTR;
    expect(poller_wait(&poller, 0));
    expect_equal(poller.ready_count, 0);
}

Test(poller, epoll_reports_an_edge_once,
     ONCE(4, .did = "had epoll watch a readable socket, edge-triggered, and waited twice")) {
    expect(poller_open(&poller, &poller_epoll));
    const struct pair pair = unix_pair_open();
    struct channel channel = {.fd = pair.server, .edge_triggered = true};
    expect(poller_update(&poller, &channel, EVENT_READ));
    client_send(pair.client, "x");
    expect(poller_wait(&poller, 0));
    expect_equal(poller.ready_count, 1);
    expect_equal(channel.revents, EVENT_READ);
    expect(poller_wait(&poller, 0));
    expect_equal(poller.ready_count, 0);
}

Test(poller, poll_is_given_no_unused_tail,
     FROM(4, .modes = MODE_POLL,
          .did =
              "watched descriptor 100, removed it, lowered the limit on descriptors, and waited")) {
    expect(poller_open(&poller, &poller_poll));
    struct channel channel = {.fd = dup2(unix_pair_open().server, 100)};
    expect(poller_update(&poller, &channel, EVENT_READ));
    poller_remove(&poller, &channel);
    struct rlimit limit;
    expect(getrlimit(RLIMIT_NOFILE, &limit) == 0);
    expect(setrlimit(RLIMIT_NOFILE, &(struct rlimit){50, limit.rlim_max}) == 0);
    expect(poller_wait(&poller, 0));
    expect(setrlimit(RLIMIT_NOFILE, &limit) == 0);
}
#endif
