/* The poller and both its back ends, without a loop. */
#include "unit.h"

#if STEP >= 4
#include "clock.h"
#include "poller.h"

#include <fcntl.h>
#include <sys/epoll.h>
#include <sys/resource.h>

static struct poller poller;
static struct channel channel;
static int peer;

static bool open_back_end(void) {
    return poller_open(&poller, test_mode()->bit == MODE_POLL ? &poller_poll : &poller_epoll);
}

static void open_sockets(struct channel *target, int *other_end) {
    const struct pair pair = unix_pair_open();
    *target = (struct channel){.fd = pair.server};
    *other_end = pair.client;
}

static void open_poller(void) {
    expect(open_back_end());
    open_sockets(&channel, &peer);
}

/* What a wait that does not sleep reports for `channel`, the only one that can be ready. */
static unsigned reported(void) {
    expect(poller_wait(&poller, 0));
    const struct channel *ready = poller_next_ready(&poller);
    if (ready == NULL)
        return 0;
    expect(ready == &channel && poller_next_ready(&poller) == NULL);
    return channel.revents;
}

/* ---- Over a back end that takes notes, and finds every descriptor from 5 to last_fd ready ---- */

static int last_fd = 5, update_error, wait_error;

static bool open_nothing(struct poller *self) {
    (void)self;
    return true;
}

static bool note_update(struct poller *self, const struct channel *changed, unsigned events) {
    (void)self;
    note("%s:%s", changed->state == CHANNEL_ADDED ? "watched" : "unwatched",
         events == 0 ? "nothing" : "read");
    errno = update_error;
    return update_error == 0;
}

static bool report_all(struct poller *self, int timeout_ms) {
    (void)timeout_ms;
    for (int fd = 5; wait_error == 0 && fd <= last_fd; fd++)
        poller_report(self, fd, EVENT_READ);
    errno = wait_error;
    return wait_error == 0;
}

static const struct poller_ops note_taker = {
    .name = "notes", .open = open_nothing, .update = note_update, .wait = report_all};

Test(poller, tells_its_back_end_only_what_it_must,
     ONCE(4,
          .did =
              "updated a closed channel; had a new one want nothing, input, nothing; removed it")) {
    expect(poller_open(&poller, &note_taker));
    channel.fd = -1;
    expect_error(!poller_update(&poller, &channel, 0), EBADF);
    channel.fd = 0;
    expect(poller_update(&poller, &channel, 0));
    expect(poller_find_from(&poller, 0) == &channel && poller_find_from(&poller, 1) == NULL);
    expect_equal(channel.state, CHANNEL_DELETED);
    expect_notes("");
    expect(poller_update(&poller, &channel, EVENT_READ));
    expect_equal(channel.state, CHANNEL_ADDED);
    expect_equal(channel.events, EVENT_READ);
    expect(poller_update(&poller, &channel, 0));
    expect_notes("unwatched:read watched:nothing");
    poller_remove(&poller, &channel);
    expect_notes("");
    expect(poller_find_from(&poller, 0) == NULL);
    expect_equal(channel.state, CHANNEL_NEW);
    expect(poller_update(&poller, &channel, EVENT_READ));
    poller_remove(&poller, &channel);
    expect_notes("unwatched:read watched:nothing");
    expect_equal(channel.events, 0);
}

Test(poller, passes_on_a_failed_update,
     ONCE(4, .did = "updated a channel while the back end fails, and then while malloc fails")) {
    expect(poller_open(&poller, &note_taker));
    update_error = ENOSPC;
    expect_error(!poller_update(&poller, &channel, EVENT_READ), ENOSPC);
    expect(poller_find_from(&poller, 0) == NULL);
    update_error = 0;
    channel.fd = 500;
    start_failing(CALL_ALLOC, ENOMEM);
    const bool updated = poller_update(&poller, &channel, EVENT_READ);
    expect(updated || errno == ENOMEM);
    expect(poller_find_from(&poller, 0) == (updated ? &channel : NULL));
}

