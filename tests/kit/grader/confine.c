/* Usage: confine COMMAND...
 * Runs a command, and then ends every process that it started, in whatever process group. */
#include <err.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { FAILED = 125, SIGNALLED = 128 };

int main(int argc, char **argv) {
    prctl(PR_SET_CHILD_SUBREAPER, 1); /* orphans come to us, not to init */
    const pid_t command = argc > 1 ? fork() : -1;
    if (command == 0)
        execvp(argv[1], argv + 1);
    if (command <= 0)
        err(FAILED, "cannot start the command");
    signal(SIGINT, SIG_IGN); /* these reach the command too, and we must outlive it */
    signal(SIGTERM, SIG_IGN);
    signal(SIGHUP, SIG_IGN);
    int status = 0;
    while (wait(&status) != command)
        continue;

    do { /* the children of a killed child become ours, so this goes on until there are none */
        FILE *children = fopen("/proc/thread-self/children", "r");
        if (children == NULL)
            err(FAILED, "/proc/thread-self/children");
        for (char pid[16]; fscanf(children, "%15s", pid) == 1;)
            kill((pid_t)strtol(pid, NULL, 10), SIGKILL);
        fclose(children);
    } while (wait(NULL) > 0);
    return WIFEXITED(status) ? WEXITSTATUS(status) : SIGNALLED + WTERMSIG(status);
}
