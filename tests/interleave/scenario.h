/* What a scenario may call besides the code under test. A scenario is a function that sets a few
 * threads against each other. It runs thousands of times, and every run finds the static variables
 * as they were at the start. docs/interleaving.md shows one. */
#ifndef INTERLEAVE_SCENARIO_H
#define INTERLEAVE_SCENARIO_H

#include "support/test.h"

/* Like FROM, for one mode. The limit is for a machine that has all but stopped. */
#define SCENARIO(stage, ...) FROM(stage, .modes = MODE_DEFAULT, __VA_ARGS__), .timeout = 240

/* Runs the scenario, on a thread called main, under one schedule after another. If one fails, it
 * prints that schedule and ends the test. */
#define explore(scenario) explore_named(#scenario, scenario)
void explore_named(const char *name, void (*scenario)(void));

/* Starts a thread, with no handshake; and waits until all that were so started have ended. */
void spawn(const char *name, void (*run)(void));
void join_spawned(void);

/* Sleeps until another thread has set the flag. `what` continues "waits until". */
void wait_until(const bool *flag, const char *what);

/* Fails the schedule unless the promise holds. */
void expect(bool holds, const char *promise);

/* Puts a line into this thread's column of the report. */
void note(const char *text);

/* Lets a wait for events time out. Otherwise it never does, so no timer can hide a lost wakeup. */
void allow_timers(void);

/* Connects a client to the one listener, and returns its socket. */
int dial(void);

/* Whether any socket has been made to close with a reset. */
bool was_reset(void);

/* Makes each allocation of the calling thread fail, or work again. */
void run_out_of_memory(bool yes);

/* Whether this block from malloc has been freed. No block is used twice in a run. */
bool is_freed(const void *block);

#endif
