/* The Criterion runner: `runner PLAN RESULTS JOBS`. A line of the plan is one test under one mode.
 * Each test becomes a Criterion test, whose worker supervises the test's program under each of its
 * modes. The runner holds none of the code under test, so that code cannot spoil the results. */
#include "../test.h"
#include "supervise.h"

#include <criterion/hooks.h>
#include <criterion/options.h>
#include <err.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

/* A broken stage must not take a full timeout for each of hundreds of runs. A test that took
 * SLOW_FAILURE seconds to fail is not run under further modes. Once such failures have cost
 * HURRY_AFTER seconds in all, the limits shrink, and after GIVE_UP_AFTER the rest fail unrun;
 * with TEST_ONE_HANG set, after the first. */
enum { SLOW_FAILURE = 2, HURRY_AFTER = 40, GIVE_UP_AFTER = 300, HURRIED_TIMEOUT = 6 };
#define HURRIED_PATIENCE "3"

enum { MAX_RUNS = 4096 };

struct run {
    char *id, *mode, *first, *timeout, *program, *did;
    char number[8]; /* Criterion starts tests in the order of their names */
    struct criterion_test test;
    struct criterion_test_extra_data data;
};

static struct run runs[MAX_RUNS + 1]; /* ends with one that has no id */
static size_t run_count;

/* A worker is a fresh process, so what it must know reaches it through the environment. */
static FILE *open_named_by(const char *variable, const char *how) {
    const char *path = getenv(variable);
    FILE *file = path ? fopen(path, how) : NULL;
    if (!file)
        err(2, "%s", path ? path : variable);
    return file;
}

static void read_plan(void) {
    FILE *plan = open_named_by("TEST_PLAN", "re");
    size_t capacity = 0;
    char *line = NULL;
    for (; getline(&line, &capacity, plan) > 0; line = NULL) {
        if (run_count == MAX_RUNS)
            errx(2, "a plan may hold %d runs", MAX_RUNS);
        struct run *run = &runs[run_count++];
        char **fields[] = {&run->id,      &run->mode,    &run->first,
                           &run->timeout, &run->program, &run->did};
        for (size_t i = 0; i < sizeof fields / sizeof *fields; i++)
            *fields[i] = strsep(&line, "\t\n");
        if (!run->did)
            errx(2, "line %zu of the plan is incomplete", run_count);
    }
    free(line);
    fclose(plan);
}

/* Keeps a message on one line: a newline becomes \n, and a backslash two. */
static void write_escaped(const char *text, FILE *file) {
    for (; *text; text++) {
        if (*text == '\n' || *text == '\\')
            fputc('\\', file);
        fputc(*text == '\n' ? 'n' : *text, file);
    }
}

static void write_labelled(const char *label, const char *text, FILE *file) {
    if (*text == '\0')
        return;
    fputs(label, file);
    write_escaped(text, file);
    if (text[strlen(text) - 1] != '\n')
        write_escaped("\n", file);
}

static void write_failure(const struct run *run, const struct outcome *outcome, FILE *file) {
    static const char no_end[] = "expected: the test ends\\ncame:     ";
    write_labelled("did:      ", run->did, file);
    if (outcome->ending == ENDED_FOR_MEMORY)
        fprintf(file, "%smore than %lu GiB of memory in use\\n", no_end, MEMORY_LIMIT >> 30);
    else if (outcome->ending == ENDED_FOR_TIME)
        fprintf(file, "%sa hang, cut off after %.0f s\\n", no_end, outcome->seconds);
    else if (WIFSIGNALED(outcome->status) && WTERMSIG(outcome->status) == SIGXFSZ)
        fprintf(file, "%sa flood of output\\n", no_end);
    else if (WIFSIGNALED(outcome->status))
        fprintf(file, "%sa crash (SIG%s)\\n", no_end, sigabbrev_np(WTERMSIG(outcome->status)));
    else if (*outcome->output == '\0' || WEXITSTATUS(outcome->status) != EXIT_FAILURE)
        fprintf(file, "%san exit with status %d\\n", no_end, WEXITSTATUS(outcome->status));
    write_labelled("", outcome->output, file);
}

