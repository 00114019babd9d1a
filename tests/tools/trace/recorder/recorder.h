/* The recorder is linked into the server. The compiler calls it at the entry and exit of every
 * function, and the linker sends it the calls that have a WRAP. Only one thread runs at a time, so
 * its tables need no lock. */
#ifndef ONELOOP_RECORDER_H
#define ONELOOP_RECORDER_H

#include <poll.h>

#include "../recording.h"

/* build.sh passes --wrap for each WRAP and each PUBLIC. */
#define WRAP(type, name, ...)                                                                      \
    type __real_##name(__VA_ARGS__);                                                               \
    type __wrap_##name(__VA_ARGS__);                                                               \
    type __wrap_##name(__VA_ARGS__)

/* A function of the step. It must have this type, but may be missing if nothing calls it. */
#define PUBLIC(type, name, ...)                                                                    \
    __attribute__((weak)) __typeof__(name) __real_##name;                                          \
    WRAP(type, name, __VA_ARGS__)

/* An address within the step's instruction that led to the current function. */
#define SITE (trace_caller != 0 ? trace_caller : (uintptr_t)__builtin_return_address(0) - 1)

/* Goes around a function that is about to be called, and keeps the recorder off the call stack. */
#define FROM_CALLER(function) (trace_caller = SITE, function)
#define REAL(name) FROM_CALLER(__real_##name)

enum { TRACE_FDS = 1024 }; /* higher descriptors work, but are not recorded */
enum { TRACE_LABEL = 24 };

/* ---- events.c ---- */

extern _Thread_local int trace_self;         /* this thread's index in trace->threads */
extern _Thread_local uintptr_t trace_caller; /* the site of the next call, or 0 */
extern _Thread_local bool trace_muted;       /* the recorder itself is calling the step */

/* Records an event of this thread. symbols.sh later turns a field "&ADDRESS" into a function's
 * name, "%INDEX" into a thread's, and "*OBJECT" into a client's label. */
__attribute__((format(printf, 3, 4))) void trace_event(const char *kind, uintptr_t site,
                                                       const char *format, ...);

/* Waits until the player lets this thread run. It leaves errno alone. */
void trace_gate(void);

/* Whether the player has nudged this thread since the last call. */
bool trace_was_nudged(void);

/* ---- descriptors.c ---- */

enum trace_kind { TRACE_UNKNOWN, TRACE_CLIENT, TRACE_WAKEUP, TRACE_OTHER };

struct trace_descriptor {
    enum trace_kind kind;
    char label[TRACE_LABEL];     /* its number and name: "6:A" or "4:listener" */
    int owner;                   /* the thread that made an eventfd */
    in_port_t port;              /* a client's */
    struct trace_client *client; /* NULL but for a scene's client */
};

struct trace_descriptor *trace_descriptor(int fd);

/* The descriptor of the client with this port, or -1. */
int trace_client_at(in_port_t port);

/* A callback's argument has a number, and counts as a client's once it is named with the client's
 * descriptor. It is forgotten when it may have been freed, unless that descriptor is still open. */
unsigned trace_object(const void *pointer);
void trace_name(const void *pointer, int fd);
void trace_forget(unsigned object);

/* In a live recording nobody tells what the client did, so this asks the kernel what it holds. */
void trace_note_queues(int fd, uintptr_t site);

/* ---- waits.c ---- */

/* If fd is a blocking one, sleeps until it has the event, as `call` would. */
void trace_await(int fd, short event, const char *call, uintptr_t site);

/* ---- probe_loop.c, which a server without an event loop is linked without ---- */

__attribute__((weak)) void trace_probe(uintptr_t function, bool enters);

#endif
