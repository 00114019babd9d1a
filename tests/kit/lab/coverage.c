/* Notes which blocks of the learner's code each test runs, for suspect.awk. The compiler calls
 * __sanitizer_cov_trace_pc in each. The notes are a mapped file, so that a crash or a kill loses
 * none: $LAB_COVERAGE/SUITE.NAME.MODE.PROGRAM, which the test shares with its children. */
#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { SLOTS = 8191 }; /* a prime; with the clock the file has 64 KiB, as suspect.awk expects */

static struct {
    struct {
        atomic_uint address, time; /* the program is linked at a fixed, low address */
    } blocks[SLOTS];
    atomic_ullong clock;
} * notes;

/* It makes its system calls past the tests' wrappers, which count them. */
__attribute__((constructor)) static void open_notes(int argc, char **argv) {
    char path[4096];
    const char *directory = getenv("LAB_COVERAGE");
    if (argc == 3 && strchr(argv[1], '/') && directory && !getenv("LAB_TEST")) {
        snprintf(path, sizeof path, "%s.%s", argv[1], argv[2]);
        path[strcspn(path, "/")] = '.';
        setenv("LAB_TEST", path, 1);
    }
    const char *test = getenv("LAB_TEST");
    if (!directory || !test)
        return;
    snprintf(path, sizeof path, "%s/%s.%s", directory, test, program_invocation_short_name);
    const int fd = (int)syscall(SYS_openat, AT_FDCWD, path, O_RDWR | O_CREAT, 0666);
    if (fd >= 0 && ftruncate(fd, sizeof *notes) == 0) {
        void *mapped = mmap(NULL, sizeof *notes, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
        notes = mapped == MAP_FAILED ? NULL : mapped;
    }
    syscall(SYS_close, fd);
}

void __sanitizer_cov_trace_pc(void);

void __sanitizer_cov_trace_pc(void) {
    const unsigned address = (unsigned)(uintptr_t)__builtin_return_address(0);
    for (unsigned tries = 0; notes && tries < SLOTS; tries++) {
        const unsigned slot = (address + tries) % SLOTS;
        unsigned found = notes->blocks[slot].address;
        if (found == 0 &&
            atomic_compare_exchange_strong(&notes->blocks[slot].address, &found, address))
            found = address;
        if (found == address) {
            atomic_store_explicit(&notes->blocks[slot].time, (unsigned)++notes->clock,
                                  memory_order_relaxed);
            return;
        }
    }
}
