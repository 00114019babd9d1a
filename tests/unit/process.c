#include "unit.h"

#include "process.h"

#include <signal.h>

static void write_to_a_broken_pipe(void) {
    int ends[2];
    expect(pipe(ends) == 0);
    close(ends[0]);
    expect_error(write(ends[1], "x", 1) < 0, EPIPE);
    close(ends[1]);
}

Test(signals, a_broken_pipe_is_an_error,
     ONCE(1, .did = "prepared the process twice, and wrote to a pipe with no reader")) {
    signal(SIGPIPE, SIG_DFL);
    expect(process_prepare());
    const struct resources before = resources_in_use();
    expect(process_prepare());
    write_to_a_broken_pipe();
    expect_no_leak(before);
}

static volatile sig_atomic_t handled;

static void handle(int number) {
    handled = number;
}

Test(signals, a_programs_own_handler_stays,
     ONCE(1, .did = "set a handler for SIGPIPE, prepared the process, and broke a pipe")) {
    sigaction(SIGPIPE, &(struct sigaction){.sa_handler = handle}, NULL);
    expect(process_prepare());
    write_to_a_broken_pipe();
    expect_equal(handled, SIGPIPE);
}
