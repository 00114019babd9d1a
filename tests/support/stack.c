/* All of this runs in signal handlers, perhaps on a spoiled heap: it allocates nothing, and makes
 * its system calls past the wrappers, whose faults may be set. */
#include "stack.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <unwind.h>

void (*stack_after_crash)(void);
void (*stack_after_hang)(void);

static bool enabled;
static uintptr_t load_address;
static atomic_int answers;

/* The linker marks the ends of the program's own code. */
extern const char __executable_start[], etext[];

struct line {
    char text[600];
    size_t length;
};

/* Stops the unwinding once the line is full. */
static _Unwind_Reason_Code add_frame(struct _Unwind_Context *frame, void *arg) {
    struct line *line = arg;
    if (line->length + sizeof " ffffffffffffffff\n" > sizeof line->text)
        return _URC_END_OF_STACK;
    int interrupted;
    uintptr_t address = _Unwind_GetIPInfo(frame, &interrupted);
    if (!interrupted)
        address--; /* a return address lies after its call, perhaps on the next line */
    if (address >= (uintptr_t)__executable_start && address < (uintptr_t)etext)
        line->length += (size_t)sprintf(line->text + line->length, " %zx", address - load_address);
    return _URC_NO_REASON;
}

static void stack_print(const char *what) {
    char thread[16] = "main";
    if (gettid() != getpid())
        prctl(PR_GET_NAME, thread);
    struct line line;
    line.length = (size_t)sprintf(line.text, STACK_MARK "%.16s|%s|%.64s|", what, thread,
                                  program_invocation_short_name);
    _Unwind_Backtrace(add_frame, &line);
    line.text[line.length++] = '\n';
    syscall(SYS_write, STDERR_FILENO, line.text, line.length);
}

/* A thread that blocks the signal never answers, so the wait has an end. */
static void ask(pid_t tid) {
    const int before = answers;
    if (tgkill(getpid(), tid, STACK_SIGNAL) < 0)
        return;
    for (int ms = 0; ms < 500 && answers == before; ms++)
        usleep(1000);
}

void stack_print_others(void) {
    const int threads = enabled ? open("/proc/self/task", O_RDONLY | O_CLOEXEC) : -1;
    _Alignas(struct dirent64) char entries[512]; /* the first dozen threads */
    const ssize_t size = getdents64(threads, entries, sizeof entries);
    for (ssize_t at = 0; at < size;) {
        const struct dirent64 *entry = (const void *)(entries + at);
        const pid_t tid = (pid_t)strtol(entry->d_name, NULL, 10);
        if (tid > 0 && tid != gettid())
            ask(tid);
        at += entry->d_reclen;
    }
}

static void handle_question(int number, siginfo_t *info, void *context) {
    (void)number, (void)context;
    stack_print("stands");
    if (info->si_code == SI_TKILL) { /* from ask: the thread that asks will end the process */
        answers++;
        for (;;)
            pause();
    }
    stack_print_others();
    if (stack_after_hang)
        stack_after_hang();
    _exit(EXIT_FAILURE);
}

/* After a call through a bad pointer there is no code to unwind from, so go back to that call. */
static void undo_wild_call(mcontext_t *machine, const void *fault) {
#if defined(__x86_64__)
    if (machine->gregs[REG_RIP] == (greg_t)fault) {
        /* NOLINTNEXTLINE(performance-no-int-to-ptr): the register holds a pointer */
        machine->gregs[REG_RIP] = *(const greg_t *)machine->gregs[REG_RSP] - 1;
        machine->gregs[REG_RSP] += 8;
    }
#elif defined(__aarch64__)
    if (machine->pc == (uintptr_t)fault)
        machine->pc = machine->regs[30] - 4;
#else
    (void)machine, (void)fault;
#endif
}

static void handle_crash(int number, siginfo_t *info, void *context) {
    if (number == SIGSEGV)
        undo_wild_call(&((ucontext_t *)context)->uc_mcontext, info->si_addr);
    stack_print("crashed");
    if (stack_after_crash)
        stack_after_crash();
    raise(number);
}

void stack_catch(int number) {
    const struct sigaction action = {.sa_sigaction = handle_crash,
                                     .sa_flags = (int)(SA_SIGINFO | SA_ONSTACK | SA_RESETHAND)};
    struct sigaction old;
    if (enabled && sigaction(number, NULL, &old) == 0 && old.sa_handler == SIG_DFL)
        sigaction(number, &action, NULL);
}

static int note_load_address(struct dl_phdr_info *program, size_t size, void *arg) {
    (void)size, (void)arg;
    load_address = program->dlpi_addr;
    return 1; /* the program comes first, and its libraries do not matter */
}

__attribute__((constructor(102))) static void install_handlers(void) {
    enabled = getenv(STACK_VARIABLE) != NULL;
    if (!enabled)
        return;
    dl_iterate_phdr(note_load_address, NULL);
    sigaction(STACK_SIGNAL,
              &(struct sigaction){.sa_sigaction = handle_question, .sa_flags = SA_SIGINFO}, NULL);

    /* Endless recursion leaves no stack for a handler. A sanitizer has set all this up itself, and
     * its report says more. */
    static char spare_stack[1 << 16];
    stack_t old_stack;
    if (sigaltstack(NULL, &old_stack) == 0 && old_stack.ss_flags == SS_DISABLE)
        sigaltstack(&(stack_t){.ss_sp = spare_stack, .ss_size = sizeof spare_stack}, NULL);
    const int crashes[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT};
    for (size_t i = 0; i < sizeof crashes / sizeof *crashes; i++)
        stack_catch(crashes[i]);
}
