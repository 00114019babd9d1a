#include "command_line.h"

#include <ctype.h>
#include <getopt.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "address.h"
#include "clock.h"
#include "log.h"

enum { TABLE_SIZE = 60, HELP_SIZE = 128 }; /* so that no flag's index is '?' */

bool options_parse_number(const char *text, size_t max, size_t *number) {
    char *end;
    unsigned long long value = strtoull(text, &end, 10);
    *number = (size_t)value;
    return isdigit((unsigned char)text[0]) && *end == '\0' && value <= max;
}

static const char *set_host(void *host, const char *value) {
    struct address address;
    *(const char **)host = value;
    return address_parse(&address, value, 0) ? NULL : "a numeric IPv4 or IPv6 address";
}

static const char *set_port(void *port, const char *value) {
    size_t number;
    if (!options_parse_number(value, UINT16_MAX, &number))
        return "a number from 0 to 65535";
    *(uint16_t *)port = (uint16_t)number;
    return NULL;
}

static const char *set_timeout(void *timeout, const char *value) {
    return clock_parse(value, timeout) ? NULL : "0, or 1e-6 to 1e9 seconds";
}

static const char *set_true(void *setting, const char *value) {
    (void)value;
    *(bool *)setting = true;
    return NULL;
}

static const char *set_poller(void *arg, const char *value) {
    const struct poller_ops **poller = arg;
    *poller = strcmp(value, "poll") == 0 ? &poller_poll : &poller_epoll;
    return strcmp(value, (*poller)->name) == 0 ? NULL : "epoll or poll";
}

static const char *set_verbose(void *arg, const char *value) {
    (void)arg;
    (void)value;
    log_set_level(LOG_LEVEL_DEBUG);
    return NULL;
}

static void print_help(const char *program, const struct flag *flags, size_t count) {
    printf("Usage: %s [FLAG]...\n", program);
    for (const struct flag *flag = flags; flag < flags + count; flag++) {
        int width = printf("  --%s %s", flag->name, flag->value != NULL ? flag->value : "");
        printf("%*s %s\n", width < 26 ? 26 - width : 0, "", flag->help);
    }
}

/* Applies the command line to fewer than TABLE_SIZE flags. Returns as options_parse does. */
static bool parse(const struct flag *flags, size_t count, int argc, char **argv, int *status) {
    /* For each flag, getopt_long is to return its index. */
    struct option table[TABLE_SIZE] = {0};
    for (size_t i = 0; i < count; i++)
        table[i] = (struct option){flags[i].name, flags[i].value != NULL, NULL, (int)i};
    optind = 0; /* makes getopt_long start afresh */
    int index;
    while ((index = getopt_long(argc, argv, "", table, NULL)) != -1) {
        if (index == '?') /* getopt_long has named the mistake */
            return false;
        const struct flag *flag = &flags[index];
        if (flag->apply == NULL) { /* --help */
            print_help(argv[0], flags, count);
            *status = 0;
            return false;
        }
        const char *wanted = flag->apply(flag->arg, optarg);
        if (wanted != NULL) {
            fprintf(stderr, "%s: --%s takes %s, not '%s'\n", argv[0], flag->name, wanted,
                    optarg != NULL ? optarg : "");
            return false;
        }
    }
    if (optind < argc)
        fprintf(stderr, "%s: '%s' is not a flag; try --help\n", argv[0], argv[optind]);
    return optind >= argc;
}

__attribute__((format(printf, 2, 3))) static const char *fill_in(char *text, const char *format,
                                                                 ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, HELP_SIZE, format, arguments);
    va_end(arguments);
    return text;
}

/* A line of help with the caller's default in it. It lasts until the end of the block. */
#define HELP(...) fill_in((char[HELP_SIZE]){0}, __VA_ARGS__)

bool options_parse(struct options *options, int argc, char **argv, int *status) {
    const char *host = options->host != NULL ? options->host : "none";
    const char *poller = options->poller != NULL ? options->poller->name : "none";
    const struct flag flags[] = {
        {"host", "ADDR", HELP("numeric address to listen on (%s)", host), set_host, &options->host},
        {"port", "N", HELP("port to listen on; 0 takes a free one (%d)", options->port), set_port,
         &options->port},
        {"idle-timeout", "SECONDS",
         HELP("close a connection idle for so long; 0 is never (%g)",
              (double)options->idle_timeout / CLOCK_SECOND),
         set_timeout, &options->idle_timeout},
        {"edge-triggered", NULL, "be told of a connection's readiness only when it changes",
         set_true, &options->edge_triggered},
        {"poller", "epoll|poll", HELP("how to wait for events (%s)", poller), set_poller,
         &options->poller},
        {"verbose", NULL, "log clients as they come and go, and their bytes", set_verbose, NULL},
        {"help", NULL, "show this text", NULL, NULL},
    };
    *status = 2;
    if (!parse(flags, sizeof flags / sizeof *flags, argc, argv, status))
        return false;
    const char *conflict = options_conflict(options);
    if (conflict != NULL)
        fprintf(stderr, "%s: %s\n", argv[0], conflict);
    return conflict == NULL;
}
