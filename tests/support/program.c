/* The main of a test program, which lists its tests or runs one of them in its own process.
 *
 * Criterion's workers cannot start under ThreadSanitizer, and count a leak as a pass. So the
 * runner starts this plain program for each test. The same command runs a test in a debugger. */
#include "assertions.h"
#include "server.h"
#include "stack.h"
#include "test.h"
#include "verdict.h"

#include <err.h>
#include <errno.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>

enum { DEFAULT_TIMEOUT_SECONDS = 20 };

static const struct test_mode modes[] = {
    {MODE_DEFAULT, 1, "default", ""},
    {MODE_EDGE, 3, "edge", "--edge-triggered"},
    {MODE_POLL, 4, "poll", "--poller poll"},
    {MODE_NO_THREADS, 6, "no-threads", "--threads 0"},
    {MODE_REUSEPORT, 6, "reuseport", "--accept reuseport"},
    {MODE_EXCLUSIVE, 6, "exclusive", "--accept exclusive"},
    {MODE_EDGE_EXCLUSIVE, 6, "edge-exclusive", "--accept exclusive --edge-triggered"},
};

static const struct test_mode *current_mode;
static enum verdict *verdict;
static const char *started_as;
static double began_at;
static bool winding_up;

/* Moves to a new directory in scratch/, beside the program, before any code under test has run.
 * The servers inherit it, so whatever they write or delete there harms nothing. */
static void enter_scratch_directory(void) {
    static char program[PATH_MAX];
    char path[PATH_MAX + sizeof "/scratch/XXXXXX"];
    if (!realpath("/proc/self/exe", program))
        err(2, "/proc/self/exe");
    program_invocation_name = program;
    const int length =
        sprintf(path, "%.*s/scratch", (int)(strrchr(program, '/') - program), program);
    mkdir(path, 0777);
    sprintf(path + length, "/XXXXXX");
    if (!mkdtemp(path) || chdir(path) < 0)
        err(2, "%s", path);
}

__attribute__((constructor(101))) static void prepare(void) {
    verdict = verdict_take();
    started_as = program_invocation_name;
    enter_scratch_directory();
}

const struct test_mode *test_mode(void) {
    return current_mode;
}

double test_patience(void) {
    const char *seconds = getenv("TEST_PATIENCE");
    return seconds ? strtod(seconds, NULL) : 8;
}

