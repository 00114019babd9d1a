/* What every test needs: a way to say where it applies, checks that explain themselves, and waits
 * that end. docs/testing.md shows them in use. */
#ifndef SUPPORT_TEST_H
#define SUPPORT_TEST_H

#include <criterion/criterion.h>
#include <stdbool.h>

/* The ways to run a server. A stage has those whose flags it knows. */
enum {
    MODE_DEFAULT = 1 << 0,
    MODE_EDGE = 1 << 1,
    MODE_POLL = 1 << 2,
    MODE_NO_THREADS = 1 << 3,
    MODE_REUSEPORT = 1 << 4,
    MODE_EXCLUSIVE = 1 << 5,
    MODE_EDGE_EXCLUSIVE = 1 << 6,
};

struct test_mode {
    unsigned bit;
    int first; /* the first stage that has it */
    const char *name;
    const char *flags;
};

struct test_spec {
    int first;       /* the first stage that runs the test */
    int last;        /* the last, where a later layer replaces what it checks; 0 for none */
    unsigned modes;  /* the MODE_ bits to run under; 0 for all that the stage has */
    const char *did; /* shown on any failure: what the test does */
};

/* The third argument of Criterion's Test: FROM(3, .did = "..."). */
#define FROM(...) .data = (&(struct test_spec){.first = __VA_ARGS__})

/* The stage under test, and "address", "thread" or "" for its sanitizer. */
extern const int test_step;
extern const char test_sanitizer[];

/* The mode of this run. */
const struct test_mode *test_mode(void);

/* Ends the test as failed unless the condition holds. Two format strings follow, for what was
 * expected and what came, and then the arguments of both. Any thread may check. */
#define check(condition, expected, ...)                                                            \
    cr_assert(condition, "expected: " expected "\ncame:     " __VA_ARGS__)

/* Like check, but gives the condition test_patience() seconds to come true. */
#define check_eventually(condition, expected, ...)                                                 \
    do {                                                                                           \
        const double give_up_at = test_now() + test_patience();                                    \
        bool came_true;                                                                            \
        while (!(came_true = (condition)) && test_now() < give_up_at)                              \
            test_sleep(0.001);                                                                     \
        check(came_true, expected, __VA_ARGS__);                                                   \
    } while (0)

/* How many seconds to wait for something that should happen at once. */
double test_patience(void);

/* Seconds on a clock that injection does not touch. */
double test_now(void);

/* For showing that something does not happen. To wait until it does, use check_eventually. */
void test_sleep(double seconds);

#endif
