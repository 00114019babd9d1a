/* 0 is a descriptor like any other: the next one to be opened gets it once stdin is closed. */
#include "unit.h"

#if STEP >= 3
#include "loop_fixture.h"

Test(event_loop, may_get_descriptor_0_for_itself,
     EACH_POLLER(3, .did = "closed stdin, and then initialised a loop and ran it")) {
    close(STDIN_FILENO);
    loop_open();
    loop_run_turns(1);
    expect(!is_open(STDIN_FILENO));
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

#if STEP >= 4
Test(poller, ignores_a_descriptor_0_that_it_was_not_given,
     EACH_POLLER(4, .did = "watched one socket while stdin was a pipe that had hung up")) {
    int ends[2];
    expect(pipe(ends) == 0);
    expect(dup2(ends[0], STDIN_FILENO) == STDIN_FILENO);
    close(ends[1]);
    struct poller poller;
    expect(poller_open(&poller, mode_poller()));
    struct channel channel = {.fd = unix_pair_open().server};
    expect(poller_update(&poller, &channel, EVENT_READ));
    expect(poller_wait(&poller, 0));
    expect_equal(poller.ready_count, 0);
    poller_close(&poller);
}
#endif
#endif
