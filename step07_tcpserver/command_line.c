#include "command_line.h"

#include <ctype.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "address.h"
#include "clock.h"
#include "log.h"
#include "options.h"

static const struct option flags[] = {
    {"host", required_argument, NULL, 'H'},
    {"port", required_argument, NULL, 'p'},
    {"idle-timeout", required_argument, NULL, 'i'},
    {"edge-triggered", no_argument, NULL, 'e'},
    {"poller", required_argument, NULL, 'P'},
    {"threads", required_argument, NULL, 't'},
    {"accept", required_argument, NULL, 'a'},
    {"high-water-mark", required_argument, NULL, 'w'},
    {"stop-limit", required_argument, NULL, 's'},
    {"verbose", no_argument, NULL, 'v'},
    {"help", no_argument, NULL, 'h'},
    {NULL, 0, NULL, 0}, /* ends the table */
};

/* For the program's own flag i, getopt_long returns FIRST_OWN + i, which is no letter. */
enum { FIRST_OWN = 256, TABLE_SIZE = sizeof flags / sizeof *flags + OPTIONS_MAX_FLAGS };

/* Fills a zeroed table with our flags and then the program's. Returns false after naming a
 * mistake. */
static bool join_flags(struct option *table, const struct flag *own, size_t count,
                       const char *program) {
    if (count > OPTIONS_MAX_FLAGS) {
        fprintf(stderr, "%s: a program can add at most %d flags\n", program, OPTIONS_MAX_FLAGS);
        return false;
    }
    memcpy(table, flags, sizeof flags);
    for (size_t i = 0; i < count; i++) {
        struct option *entry = table;
        while (entry->name != NULL && strcmp(entry->name, own[i].name) != 0)
            entry++;
        if (entry->name != NULL) {
            fprintf(stderr, "%s: the flag --%s is defined twice\n", program, own[i].name);
            return false;
        }
        int has_value = own[i].value != NULL ? required_argument : no_argument;
        *entry = (struct option){own[i].name, has_value, NULL, FIRST_OWN + (int)i};
    }
    return true;
}

static void print_flag(const struct flag *flag) {
    int width = printf("  --%s %s", flag->name, flag->value != NULL ? flag->value : "");
    printf("%*s %s\n", width < 26 ? 26 - width : 0, "", flag->help);
}

static void print_help(const char *program, const struct options *defaults, const struct flag *own,
                       size_t count) {
    static const char *const accept_names[] = {"main", "reuseport", "exclusive"};
    printf("Usage: %s [FLAG]...\n", program);
    for (size_t i = 0; i < count; i++)
        print_flag(&own[i]);
    printf("  --host ADDR              numeric address to listen on (%s)\n", defaults->host);
    printf("  --port N                 port to listen on; 0 takes a free one (%d)\n",
           defaults->port);
    printf("  --idle-timeout SECONDS   close a connection idle for so long; 0 is never (%g)\n",
           (double)defaults->idle_timeout / CLOCK_SECOND);
    printf("  --edge-triggered         be told of a connection's readiness only when it changes\n");
    printf("  --poller epoll|poll      how to wait for events (%s)\n", defaults->poller->name);
    printf("  --threads N              I/O threads; 0 serves on the main loop (%zu)\n",
           defaults->threads);
    printf("  --accept HOW             main, reuseport or exclusive (%s)\n",
           accept_names[defaults->accept]);
    printf("  --high-water-mark BYTES  waiting output at which a client counts as slow (%zu)\n",
           defaults->high_water_mark);
    printf("  --stop-limit SECONDS     how long a stop waits for the replies under way (%g)\n",
           (double)defaults->stop_limit / CLOCK_SECOND);
    printf("  --verbose                log clients as they come and go, and their bytes\n");
    printf("  --help                   show this text\n");
}

/* Reads a whole number from 0 to max. strtoull alone would also take "-1", " 1" and "1x". */
bool options_parse_number(const char *text, size_t max, size_t *number) {
    char *end;
    unsigned long long value = strtoull(text, &end, 10);
    *number = (size_t)value;
    return isdigit((unsigned char)text[0]) && *end == '\0' && value <= max;
}

/* Applies one flag. Returns NULL, or what the flag's value should have been. */
static const char *apply(struct options *options, int flag, const char *value) {
    switch (flag) {
    case 'H': {
        struct address address;
        options->host = value;
        return address_parse(&address, value, 0) ? NULL : "a numeric IPv4 or IPv6 address";
    }
    case 'p': {
        size_t port;
        if (!options_parse_number(value, UINT16_MAX, &port))
            return "a number from 0 to 65535";
        options->port = (uint16_t)port;
        break;
    }
    case 'i':
        return clock_parse(value, &options->idle_timeout) ? NULL : "0, or 1e-6 to 1e9 seconds";
    case 'e':
        options->edge_triggered = true;
        break;
    case 'P':
        options->poller = strcmp(value, "poll") == 0 ? &poller_poll : &poller_epoll;
        return strcmp(value, options->poller->name) == 0 ? NULL : "epoll or poll";
    case 't':
        return options_parse_number(value, 256, &options->threads) ? NULL
                                                                   : "a number from 0 to 256";
    case 'a':
        if (strcmp(value, "main") == 0)
            options->accept = ACCEPT_MAIN;
        else if (strcmp(value, "reuseport") == 0)
            options->accept = ACCEPT_REUSEPORT;
        else if (strcmp(value, "exclusive") == 0)
            options->accept = ACCEPT_EXCLUSIVE;
        else
            return "main, reuseport or exclusive";
        break;
    case 'w':
        if (!options_parse_number(value, 1 << 30, &options->high_water_mark) ||
            options->high_water_mark == 0)
            return "a number from 1 to 1073741824";
        break;
    case 's':
        if (!clock_parse(value, &options->stop_limit) || options->stop_limit == 0)
            return "1e-6 to 1e9 seconds";
        break;
    case 'v':
        log_set_level(LOG_LEVEL_DEBUG);
        break;
    }
    return NULL;
}

bool options_parse(struct options *options, int argc, char **argv, int *status) {
    return options_parse_with(options, NULL, 0, argc, argv, status);
}

bool options_parse_with(struct options *options, const struct flag *own, size_t count, int argc,
                        char **argv, int *status) {
    const struct options defaults = *options;
    *status = 2;
    struct option table[TABLE_SIZE] = {0};
    if (!join_flags(table, own, count, argv[0]))
        return false;
    optind = 0; /* makes getopt_long start afresh */
    int flag, index;
    while ((flag = getopt_long(argc, argv, "", table, &index)) != -1) {
        if (flag == '?') /* getopt_long has named the mistake */
            return false;
        if (flag == 'h') {
            print_help(argv[0], &defaults, own, count);
            *status = 0;
            return false;
        }
        size_t own_index = (size_t)flag - FIRST_OWN;
        const char *wanted;
        if (flag >= FIRST_OWN && own_index < count)
            wanted = own[own_index].apply(own[own_index].arg, optarg);
        else
            wanted = apply(options, flag, optarg);
        if (wanted != NULL) {
            fprintf(stderr, "%s: --%s takes %s, not '%s'\n", argv[0], table[index].name, wanted,
                    optarg != NULL ? optarg : "");
            return false;
        }
    }
    if (optind < argc) {
        fprintf(stderr, "%s: '%s' is not a flag; try --help\n", argv[0], argv[optind]);
        return false;
    }
    const char *conflict = options_conflict(options);
    if (conflict != NULL)
        fprintf(stderr, "%s: %s\n", argv[0], conflict);
    return conflict == NULL;
}
