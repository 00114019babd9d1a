/* Makes the C library fail on demand. Servers and test programs are linked with --wrap, which
 * sends their calls through wrap.c; the code under test knows nothing of it.
 *
 * An injector holds one process's faults and counters: inject_self for the test's own process,
 * server->injector for a server's. Any thread may use one. */
#ifndef SUPPORT_INJECT_H
#define SUPPORT_INJECT_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

/* Calls that do one job are one kind, so that a test fits any implementation. */
enum call {
    CALL_ACCEPT,         /* accept, accept4 */
    CALL_RECV,           /* recv, recvfrom, recvmsg, and read or readv on a socket */
    CALL_SEND,           /* send, sendto, sendmsg, and write or writev on a socket */
    CALL_CLOSE,          /* closes even when it fails, as Linux does */
    CALL_ALLOC,          /* malloc and its family, the aligned ones, strdup, strndup, asprintf */
    CALL_WAIT,           /* poll, ppoll, epoll_wait, epoll_pwait, epoll_pwait2 */
    CALL_EPOLL_CREATE,   /* epoll_create, epoll_create1 */
    CALL_EPOLL_CTL,      /* adding or changing; removing neither fails nor counts */
    CALL_EVENTFD,        /* eventfd */
    CALL_EVENTFD_READ,   /* eventfd_read, and a read of 8 bytes from anything but a socket */
    CALL_EVENTFD_WRITE,  /* the same for writing */
    CALL_PTHREAD_CREATE, /* its delay holds back the new thread, not the caller */
    CALL_SEM_WAIT,       /* sem_wait, sem_timedwait */
    CALL_COND_WAIT,      /* pthread_cond_wait and _timedwait; any error is a spurious wakeup */
    CALL_SETSOCKOPT,     /* setsockopt */
    CALL_LISTEN,         /* listen */
    CALL_KINDS
};

/* With both a limit and an error, struck calls take turns: a short send, then EAGAIN, is how a full
 * socket behaves. */
struct fault {
    int skip;     /* let this many calls pass first */
    int times;    /* then strike this many; 0 for no end */
    int every;    /* if set, strike only every second, third... call */
    int error;    /* if set, a struck call fails with this errno */
    int limit;    /* if set, a struck CALL_RECV or CALL_SEND moves at most this many bytes */
    int delay_ms; /* if set, a struck call sleeps first */
    bool hold;    /* if set, a struck call waits until the fault is cleared */
};

struct injector {
    struct {
        atomic_int skip, times, every, error, limit, delay_ms;
        atomic_bool hold, armed;
        atomic_long seen;   /* calls since the fault was set */
        atomic_long struck; /* those of them that it struck */
        atomic_long calls;  /* calls since the process began */
    } kinds[CALL_KINDS];
    atomic_long heap_bytes;        /* allocated and not yet freed by the program's own code */
    atomic_long longest_turn;      /* most basic blocks between two waits; see inject.c */
    atomic_long bad_closes;        /* closes of a descriptor that was not open */
    atomic_long bad_wakeups;       /* writes to an eventfd that was not open */
    atomic_bool set_no_delay;      /* whether it has ever turned TCP_NODELAY on */
    atomic_int last_wait_ms;       /* the timeout of the latest CALL_WAIT */
    _Atomic int64_t frozen_ns;     /* if set, the monotonic clocks stand still at this time */
    _Atomic int64_t advanced_ns;   /* added to them */
    _Atomic int64_t tick_ns;       /* what each CALL_WAIT adds to advanced_ns */
    _Atomic int64_t leap_ns;       /* what the next one adds, once */
    _Atomic int64_t date_shift_ns; /* added to CLOCK_REALTIME */

    /* What a server finds on descriptors 0, 1 and 2. Set these before it starts. */
    enum { STANDARD_AS_GIVEN, STANDARD_CLOSED, STANDARD_BROKEN_PIPE } standard[3];
};

extern struct injector *inject_self;

/* While this is set, the thread's calls are the test's own: no fault strikes them, none is counted,
 * and the clocks are true. */
extern _Thread_local bool inject_exempt;

/* Sets the fault for one kind of call, in place of any earlier one. */
void inject(struct injector *injector, enum call call, struct fault fault);
void inject_clear(struct injector *injector, enum call call);

/* How many calls the latest fault has struck, and how many the process has made in all. */
long inject_struck(const struct injector *injector, enum call call);
long inject_calls(const struct injector *injector, enum call call);

/* Runs hook() in this process before each call of that kind, until it is set to NULL. */
void inject_hook(enum call call, void (*hook)(void));

/* For wrap.c: counts a call, and returns the fault that strikes it, or one of all zeros. */
struct fault inject_next(enum call call);

/* The variable that gives a server the descriptor of the injector it shares with its test. */
#define INJECTOR_VARIABLE "TEST_INJECTOR_FD"

#endif