Test(poller, lists_what_its_back_end_reports,
     ONCE(4, .did = "had the back end report EINVAL, then one descriptor twice over, then EINTR")) {
    expect(poller_open(&poller, &note_taker));
    wait_error = EINVAL;
    expect_error(!poller_wait(&poller, 0), EINVAL);
    wait_error = 0;
    channel.fd = 5;
    expect(poller_update(&poller, &channel, EVENT_READ));
    expect(poller_wait(&poller, 0));
    expect_equal(reported(), EVENT_READ);
    expect_equal(reported(), EVENT_READ);
    expect(poller_wait(&poller, 0));
    wait_error = EINTR;
    expect_equal(reported(), 0);
}

Test(poller, gives_no_stale_event,
     ONCE(4,
          .did = "had four channels reported, then removed one, replaced one and silenced one")) {
    expect(poller_open(&poller, &note_taker));
    struct channel channels[] = {{.fd = 5}, {.fd = 6}, {.fd = 7}, {.fd = 8}}, heir = {.fd = 6};
    for (size_t i = 0; i < COUNT_OF(channels); i++)
        expect(poller_update(&poller, &channels[i], EVENT_READ));
    last_fd = 8;
    expect(poller_wait(&poller, 0));
    poller_remove(&poller, &channels[0]);
    poller_remove(&poller, &channels[1]);
    expect(poller_update(&poller, &heir, EVENT_READ));
    expect(poller_update(&poller, &channels[2], 0));
    expect_equal(channels[2].revents, 0);
    expect(poller_next_ready(&poller) == &channels[3]);
    expect(poller_next_ready(&poller) == NULL);
    expect(poller_find_from(&poller, 0) == &heir && poller_find_from(&poller, 7) == &channels[2]);
}

/* ---- Over epoll and poll ---- */

