/* A loop on the test's own thread, and descriptors for it to watch. This hides the difference
 * between step 3, which has event_loop_watch, and the later steps, which have channels. */
#ifndef UNIT_LOOP_FIXTURE_H
#define UNIT_LOOP_FIXTURE_H

#include "unit.h"

#include "clock.h"
#include "event_loop.h"

extern struct event_loop loop;

/* event_loop_init, with the poller of the test's mode. */
bool loop_init(struct event_loop *any_loop);

/* Initialises `loop`. From then on the test has test_patience() seconds, so that a loop which
 * sleeps or spins for ever fails with a message. */
void loop_open(void);

/* Runs the loop until it is told to quit, and destroys it. */
void loop_run(void);

/* The same, with a task that calls after_turn(1), after_turn(2)... at the end of each turn, and
 * quits when that returns false. These turns never sleep. */
void loop_run_while(bool (*after_turn)(int turn));
void loop_run_turns(int count);

/* Is loop_run_while, but then lets the loop come to rest, and returns the timeout with which it
 * waits there: -1 if no timer is left. */
int loop_run_and_rest(bool (*after_turn)(int turn));

/* More turns than anything needs that does not wait for the clock or for a peer. */
enum { ENOUGH_TURNS = 20 };

/* How often this process has called epoll_wait or poll. */
long waits(void);

/* This works while allocations are made to fail, since a loop may need memory for every task. */
void queue(task_fn task, const void *arg);

void quit_task(void *unused);
void empty_task(void *unused);

/* One end of a socket pair, whose handlers count their calls. */
struct probe {
    const char *name;                    /* if set, they also note "NAME:read" and so on */
    void (*on_read)(struct probe *self); /* if set, the read handler goes on to call this */
    bool edge_triggered;

    int fd, peer;
    int reads;
#if STEP >= 4
    struct channel channel;
#endif
};

/* Makes the sockets and watches for POLLIN, POLLOUT, both, or with 0 not yet. A hang-up closes the
 * probe, and so does the end of the loop, without a note. */
void probe_open(struct probe *probe, unsigned events);
bool probe_watch(struct probe *probe, unsigned events);
void probe_close(struct probe *probe);

/* Opens a probe that wants POLLIN, and sends it a byte. */
void probe_open_readable(struct probe *probe);

/* An on_read that quits the loop. */
void quit_on_read(struct probe *probe);

#if STEP >= 4
const struct poller_ops *mode_poller(void);
#endif

#if STEP >= 5
/* Runs action() on a new thread, and waits for that to end. */
void on_another_thread(void (*action)(void));
#endif

#endif
