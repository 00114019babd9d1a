/* What blackbox/command_line.c cannot see of the flags. */
#include "unit.h"

#include "command_line.h"
#include "log.h"

#include <stdio.h>

static struct options options;
static int status;

#if STEP >= 7
static struct flag own[OPTIONS_MAX_FLAGS + 1];
static size_t own_count;
#endif

/* Parses the words of line over the defaults. options.host may point into the copy made here. */
static bool parse(const char *line) {
    static char words[256];
    char *argv[16] = {0};
    int argc = 0;
    snprintf(words, sizeof words, "server %s", line);
    for (char *rest = words; rest != NULL;)
        argv[argc++] = strsep(&rest, " ");
    options = options_default();
    status = -1;
#if STEP >= 7
    if (own_count > 0)
        return options_parse_with(&options, own, own_count, argc, argv, &status);
#endif
    return options_parse(&options, argc, argv, &status);
}

static void expect_refused(const char *line, const char *named) {
    capture_begin(STDERR_FILENO);
    const bool accepted = parse(line);
    const char *message = capture_end();
    check(!accepted && status == 2, "\"%s\" is refused with status 2", "%s, with status %d", line,
          accepted ? "accepted" : "refused", status);
    expect_contains(message, named);
}

Test(options, host_and_port,
     ONCE(1, .did = "read the defaults, then --host, --port and --verbose, good and bad")) {
    expect_text(options_default().host, "127.0.0.1");
    expect_equal(options_default().port, 7000);
    expect(parse("--host ::1 --port 65535"));
    expect_text(options.host, "::1");
    expect_equal(options.port, 65535);
    expect(!log_enabled(LOG_LEVEL_DEBUG));
    expect(parse("--verbose --port=0"));
    expect_equal(options.port, 0);
    expect(log_enabled(LOG_LEVEL_DEBUG));
    expect_refused("--port=", "--port");
    expect_refused("--h", "ambiguous");
}

#if STEP >= 6
Test(options, help_shows_the_callers_accept_mode,
     ONCE(6, .did = "set the accept mode to reuseport, and parsed --help")) {
    char *argv[] = {(char[]){"server"}, (char[]){"--help"}, NULL};
    options = options_default();
    options.accept = ACCEPT_REUSEPORT;
    capture_begin(STDOUT_FILENO);
    options_parse(&options, 2, argv, &status);
    expect_contains(capture_end(), "(reuseport)");
}
#endif

#if STEP >= 7
Test(options, high_water_mark_and_limits,
     ONCE(7, .did = "read the default limits, and parsed --high-water-mark")) {
    expect_equal(options_default().high_water_mark, 1 << 20);
    expect_equal(options_default().max_overrun, 64 << 20);
    expect_equal(options_default().max_input, 16 << 20);
    expect_equal(options_default().linger, 0);
    expect(parse("--high-water-mark 1") && options.high_water_mark == 1);
}

Test(options, stop_limit, ONCE(7, .did = "parsed --stop-limit")) {
    expect(parse("--stop-limit 0.5"));
    expect_equal(options.stop_limit, 500000000);
    expect_equal(options_default().stop_limit, 2000000000);
    expect_refused("--stop-limit 0", "--stop-limit");
    expect_refused("--stop-limit soon", "--stop-limit");
}

Test(options, name_a_field_left_zero,
     ONCE(7, .did = "parsed no flag over options that are all 0")) {
    char *argv[] = {(char[]){"server"}, NULL};
    capture_begin(STDERR_FILENO);
    const bool go_on = options_parse(&(struct options){0}, 1, argv, &status);
    expect_contains(capture_end(), "options.host");
    expect(!go_on && status == 2);
}

static const char *set_depth(void *depth, const char *value) {
    return options_parse_number(value, 9, depth) ? NULL : "a digit";
}

static const char *set_quiet(void *quiet, const char *value) {
    *(bool *)quiet = value == NULL;
    return NULL;
}

Test(options, take_a_programs_own_flags,
     ONCE(7, .did = "added --depth N and --quiet, and parsed them, bad values and --help")) {
    size_t depth = 0;
    bool quiet = false;
    own[0] = (struct flag){"depth", "N", "how deep", set_depth, &depth};
    own[1] = (struct flag){"quiet", NULL, "say less", set_quiet, &quiet};
    own_count = 2;
    expect(parse("--depth 7 --port 80 --quiet"));
    expect(depth == 7 && quiet && options.port == 80);
    expect_refused("--depth 10", "--depth takes a digit, not '10'");
    expect_refused("--depth", "depth");
    expect_refused("--quiet=yes", "quiet");
    capture_begin(STDOUT_FILENO);
    expect(!parse("--help") && status == 0);
    const char *help = capture_end();
    expect_contains(help, "\n  --depth N                how deep\n");
    expect_contains(help, "\n  --quiet                  say less\n");
    expect_contains(help, "\n  --port N                 port");
}

Test(options, refuse_own_flags_that_cannot_work,
     ONCE(7, .did = "added as many flags as may be, one more, and one called --port")) {
    char names[COUNT_OF(own)][16];
    bool quiet = false;
    for (size_t i = 0; i < COUNT_OF(own); i++) {
        snprintf(names[i], sizeof names[i], "own%zu", i + 1);
        own[i] = (struct flag){names[i], NULL, "", set_quiet, &quiet};
    }
    own_count = OPTIONS_MAX_FLAGS;
    expect(parse("--own32") && quiet);
    own_count++;
    expect_refused("--own1", "at most 32");
    own_count = 1;
    own[0].name = "port";
    expect_refused("--port", "--port is defined twice");
}
#endif