/* Workers append side by side. The buffer holds any line, so each goes out in one write. */
static FILE *begin_result(const struct run *run, const char *result, double seconds) {
    static char buffer[4 * sizeof(struct outcome)];
    FILE *file = open_named_by("TEST_RESULTS", "ae");
    setvbuf(file, buffer, _IOFBF, sizeof buffer);
    fprintf(file, "%s\t%s\t%s\t%s\t%.3f\t%s\t", run->id, run->mode, run->first, result, seconds,
            run->program);
    return file;
}

static void end_result(FILE *file) {
    fputc('\n', file);
    if (fclose(file) != 0)
        err(2, "cannot write a result");
}

static int timeout_of(const struct run *run) {
    const int timeout = (int)strtol(run->timeout, NULL, 10);
    if (!getenv("TEST_HURRY") || timeout <= HURRIED_TIMEOUT)
        return timeout;
    return timeout / 4 > HURRIED_TIMEOUT ? timeout / 4 : HURRIED_TIMEOUT;
}

/* Runs the test under one mode and records the result. Returns whether it was slow to fail. */
static bool fails_slowly(const struct run *run) {
    struct outcome outcome;
    supervise((char *[]){run->program, run->id, run->mode, NULL}, timeout_of(run), &outcome);
    const bool skipped = outcome.verdict == VERDICT_SKIPPED;
    const bool failed = outcome.status != 0 || outcome.verdict == VERDICT_NONE;

    FILE *file = begin_result(run, failed ? "fail" : skipped ? "skip" : "pass", outcome.seconds);
    if (failed)
        write_failure(run, &outcome, file);
    else if (skipped)
        write_escaped(outcome.output, file);
    end_result(file);
    cr_expect(!failed, "%s fails under %s", run->id, run->mode);
    return failed && outcome.seconds >= SLOW_FAILURE;
}

static void run_every_mode(void) {
    read_plan();
    const char *excuse = getenv("TEST_GIVE_UP") ? "too many tests before it have hung" : NULL;
    const struct run *first = &runs[strtoul(criterion_current_test->name, NULL, 10)];
    for (const struct run *run = first; run->id && strcmp(run->id, first->id) == 0; run++) {
        if (excuse) {
            FILE *file = begin_result(run, "fail", 0);
            fprintf(file, "not run: %s", excuse);
            end_result(file);
        } else if (fails_slowly(run)) {
            excuse = "it has already failed under another mode";
        }
    }
    cr_assert(!excuse, "%s", excuse);
}

/* What the Test macro would have wrapped around a body known at compile time. */
static void work(void) {
    criterion_internal_test_setup();
    criterion_internal_test_main(run_every_mode);
    criterion_internal_test_teardown();
}

ReportHook(POST_TEST)(struct criterion_test_stats *stats) {
    static float seconds_lost;
    if (stats->test_status == CR_STATUS_FAILED && stats->elapsed_time >= SLOW_FAILURE)
        seconds_lost += stats->elapsed_time;
    if (seconds_lost > HURRY_AFTER) {
        setenv("TEST_HURRY", "1", 1);
        setenv("TEST_PATIENCE", HURRIED_PATIENCE, 1);
    }
    if (seconds_lost > GIVE_UP_AFTER || (seconds_lost > 0 && getenv("TEST_ONE_HANG")))
        setenv("TEST_GIVE_UP", "1", 1);
}

int main(int argc, char **argv) {
    if (argc != 4)
        errx(2, "usage: runner PLAN RESULTS JOBS");
    setenv("TEST_PLAN", argv[1], 1);
    setenv("TEST_RESULTS", argv[2], 1);
    fclose(open_named_by("TEST_RESULTS", "we"));
    read_plan();

    struct criterion_test_set *tests = criterion_initialize();
    for (struct run *run = runs; run < runs + run_count; run++) {
        if (run > runs && strcmp(run->id, run[-1].id) == 0)
            continue;
        run->data = (struct criterion_test_extra_data){.identifier_ = run->id, .file_ = ""};
        snprintf(run->number, sizeof run->number, "%04d", (int)(run - runs));
        run->test = (struct criterion_test){run->number, "stage", work, &run->data};
        criterion_register_test(tests, &run->test);
    }
    criterion_options.jobs = strtoul(argv[3], NULL, 10);
    criterion_options.measure_time = true;
    criterion_options.logging_threshold = CRITERION_LOG_LEVEL_QUIET;
    criterion_run_all_tests(tests);
    criterion_finalize(tests);
    return 0;
}
