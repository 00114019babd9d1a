#include "unit.h"

#if STEP >= 5
#include "handoff.h"
#include "loop_fixture.h"

static int handed_fd;

static void serve(void *arg, int fd, const struct address *peer) {
    expect(arg == &handed_fd && event_loop_in_thread(&loop));
    expect(fd == handed_fd && is_open(fd));
    note("%s", address_format(peer).text);
    close(fd);
}

static void hand_over(void) {
    static struct address peer;
    expect(address_parse(&peer, "127.0.0.1", 40312));
    const struct pair pair = unix_pair_open();
    close(pair.client);
    handed_fd = pair.server;
    handoff_client(&loop, serve, &handed_fd, handed_fd, &peer);
    memset(&peer, 0, sizeof peer);
}

Test(handoff, reaches_the_serving_thread,
     ONCE(5, .did = "handed a client over from another thread, which then overwrote the address")) {
    const struct resources before = resources_in_use();
    loop_open();
    on_another_thread(hand_over);
    expect_notes("");
    loop_run_turns(1);
    expect_notes("127.0.0.1:40312");
    expect_no_leak(before);
}

Test(handoff, closes_a_client_that_it_cannot_deliver,
     ONCE(5,
          .did =
              "handed a client over while malloc fails, and another to a loop that has stopped")) {
    const struct resources before = resources_in_use();
    loop_open();
    capture_begin(STDERR_FILENO);
    start_failing(CALL_ALLOC, ENOMEM);
    on_another_thread(hand_over);
    stop_failing(CALL_ALLOC);
    event_loop_quit(&loop);
    expect(event_loop_run(&loop));
    on_another_thread(hand_over);
    const int warnings = warnings_in(capture_end());
    event_loop_destroy(&loop);
    expect_notes("");
    expect_no_leak(before);
    expect_range(warnings, 2, 9);
}
#endif
