/* The functions through which Criterion's macros talk to a worker. A test program is no worker
 * (see program.c), so here they print to stdout, which the runner reads. */
#include "assertions.h"
#include "inject.h"
#include "test.h"

#include <criterion/logging.h>
#include <criterion/options.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct criterion_options criterion_options;

static atomic_bool failed;

bool assertions_failed(void) {
    return failed;
}

int cr_asprintf(char **strp, const char *fmt, ...) {
    va_list arguments;
    va_start(arguments, fmt);
    inject_exempt = true;
    const int length = vasprintf(strp, fmt, arguments);
    inject_exempt = false;
    va_end(arguments);
    return length;
}

void cr_asprintf_free(char *buf) {
    free(buf);
}

char *cr_translate_assert_msg(int msg_index, ...) {
    va_list arguments;
    va_start(arguments, msg_index);
    const bool compared_text = msg_index == CRITERION_ASSERT_MSG_EXPR_AS_STRINGS_FALSE;
    const bool quotes_source = compared_text || msg_index == CRITERION_ASSERT_MSG_EXPR_FALSE;
    char message[1024] = "an assertion failed";
    if (quotes_source)
        snprintf(message, sizeof message, "expected: %.300s", va_arg(arguments, const char *));
    for (int i = 0; compared_text && i < 2; i++) {
        const char *text = va_arg(arguments, const char *);
        sprintf(message + strlen(message), "%s\"%.300s\"",
                i ? " and " : "\ncame:     ", text ? text : "(NULL)");
    }
    va_end(arguments);
    char *copy;
    return cr_asprintf(&copy, "%s", message) < 0 ? NULL : copy;
}

__attribute__((format(printf, 2, 3))) void cr_log(enum criterion_severity severity, const char *msg,
                                                  ...) {
    (void)severity;
    va_list arguments;
    va_start(arguments, msg);
    vdprintf(STDOUT_FILENO, msg, arguments);
    va_end(arguments);
    dprintf(STDOUT_FILENO, "\n");
}

void criterion_continue_test(void) {
}

void criterion_internal_test_setup(void) {
}

void criterion_internal_test_main(void (*fn)(void)) {
    fn();
}

void criterion_internal_test_teardown(void) {
}

void cri_asserts_passed_incr(void) {
}

void criterion_send_assert(struct criterion_assert_stats *stats) {
    if (stats->passed)
        return;
    failed = true;
    const char *in_tests = strstr(stats->file, "/tests/");
    dprintf(STDOUT_FILENO, "%s\nat:       %s:%u\n", stats->message,
            in_tests ? in_tests + 1 : stats->file, stats->line);
}
