/* Stands in for the body of each function that is still to be written.
 * The grader reads this line: oneloop edition 3 */
#ifndef ONELOOP_UNWRITTEN_H
#define ONELOOP_UNWRITTEN_H

#include <stdio.h>
#include <stdlib.h>

/* The other arguments are ignored: they keep the compiler from warning that they are unused. */
static inline _Noreturn void unwritten(const char *function, ...) {
    fprintf(stderr, "%s is not written yet\n", function);
    abort();
}

#endif
