/* The recorder's start, its events, and the hooks for calls and crashes. */
#include <errno.h>
#include <execinfo.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "recorder.h"

_Thread_local int trace_self;
_Thread_local uintptr_t trace_caller;
_Thread_local bool trace_muted;
static _Thread_local volatile sig_atomic_t nudged;

void trace_event(const char *kind, uintptr_t site, const char *format, ...) {
    char details[TRACE_LINE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(details, sizeof details, format, arguments);
    va_end(arguments);
    trace_line("%%%d\t%s\t@%jx\t%s", trace_self, kind, (uintmax_t)site, details);
}

int __real_sem_wait(sem_t *semaphore);

void trace_gate(void) {
    int error = errno;
    trace->threads[trace_self].at_gate = true;
    while (__real_sem_wait(&trace->threads[trace_self].go) < 0)
        continue;
    errno = error;
}

static void note_nudge(int number) {
    (void)number;
    nudged = true;
}

bool trace_was_nudged(void) {
    bool result = nudged;
    nudged = false;
    return result;
}

/* Records the innermost address that lies in the program and not in libc, and dies of the same
 * signal. The first two frames are this function and the kernel's way back. */
static void note_crash(int number) {
    extern const char __executable_start[], etext[];
    void *frames[32];
    int count = backtrace(frames, 32);
    for (int i = 2; i < count; i++) {
        uintptr_t address = (uintptr_t)frames[i] - (i > 2);
        if (address >= (uintptr_t)__executable_start && address < (uintptr_t)etext) {
            trace_event("halt", address, "-");
            break;
        }
    }
    raise(number);
}

__attribute__((constructor)) static void begin(void) {
    trace = mmap(NULL, sizeof *trace, PROT_READ | PROT_WRITE, MAP_SHARED, TRACE_FD, 0);
    if (trace == MAP_FAILED) {
        fputs("This build of the server runs only under `make trace`.\n", stderr);
        _exit(2);
    }
    close(TRACE_FD);
    trace->threads[0].tid = gettid();
    trace_line("%%0\tname\t-\t-\tmain");

    void *frame;
    backtrace(&frame, 1); /* the first call loads a library, which a signal handler must not */
    const struct sigaction nudge = {.sa_handler = note_nudge, .sa_flags = SA_RESTART};
    sigaction(TRACE_NUDGE, &nudge, NULL);
    const struct sigaction crash = {.sa_handler = note_crash, .sa_flags = (int)SA_RESETHAND};
    const int fatal[] = {SIGSEGV, SIGBUS, SIGABRT, SIGFPE, SIGILL};
    for (size_t i = 0; i < sizeof fatal / sizeof *fatal; i++)
        sigaction(fatal[i], &crash, NULL);
}

void __cyg_profile_func_enter(void *function, void *caller);
void __cyg_profile_func_exit(void *function, void *caller);

void __cyg_profile_func_enter(void *function, void *caller) {
    uintmax_t address = (uintptr_t)function;
    uintmax_t site = trace_caller != 0 ? trace_caller : (uintptr_t)caller - 1;
    trace_caller = 0;
    if (trace_muted)
        return;
    trace_line("%%%d\tenter\t&%jx\t:%jx\t:%jx", trace_self, address, site, address);
    if (trace_probe != NULL)
        trace_probe(address, true);
}

void __cyg_profile_func_exit(void *function, void *caller) {
    (void)caller;
    if (trace_muted)
        return;
    trace_line("%%%d\texit\t&%jx\t-", trace_self, (uintmax_t)(uintptr_t)function);
    if (trace_probe != NULL)
        trace_probe((uintptr_t)function, false);
}
