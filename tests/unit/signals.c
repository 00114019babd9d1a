#include "unit.h"

#if STEP >= 2
#include "process.h"
#include "signals.h"

#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>

static const int numbers[] = {SIGINT, SIGTERM, SIGUSR1};
enum { CAUGHT = STEP >= 6 ? 3 : 2 };

static int take(int fd) {
#if STEP >= 6
    return signals_take(fd);
#else
    unsigned char byte;
    return read(fd, &byte, 1) == 1 ? byte : 0;
#endif
}

Test(signals, arrive_through_a_descriptor,
     ONCE(2, .did = "began with all signals blocked, caught them, raised each, and then opened")) {
    sigset_t all;
    sigemptyset(&all);
    for (int i = 0; i < CAUGHT; i++)
        sigaddset(&all, numbers[i]);
    sigprocmask(SIG_BLOCK, &all, NULL);
    for (int i = 0; i < CAUGHT; i++) {
        expect(signals_catch());
        raise(numbers[i]);
        const int fd = signals_open();
        expect(client_wait(fd, POLLIN, test_patience()));
        expect_equal(take(fd), numbers[i]);
        expect_equal(take(fd), 0);
        close(fd);
    }
}

static void expect_ended_by(pid_t child, int number) {
    kill(child, number);
    int status;
    expect(waitpid(child, &status, 0) == child);
    check(WIFSIGNALED(status) && WTERMSIG(status) == number, "signal %d ends the child",
          "the status %#x", number, (unsigned)status);
}

Test(signals, still_end_a_child_program,
     ONCE(2, .did = "set up as a server does, started children, and sent each a signal")) {
    signal(SIGPIPE, SIG_DFL);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    expect(process_prepare());
    const int fd = signals_open();
    const int fatal[] = {SIGINT, SIGTERM, SIGUSR1, SIGPIPE};
    for (size_t i = 0; i < COUNT_OF(fatal); i++) {
        char *words[] = {(char[]){"sleep"}, (char[]){"5"}, NULL};
        pid_t child;
        expect(posix_spawnp(&child, words[0], NULL, NULL, words, environ) == 0);
        expect_ended_by(child, fatal[i]);
    }
    for (int i = 0; i < CAUGHT; i++) {
        const pid_t before_exec = fork();
        expect(before_exec >= 0);
        if (before_exec == 0) {
            for (int naps = 0; naps < 500; naps++)
                test_sleep(0.01);
            _exit(0);
        }
        expect_ended_by(before_exec, numbers[i]);
    }
    check(take(fd) == 0, "a child's signal does not reach its parent", "it did");

    /* A child inherits the mask, whether fork, system, popen or posix_spawn starts it. */
    sigset_t blocked;
    sigprocmask(SIG_BLOCK, NULL, &blocked);
    for (int number = 1; number < NSIG; number++)
        check(sigismember(&blocked, number) != 1, "no signal is blocked", "%d is", number);
}
#endif
