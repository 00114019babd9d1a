#include "signals.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <time.h>
#include <unistd.h>

static pid_t catcher;              /* the process that made the pipe */
static int self_pipe[2];           /* never closed, since a signal can come at any time */
static atomic_llong first_stop_ms; /* when the first SIGINT or SIGTERM came; 0 until then */

static void exit_at_second_stop(int number) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    long long now_ms = now.tv_sec * 1000LL + now.tv_nsec / 1000000;
    if (first_stop_ms == 0)
        first_stop_ms = now_ms;
    else if (now_ms - first_stop_ms >= SIGNAL_ECHO_MS)
        _exit(128 + number);
}

/* Every call here is one that signal-safety(7) allows. */
static void forward_signal(int number) {
    /* Until its exec, a child has our handler and our pipe. Its signal must not stop us. */
    if (getpid() != catcher) {
        signal(number, SIG_DFL);
        raise(number);
        return;
    }
    int error = errno;
    exit_at_second_stop(number);
    unsigned char byte = (unsigned char)number;
    ssize_t written = write(self_pipe[1], &byte, 1);
    (void)written; /* it fails only if the pipe is full, and so readable already */
    errno = error;
}

static void catch_signal(int number) {
    const struct sigaction action = {.sa_handler = forward_signal, .sa_flags = SA_RESTART};
    sigaction(number, &action, NULL);
    /* Whoever started this program may have left the signal blocked. */
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, number);
    sigprocmask(SIG_UNBLOCK, &signals, NULL);
}

bool signals_catch(void) {
    first_stop_ms = 0;
    if (catcher == getpid())
        return true;
    if (pipe2(self_pipe, O_NONBLOCK | O_CLOEXEC) < 0)
        return false;
    catcher = getpid();
    catch_signal(SIGINT);
    catch_signal(SIGTERM);
    return true;
}

int signals_open(void) {
    if (!signals_catch())
        return -1;
    return fcntl(self_pipe[0], F_DUPFD_CLOEXEC, 0);
}