Test(poller, reports_what_is_wanted_and_ready,
     EACH_POLLER(4, .did = "changed the events of descriptor 0, and waited after each change")) {
    open_poller();
    channel.fd = dup2(channel.fd, 0);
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

Test(poller, epoll_reports_an_edge_once,
     ONCE(4, .did = "had epoll watch a socket for room, nothing and input, edge-triggered, and "
                    "waited twice for one byte")) {
    open_poller();
    channel.edge_triggered = true;
    const unsigned masks[] = {EVENT_WRITE, 0, EVENT_WRITE, EVENT_READ};
    for (size_t i = 0; i < COUNT_OF(masks); i++) {
        expect(poller_update(&poller, &channel, masks[i]));
        expect_equal(proc_registrations(getpid(), EPOLLET), masks[i] != 0);
    }
    client_send(peer, "x");
    expect_equal(reported(), EVENT_READ);
    expect_equal(reported(), 0);
}

Test(poller, sleeps_beside_a_channel_that_wants_nothing,
     EACH_POLLER(4, .did = "had the lower of two sockets want nothing and hang up, and waited")) {
    open_poller();
    struct channel higher = {.fd = unix_pair_open().server};
    expect(poller_update(&poller, &channel, EVENT_READ));
    expect(poller_update(&poller, &higher, EVENT_READ));
    expect(poller_update(&poller, &channel, 0));
    close(peer);
    const int64_t start = clock_now();
    expect(poller_wait(&poller, 20));
    check(clock_now() - start >= 20 * CLOCK_MILLISECOND, "the wait lasts for its 20 ms",
          "it ended sooner, so a loop would spin");
}

Test(poller, ignores_a_descriptor_0_that_it_was_not_given,
     EACH_POLLER(4, .did = "watched one socket while stdin was another, which had hung up")) {
    const struct pair pair = unix_pair_open();
    expect(dup2(pair.server, STDIN_FILENO) == STDIN_FILENO);
    close(pair.client);
    open_poller();
    expect(poller_update(&poller, &channel, EVENT_READ));
    expect_equal(reported(), 0);
}

Test(poller, poll_is_given_no_unused_tail,
     FROM(4, .modes = MODE_POLL,
          .did =
              "watched descriptor 100, removed it, lowered the limit on descriptors, and waited")) {
    expect(poller_open(&poller, &poller_poll));
    channel.fd = dup2(unix_pair_open().server, 100);
    expect(poller_update(&poller, &channel, EVENT_READ));
    poller_remove(&poller, &channel);
    struct rlimit limit;
    expect(getrlimit(RLIMIT_NOFILE, &limit) == 0);
    expect(setrlimit(RLIMIT_NOFILE, &(struct rlimit){50, limit.rlim_max}) == 0);
    expect(poller_wait(&poller, 0));
    expect(setrlimit(RLIMIT_NOFILE, &limit) == 0);
}

static void expect_state(enum channel_state state, unsigned events) {
    expect_equal(channel.state, state);
    expect_equal(channel.events, events);
    expect(poller_find_from(&poller, channel.fd) == (state == CHANNEL_NEW ? NULL : &channel));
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
     EACH_POLLER(4, .did = "waited 5 ms for nothing, and then met EINVAL and EINTR")) {
    open_poller();
    expect(poller_wait(&poller, 5));
    expect_equal(inject_self->last_wait_ms, 5);
    inject(inject_self, CALL_WAIT, (struct fault){.error = EINVAL, .times = 1});
    expect_error(!poller_wait(&poller, 0), EINVAL);
    expect(poller_update(&poller, &channel, EVENT_WRITE));
    expect_equal(reported(), EVENT_WRITE);
    inject(inject_self, CALL_WAIT, (struct fault){.error = EINTR, .times = 1});
    expect_equal(reported(), 0);
}

/* Registers a high descriptor, for which every array has to grow. */
static int open_and_update(void) {
    if (!open_back_end())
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
    fail_each_call(CALL_ALLOC, ENOMEM, open_and_update);
    fail_each_call(CALL_EPOLL_CREATE, EMFILE, open_and_update);
    fail_each_call(CALL_EPOLL_CTL, ENOSPC, open_and_update);
}

Test(poller, soon_reports_a_whole_crowd,
     EACH_POLLER(4,
                 .did = "kept 200 sockets writable, and counted what each of 20 waits reported")) {
    static struct channel crowd[200];
    expect(open_back_end());
    for (size_t i = 0; i < COUNT_OF(crowd); i++) {
        open_sockets(&crowd[i], &peer);
        close(peer); /* so that the next one has the next number */
        expect(poller_update(&poller, &crowd[i], EVENT_WRITE));
    }
    int reported_by_the_last = 0;
    for (int wait = 0; wait < 20; wait++) {
        expect(poller_wait(&poller, 0));
        for (reported_by_the_last = 0; poller_next_ready(&poller) != NULL; reported_by_the_last++)
            expect_range(reported_by_the_last, 0, COUNT_OF(crowd));
    }
    expect_equal(reported_by_the_last, COUNT_OF(crowd));
}

Test(poller, agrees_with_a_model,
     EACH_POLLER(4,
                 .did = "added, changed and removed 12 sockets at random, half of them readable")) {
    enum { CHANNELS = 12 };
    struct channel channels[CHANNELS];
    unsigned ready[CHANNELS] = {0};
    expect(open_back_end());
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
        expect(poller_wait(&poller, 0)); /* in which it may find that it needs more room */
        expect(poller_wait(&poller, 0));
        for (const struct channel *found; (found = poller_next_ready(&poller)) != NULL;) {
            expect(got[found - channels] == 0);
            got[found - channels] = found->revents;
        }
        for (size_t i = 0; i < CHANNELS; i++)
            check(got[i] == ready[i], "events %#x for socket %zu", "%#x, at step %d", ready[i], i,
                  got[i], step);
    }
}
#endif
