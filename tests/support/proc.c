#include "proc.h"
#include "test.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static glob_t find(pid_t pid, const char *files) {
    char pattern[256];
    snprintf(pattern, sizeof pattern, "/proc/%d/%s", pid, files);
    glob_t paths;
    check(glob(pattern, GLOB_NOSORT, NULL, &paths) == 0, "a running server", "no %s", pattern);
    return paths;
}

const char *proc_read(pid_t pid, const char *files) {
    static char text[1 << 18] = "\n";
    size_t length = 1;
    glob_t paths = find(pid, files);
    for (size_t i = 0; i < paths.gl_pathc; i++) {
        FILE *file = fopen(paths.gl_pathv[i], "re");
        if (!file)
            continue; /* a thread has ended, or a descriptor has been closed */
        length += fread(text + length, 1, sizeof text - 1 - length, file);
        fclose(file);
    }
    globfree(&paths);
    text[length] = '\0';
    return text;
}

int proc_descriptors(pid_t pid) {
    glob_t paths = find(pid, "fd/*");
    const int count = (int)paths.gl_pathc;
    globfree(&paths);
    return count;
}

int proc_registrations(pid_t pid, unsigned flags) {
    int count = 0;
    for (const char *at = proc_read(pid, "fdinfo/*"); (at = strstr(at, " events:")); at++)
        count += (strtoul(at + strlen(" events:"), NULL, 16) & flags) == flags;
    return count;
}
