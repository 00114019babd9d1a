/* A scheduler that runs one thread at a time, and decides where to switch. In reading order:
 *
 *     scheduler.c  one run: who can take the next step, and what time it is
 *     search.c     which schedules to run
 *     sync.c       stand-ins for threads, mutexes, condition variables and semaphores
 *     io.c         stand-ins for descriptors, waits for events and the clock
 *     tcp.c        stand-ins for a listener and its clients
 *     memory.c     the heap, and the check of each access
 *     hooks.c      receives the calls that -fsanitize=thread puts into the code
 *     context.c    how a thread is stopped and continued
 *     report.c     shows a failing run */
#ifndef INTERLEAVE_SCHEDULER_H
#define INTERLEAVE_SCHEDULER_H

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

#include "../scenario.h"

enum { MAX_ACTORS = 8, MAX_STEPS = 5000, STACK_SIZE = 1 << 20, CANNOT_RUN = -1 };

/* build.sh sends the calls of f to __wrap_f, but only those in the scenarios and the code under
 * test. In the scheduler, f is still the real one. */
#define HOOK(type, name, ...)                                                                      \
    type name(__VA_ARGS__);                                                                        \
    type name(__VA_ARGS__)
#define WRAP(type, name, ...) HOOK(type, __wrap_##name, __VA_ARGS__)

/* Notes how far the calling code has got, in its text and on its stack. */
#define HERE() (self->pc = __builtin_return_address(0), self->frame = __builtin_frame_address(0))

/* Something that a thread is about to do, and before which another may run. */
struct step {
    const char *text;    /* for the report; NULL if it is not worth a line */
    const char *waiting; /* the same while it cannot be taken */
    const void *object;  /* what it changes: the order of the steps on one object matters */
    const pthread_mutex_t *mutex;     /* must be free, whatever else happens */
    bool (*ready)(struct step *step); /* NULL for always */
    void *subject;                    /* for ready */
    int64_t deadline;                 /* when it is taken though not ready; 0 for never */
    bool spurious;                    /* it may be taken for no reason */
    bool for_events;                  /* its deadline counts only after allow_timers */
    bool yields;                      /* the thread spins, so the others come first */
    bool notable;                     /* the report does not leave it out */
};

/* A thread of the code under test. */
struct actor {
    char name[16];
    void *(*start)(void *arg);
    void *arg, *result;
    struct step *next;
    const char *pc, *frame;
    uint64_t history; /* a hash of all that it has done and seen */
    bool published;   /* its last step may have let another thread go on */
    bool spawned, ended, out_of_memory;
};

/* scheduler.c */
extern struct actor actors[MAX_ACTORS], *self;
extern int actor_count, step_count;
extern int64_t now;
/* Runs the scenario once. Returns whether it failed. */
bool run_scenario(void (*scenario)(void));
struct actor *start_actor(const char *name, void *(*start)(void *), void *arg);
void run_actor(void);
_Noreturn void end_actor(void);
/* Lets others run, and returns when this thread is chosen: false if the time is up. */
bool take_step(struct step step);
void observe(uint64_t value);
/* Ends the run. culprit is the memory that was misused, `actors` if all are stuck, or NULL. */
_Noreturn void fail(const void *culprit, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* search.c */
extern bool replaying;
extern const char *scenario_name;
/* Returns who takes this step, or CANNOT_RUN to drop the run. costs has the preemptions that each
 * choice would take, and state is the same whenever the threads have got to the same point. */
int search_choose(int usual, const int *costs, uint64_t state);
const char *search_schedule(void);
_Noreturn void cannot_model(const char *what);

/* io.c: the step before a call on a descriptor, and what follows the call. */
void begin_call(const char *name, int fd, bool notable);
ssize_t end_call(ssize_t result);

/* memory.c */
void memory_reset(void);
char *memory_stack(const struct actor *actor);
void memory_check(const void *address, size_t size);
/* memory_check for an access that is no step of its own. */
void memory_access(const void *address, size_t size, bool reading);

/* context.c */
void context_create(struct actor *actor);
/* Stops one and continues the other. NULL stands for the caller of run_scenario. */
void context_switch(struct actor *from, struct actor *to);
void context_name(const char *name);

/* report.c */
enum event_kind { PLAIN, NOTABLE, SWITCH, SLEEP, FREE, ENTER, EXIT, FAILURE };
/* Notes, during a replay, what an actor does. ENTER has the function as its object. */
void record(enum event_kind kind, const struct actor *actor, const char *text, const void *object);
void report_failure(const char *message, const void *culprit);
const char *report_place(const char *pc);

#endif
