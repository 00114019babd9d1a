#include "unit.h"

#include "log.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <pthread.h>
#include <stdio.h>
#include <time.h>

Test(log, drops_what_is_below_the_level,
     ONCE(1, .did = "logged at each level, by default and after raising the level")) {
    capture_begin(STDERR_FILENO);
    log_debug("hidden");
    log_info("shown");
    log_set_level(LOG_LEVEL_ERROR);
    log_warn("hidden");
    log_error("shown");
    const char *text = capture_end();
    expect_equal(occurrences(text, "shown\n"), 2);
    expect_equal(occurrences(text, "hidden"), 0);
    expect(log_enabled(LOG_LEVEL_ERROR) && !log_enabled(LOG_LEVEL_WARN));
}

Test(log, writes_time_level_and_message, ONCE(1, .did = "logged a warning with a number in it")) {
    capture_begin(STDERR_FILENO);
    log_warn("%d clients", 3);
    const char *text = capture_end();
    const char *shape = test_step >= 5 ? "??:??:??.??? WARN  \\[main] 3 clients\n"
                                       : "??:??:??.??? WARN  3 clients\n";
    check(fnmatch(shape, text, 0) == 0, "%s", "%s", shape, text);
}

Test(log, tells_the_time_of_day, ONCE(1, .did = "set the date to half past noon, and logged")) {
    setenv("TZ", "UTC", 1);
    tzset();
    const int64_t half_past_noon = 12 * 3600 + 30 * 60 + 1;
    inject_self->date_shift_ns = (half_past_noon - time(NULL)) * 1000000000;
    capture_begin(STDERR_FILENO);
    log_warn("lunch");
    const char *text = capture_end();
    check(strncmp(text, "12:30:", 6) == 0, "a line that begins with 12:30:", "%s", text);
}

Test(log, keeps_a_message_to_one_line,
     ONCE(1, .did = "logged control characters, and then 2,000 bytes")) {
    char long_text[2001] = "";
    memset(long_text, '#', sizeof long_text - 1);
    capture_begin(STDERR_FILENO);
    log_info("%s", "a\nb\033c");
    log_info("%s", long_text);
    const char *text = capture_end();
    expect_contains(text, "a?b?c\n");
    expect_equal(occurrences(text, "#"), 511);
    expect_equal(occurrences(text, "\n"), 2);
}

Test(log, leaves_errno_alone,
     ONCE(1, .did = "logged while stderr was closed, so that the write failed")) {
    capture_begin(STDERR_FILENO);
    close(STDERR_FILENO);
    errno = EMFILE;
    log_error("lost");
    const int errno_afterwards = errno;
    capture_end();
    expect_equal(errno_afterwards, EMFILE);
}

enum { LINES = 200, WRITERS = STEP >= 5 ? 3 : 1 };
static int log_pipe[2];
static char heard[64 * 1024];

static void *log_lines(void *arg) {
    for (int i = 0; i < LINES; i++)
        log_info("a line");
    return arg;
}

/* Makes stderr a small pipe, and logs more than it holds. */
static void flood_the_log(void) {
    capture_begin(STDERR_FILENO);
    dup2(log_pipe[1], STDERR_FILENO);
    close(log_pipe[1]);
    pthread_t writers[WRITERS];
    for (int i = 0; i < WRITERS; i++)
        expect(pthread_create(&writers[i], NULL, log_lines, NULL) == 0);
    for (int i = 0; i < WRITERS; i++)
        pthread_join(writers[i], NULL);
}

static void *read_slowly(void *arg) {
    ssize_t count;
    for (size_t size = 0; (count = read(log_pipe[0], heard + size, 1000)) > 0;
         size += (size_t)count)
        test_sleep(0.002);
    return arg;
}

Test(log, waits_for_a_slow_reader, ONCE(1, .did = "logged faster than a pipe was read")) {
    expect(pipe(log_pipe) == 0 && fcntl(log_pipe[1], F_SETPIPE_SZ, 2 * 4096) > 0);
    pthread_t reader;
    expect(pthread_create(&reader, NULL, read_slowly, NULL) == 0);
    flood_the_log();
    capture_end();
    pthread_join(reader, NULL);
    expect_equal(occurrences(heard, " a line\n"), WRITERS * LINES);
}

Test(log, counts_what_a_stuck_reader_misses,
     ONCE(1, .did = "logged into a pipe that nobody read, emptied it, and logged again")) {
    expect(pipe(log_pipe) == 0 && fcntl(log_pipe[1], F_SETPIPE_SZ, 2 * 4096) > 0);
    flood_the_log();
    const ssize_t size = read(log_pipe[0], heard, sizeof heard / 2);
    expect(size > 0);
    log_info("back");
    log_info("again");
    capture_end();
    expect(read(log_pipe[0], heard + size, 1000) > 0);
    char count[32];
    snprintf(count, sizeof count, "dropped %d lines",
             WRITERS * LINES - occurrences(heard, " a line\n"));
    expect_contains(heard + size, count);
    expect_equal(occurrences(heard, "dropped"), 1);
    expect_contains(heard + size, " back\n");
}

#if STEP >= 7
static void note_message(void *arg, enum log_level level, const char *message) {
    note("%s:%s:%s", (const char *)arg, level == LOG_LEVEL_WARN ? "warn" : "other", message);
    errno = EIO;
}

Test(log, goes_to_a_sink_if_there_is_one,
     ONCE(7,
          .did = "set a sink that changes errno, logged, took the sink away, and logged again")) {
    capture_begin(STDERR_FILENO);
    log_set_sink(note_message, (char[]){"own"});
    log_write(LOG_LEVEL_DEBUG, "hidden");
    errno = EMFILE;
    log_warn("first\n%d", 1);
    const int errno_afterwards = errno;
    log_set_sink(NULL, NULL);
    log_warn("second");
    const char *text = capture_end();
    expect_notes("own:warn:first?1");
    expect_equal(errno_afterwards, EMFILE);
    expect_equal(occurrences(text, "first"), 0);
    expect_contains(text, "second");
}
#endif
