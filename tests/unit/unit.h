/* What the unit tests of every module share. */
#ifndef UNIT_H
#define UNIT_H

#include "support/client.h"
#include "support/inject.h"
#include "support/proc.h"
#include "support/test.h"

#include <errno.h>
#include <poll.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

/* FROM, with the modes that can make a difference to the module. */
#define ONCE(first, ...) FROM(first, .modes = MODE_DEFAULT, __VA_ARGS__)
#define EACH_POLLER(first, ...) FROM(first, .modes = MODE_DEFAULT | MODE_POLL, __VA_ARGS__)
#define EACH_TRIGGER(first, ...)                                                                   \
    FROM(first, .modes = MODE_DEFAULT | MODE_POLL | MODE_EDGE, __VA_ARGS__)

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

/* ---- Checks that quote the expression which went wrong ---- */

#define expect(condition) expect_at(HERE, (condition), #condition)
#define expect_equal(got, wanted) expect_equal_at(HERE, (long long)(got), wanted, #got)
#define expect_range(got, low, high) expect_range_at(HERE, (long long)(got), low, high, #got)
#define expect_text(got, wanted) expect_text_at(HERE, got, wanted, #got)
#define expect_contains(text, part) expect_contains_at(HERE, text, part)

/* Expects a call to have failed, with this errno. */
#define expect_error(failed, error) (errno = 0, expect_error_at(HERE, (failed), error, #failed))

/* Waits for something that another thread does. */
#define await(condition) check_eventually(condition, "%s", "it stayed false", #condition)

struct place {
    const char *file;
    unsigned line;
};
#define HERE ((struct place){__FILE__, __LINE__})

void expect_at(struct place place, bool holds, const char *source);
void expect_equal_at(struct place place, long long got, long long wanted, const char *source);
void expect_range_at(struct place place, long long got, long long low, long long high,
                     const char *source);
void expect_text_at(struct place place, const char *got, const char *wanted, const char *source);
void expect_contains_at(struct place place, const char *text, const char *part);
void expect_error_at(struct place place, bool failed, int error, const char *source);

/* ---- Notes: callbacks write down that they ran, and the test reads in what order ---- */

/* Adds a word. Any thread may. */
void note(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* A task that notes its argument, which is a string. */
void note_task(void *word);

/* Expects the words so far, with spaces between them, and forgets them. await_notes gives another
 * thread time to write them. */
#define expect_notes(wanted) expect_notes_at(HERE, wanted, 0)
#define await_notes(wanted) expect_notes_at(HERE, wanted, test_patience())
void expect_notes_at(struct place place, const char *wanted, double patience);

/* ---- Faults and leaks ---- */

/* Makes every such call in this process fail, until stop_failing. */
void start_failing(enum call call, int error);
void stop_failing(enum call call);

struct resources {
    long heap_bytes;
    int descriptors;
};

struct resources resources_in_use(void);
#define expect_no_leak(before) expect_no_leak_at(HERE, before)
void expect_no_leak_at(struct place place, struct resources before);

/* Runs attempt() with its first such call failing, then its second, and so on until it has none
 * left. attempt cleans up after itself and returns 0, or the errno with which it failed. Nothing
 * may leak, and none may succeed without its thread, eventfd or epoll. Returns how many of the
 * attempts failed. */
int fail_each_call(enum call call, int error, int (*attempt)(void));

/* Runs action() in a child process. Returns whether an assertion or a sanitizer ended it. */
bool is_fatal(void (*action)(void));

/* ---- Odds and ends ---- */

/* Collects what is written to a descriptor, such as STDERR_FILENO, between these two calls. The
 * text lasts until the next capture. */
void capture_begin(int fd);
const char *capture_end(void);

int occurrences(const char *text, const char *part);
int warnings_in(const char *log);

bool is_open(int fd);

/* Whether a thread of this process has that tid. */
bool thread_exists(pid_t tid);

/* Confines the calling thread, and those that it starts, to one CPU. There, a thread that is woken
 * often runs before the one that woke it has taken its next step. */
void use_one_cpu(void);

/* The two ends of a TCP connection on loopback. The server's is non-blocking. */
struct pair {
    int server, client;
};
struct pair tcp_pair_open(void);

/* A Unix socket pair, both ends non-blocking. What one end does, the other sees at once. */
struct pair unix_pair_open(void);

/* A number below limit. The same seed, in *state, always gives the same numbers. */
size_t random_below(uint64_t *state, size_t limit);

#endif
