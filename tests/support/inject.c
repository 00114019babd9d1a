/* The faults and counters behind wrap.c. Whatever runs inside a wrapped call uses relaxed atomics:
 * stronger ones would order the caller's threads, and hide their races from ThreadSanitizer. */
#include "inject.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#define LOAD(variable) atomic_load_explicit(&(variable), memory_order_relaxed)
#define COUNT(variable) atomic_fetch_add_explicit(&(variable), 1, memory_order_relaxed)

static struct injector private_injector;
struct injector *inject_self = &private_injector;
_Thread_local bool inject_exempt;

static void (*_Atomic hooks[CALL_KINDS])(void);

static void spoil_standard_descriptors(void) {
    int ends[2];
    if (pipe(ends) < 0)
        abort();
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++) {
        if (inject_self->standard[fd] == STANDARD_CLOSED)
            syscall(SYS_close, fd);
        else if (inject_self->standard[fd] == STANDARD_BROKEN_PIPE)
            dup2(ends[1], fd);
    }
    syscall(SYS_close, ends[0]);
    syscall(SYS_close, ends[1]);
}

__attribute__((constructor)) static void share_with_test(void) {
    const char *number = getenv(INJECTOR_VARIABLE);
    if (!number)
        return;
    const int fd = (int)strtol(number, NULL, 10);
    inject_self = mmap(NULL, sizeof *inject_self, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (inject_self == MAP_FAILED)
        abort();
    syscall(SYS_close, fd); /* not through the wrapper: it is not the server's call */
    spoil_standard_descriptors();
    /* ThreadSanitizer can lose a signal that comes during a thread's first call that may block. */
    sleep(0);
}

void inject(struct injector *injector, enum call call, struct fault fault) {
    inject_clear(injector, call);
    injector->kinds[call].skip = fault.skip;
    injector->kinds[call].times = fault.times;
    injector->kinds[call].every = fault.every;
    injector->kinds[call].error = fault.error;
    injector->kinds[call].limit = fault.limit;
    injector->kinds[call].delay_ms = fault.delay_ms;
    injector->kinds[call].hold = fault.hold;
    injector->kinds[call].seen = 0;
    injector->kinds[call].struck = 0;
    injector->kinds[call].armed = true;
}

void inject_clear(struct injector *injector, enum call call) {
    injector->kinds[call].armed = false;
}

long inject_struck(const struct injector *injector, enum call call) {
    return LOAD(injector->kinds[call].struck);
}

long inject_calls(const struct injector *injector, enum call call) {
    return LOAD(injector->kinds[call].calls);
}

void inject_hook(enum call call, void (*hook)(void)) {
    hooks[call] = hook;
}

/* Code that is compiled with -fsanitize-coverage=trace-pc, and linked with --wrap for that flag's
 * function, calls this in each basic block. */
static _Thread_local long blocks_of_turn;
void __wrap___sanitizer_cov_trace_pc(void);
void __wrap___sanitizer_cov_trace_pc(void) {
    blocks_of_turn++;
}

static void end_turn(void) {
    if (blocks_of_turn > LOAD(inject_self->longest_turn))
        atomic_store_explicit(&inject_self->longest_turn, blocks_of_turn, memory_order_relaxed);
    blocks_of_turn = 0;
}

struct fault inject_next(enum call call) {
    const struct fault none = {0};
    if (inject_exempt)
        return none;
    if (call == CALL_WAIT)
        end_turn();
    void (*hook)(void) = LOAD(hooks[call]);
    if (hook)
        hook();
    COUNT(inject_self->kinds[call].calls);
    /* This pairs with the store in inject() alone, so it orders no two callers. */
    if (!atomic_load_explicit(&inject_self->kinds[call].armed, memory_order_acquire))
        return none;

    struct fault fault = {
        .skip = LOAD(inject_self->kinds[call].skip),
        .times = LOAD(inject_self->kinds[call].times),
        .every = LOAD(inject_self->kinds[call].every),
        .error = LOAD(inject_self->kinds[call].error),
        .limit = LOAD(inject_self->kinds[call].limit),
        .delay_ms = LOAD(inject_self->kinds[call].delay_ms),
    };
    const long index = COUNT(inject_self->kinds[call].seen) - fault.skip;
    const long every = fault.every ? fault.every : 1;
    if (index < 0 || index % every != 0 || (fault.times && index / every >= fault.times))
        return none;
    if (fault.limit && fault.error && index / every % 2 == 0)
        fault.error = 0;
    COUNT(inject_self->kinds[call].struck);
    while (LOAD(inject_self->kinds[call].hold) && LOAD(inject_self->kinds[call].armed))
        usleep(1000);
    return fault;
}
