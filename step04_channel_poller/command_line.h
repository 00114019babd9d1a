/* The command line: flags, their help, and the messages for mistakes in them. */
#ifndef ONELOOP_COMMAND_LINE_H
#define ONELOOP_COMMAND_LINE_H

#include <stdbool.h>
#include <stddef.h>

#include "options.h"

/* All that there is to know about one flag. */
struct flag {
    const char *name;  /* "root" for --root */
    const char *value; /* what the help calls its value, such as "DIR"; NULL if it takes none */
    const char *help;
    /* Stores the value, or NULL, by way of arg. Returns NULL, or what the value should have been,
     * such as "a directory". */
    const char *(*apply)(void *arg, const char *value);
    void *arg;
};

/* Changes *options as the command line asks; --verbose sets the log's level. Returns true if the
 * program should go on. Otherwise it has printed the help or named the mistake, and the program
 * should exit with *status: 0 or 2. */
bool options_parse(struct options *options, int argc, char **argv, int *status);

/* Reads a whole number from 0 to max. Returns false for any other text, "-1", " 1" and "1x" too. */
bool options_parse_number(const char *text, size_t max, size_t *number);

#endif