double test_now(void) {
    struct timespec now;
    inject_exempt = true;
    clock_gettime(CLOCK_MONOTONIC, &now);
    inject_exempt = false;
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

void test_sleep(double seconds) {
    struct timespec left = {.tv_sec = (time_t)seconds};
    left.tv_nsec = (long)((seconds - (double)left.tv_sec) * 1e9);
    while (nanosleep(&left, &left) < 0 && errno == EINTR)
        continue;
}

/* Patterns are separated by commas or spaces. Each is a glob for the suite, the name or both. */
static bool matches(const struct criterion_test *test, const char *patterns) {
    if (*patterns == '\0')
        return true;
    char *copy = strdup(patterns);
    char *rest = copy;
    bool found = false;
    for (const char *glob; !found && (glob = strsep(&rest, ", "));)
        found = fnmatch(glob, test->data->identifier_, 0) == 0 ||
                fnmatch(glob, test->category, 0) == 0 || fnmatch(glob, test->name, 0) == 0;
    free(copy);
    return found;
}

static bool applies(const struct test_spec *spec, const struct test_mode *mode) {
    return test_step >= spec->first && (spec->last == 0 || test_step <= spec->last) &&
           test_step >= mode->first && (spec->modes == 0 || (spec->modes & mode->bit));
}

/* Prints a line of the runner's plan. */
static void list(const struct criterion_test *test, const struct test_spec *spec) {
    const int timeout =
        test->data->timeout > 0 ? (int)test->data->timeout : DEFAULT_TIMEOUT_SECONDS;
    printf("%s/%s\t%s\t%d\t%d\t%s\t%s\t%s:%u\n", test->category, test->name, current_mode->name,
           spec->first, timeout, started_as, spec->did ? spec->did : "", test->data->file_,
           test->data->line_);
}

/* A test that ends while it is capturing stderr would take the last words with it. Its
 * children, which lead no group, are meant to crash unheard. */
static void print_last_words(void) {
    static char captured[4000];
    struct stat out, err;
    if (fstat(STDOUT_FILENO, &out) == 0 && fstat(STDERR_FILENO, &err) == 0 &&
        out.st_ino != err.st_ino && getenv(STACK_VARIABLE) && getpid() == getpgrp()) {
        const ssize_t size = pread(STDERR_FILENO, captured, sizeof captured, 0);
        syscall(SYS_write, STDOUT_FILENO, captured, size > 0 ? size : 0);
        dup2(STDOUT_FILENO, STDERR_FILENO);
    }
}

static void describe_failure(bool hung) {
    if (winding_up)
        dprintf(STDOUT_FILENO, "when:     the test's own checks had passed\n");
    print_last_words();
    server_describe_all(hung);
}

static void describe_hang(void) {
    describe_failure(true);
}

/* Leaves by _exit, since a leak report about a test that was cut short would only mislead. */
void criterion_abort_test(void) {
    const bool waited_in_vain = test_now() - began_at >= test_patience();
    if (waited_in_vain)
        stack_print_others();
    describe_failure(waited_in_vain);
    _exit(EXIT_FAILURE);
}

__attribute__((format(printf, 1, 2))) void criterion_skip_test(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vdprintf(STDOUT_FILENO, format, arguments);
    va_end(arguments);
    if (!assertions_failed())
        *verdict = VERDICT_SKIPPED;
    _exit(EXIT_SUCCESS);
}

static void run(const struct criterion_test *test) {
    if (test->data->disabled)
        criterion_skip_test("it is disabled\n");
    cr_assert(!test->data->signal && !test->data->exit_code,
              "a test cannot set .signal or .exit_code: use is_fatal, in tests/unit/unit.h");
    stack_after_crash = print_last_words;
    stack_after_hang = describe_hang;
    stack_catch(SIGPIPE);
    began_at = test_now();
    winding_up = false;
    if (test->data->init)
        test->data->init();
    test->test();
    if (test->data->fini)
        test->data->fini();
    winding_up = !assertions_failed();
    server_stop_all();
    if (assertions_failed())
        return;
    *verdict = VERDICT_PASSED;
    puts("passed");
    fflush(stdout);
}

/* Lists or runs the test under each mode that is wanted and applies. Returns how many did. */
static int visit(const struct criterion_test *test, const char *mode_name, bool listing) {
    const struct test_spec *spec = test->data->data;
    if (!spec) {
        fprintf(stderr, "%s does not name its first stage with FROM\n", test->data->identifier_);
        exit(2);
    }
    int count = 0;
    for (size_t i = 0; i < sizeof modes / sizeof *modes; i++) {
        if (!applies(spec, &modes[i]) || (*mode_name && strcmp(mode_name, modes[i].name) != 0))
            continue;
        current_mode = &modes[i];
        if (listing)
            list(test, spec);
        else
            run(test);
        count++;
    }
    return count;
}

/* The linker marks the ends of the section in which Criterion's Test leaves its pointers. */
extern const struct criterion_test *const __start_cr_tst[] __attribute__((weak));
extern const struct criterion_test *const __stop_cr_tst[] __attribute__((weak));

int main(int argc, char **argv) {
    const bool listing = argc == 4 && strcmp(argv[1], "--list") == 0;
    if (argc != 3 && !listing) {
        fprintf(stderr, "usage: %s [--list] SUITE/NAME MODE\n", argv[0]);
        return 2;
    }
    int count = 0;
    for (const struct criterion_test *const *test = __start_cr_tst; test < __stop_cr_tst; test++)
        if (*test && matches(*test, argv[argc - 2]))
            count += visit(*test, argv[argc - 1], listing);
    if (count == 0 && !listing) {
        fprintf(stderr, "No test %s runs under the mode %s in this stage.\n", argv[1], argv[2]);
        return 2;
    }
    return assertions_failed() ? EXIT_FAILURE : EXIT_SUCCESS;
}
