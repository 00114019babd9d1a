/* Runs a program that may crash, hang or flood its output, and leaves nothing of it behind. */
#ifndef RUNNER_SUPERVISE_H
#define RUNNER_SUPERVISE_H

#include "../verdict.h"

#define MEMORY_LIMIT (2UL << 30)

enum ending { ENDED_BY_ITSELF, ENDED_FOR_TIME, ENDED_FOR_MEMORY };

struct outcome {
    double seconds;
    enum ending ending;
    enum verdict verdict;
    int status;        /* as from waitpid */
    char output[9000]; /* stdout and stderr as printable text; of a long one, both ends */
};

void supervise(char *const argv[], int timeout_seconds, struct outcome *outcome);

#endif
