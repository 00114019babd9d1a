/* The faults, captures and sockets of unit.h. */
#include "unit.h"

#include <fcntl.h>
#include <netinet/in.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>

void start_failing(enum call call, int error) {
    inject(inject_self, call, (struct fault){.error = error});
}

void stop_failing(enum call call) {
    inject_clear(inject_self, call);
}

/* What runs after a test, such as gcov writing its counts, needs malloc to work. */
static void let_malloc_work(void) {
    stop_failing(CALL_ALLOC);
}

__attribute__((constructor)) static void arrange_for_the_exit(void) {
    atexit(let_malloc_work);
}

struct resources resources_in_use(void) {
    return (struct resources){inject_self->heap_bytes, proc_descriptors(getpid())};
}

int fail_each_call(enum call call, int error, int (*attempt)(void)) {
    const struct resources before = resources_in_use();
    const bool vital =
        call == CALL_PTHREAD_CREATE || call == CALL_EVENTFD || call == CALL_EPOLL_CREATE;
    int failures = 0;
    for (int skip = 0;; skip++) {
        inject(inject_self, call, (struct fault){.error = error, .skip = skip, .times = 1});
        const int got = attempt();
        stop_failing(call);
        const bool struck = inject_struck(inject_self, call) > 0;
        check(got == 0 || (struck && got == error), "success, or the error that call %d met: %s",
              "%s", skip + 1, struck ? strerror(error) : "none", strerror(got));
        check(got != 0 || !struck || !vital, "a failure, since call %d failed", "success",
              skip + 1);
        expect_no_leak(before);
        if (!struck)
            return failures;
        failures += got != 0;
    }
}

bool is_fatal(void (*action)(void)) {
    const pid_t child = fork();
    expect(child >= 0);
    if (child == 0) {
        setrlimit(RLIMIT_CORE, &(struct rlimit){0});
        capture_begin(STDERR_FILENO); /* the report is expected, and would only alarm */
        action();
        _exit(EXIT_SUCCESS);
    }
    int status;
    expect(waitpid(child, &status, 0) == child);
    return status != 0;
}

static struct {
    int fd, original, file;
    char text[8192];
} capture;

void capture_begin(int fd) {
    fflush(NULL);
    capture.fd = fd;
    capture.original = dup(fd);
    capture.file = memfd_create("capture", 0);
    expect(fcntl(capture.file, F_SETFL, O_APPEND) == 0 && dup2(capture.file, fd) == fd);
}

const char *capture_end(void) {
    fflush(NULL);
    dup2(capture.original, capture.fd);
    const ssize_t length = pread(capture.file, capture.text, sizeof capture.text - 1, 0);
    capture.text[length > 0 ? length : 0] = '\0';
    close(capture.original);
    close(capture.file);
    return capture.text;
}

int occurrences(const char *text, const char *part) {
    int count = 0;
    for (const char *at = strstr(text, part); at != NULL; at = strstr(at + 1, part))
        count++;
    return count;
}

int warnings_in(const char *log) {
    return occurrences(log, "WARN") + occurrences(log, "ERROR");
}

bool is_open(int fd) {
    return fcntl(fd, F_GETFD) >= 0;
}

bool thread_exists(pid_t tid) {
    return tgkill(getpid(), tid, 0) == 0;
}

void use_one_cpu(void) {
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET((size_t)sched_getcpu(), &one);
    expect(sched_setaffinity(0, sizeof one, &one) == 0);
}

struct pair tcp_pair_open(void) {
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    const int listener = socket(AF_INET, SOCK_STREAM, 0);
    expect(bind(listener, (struct sockaddr *)&address, size) == 0 && listen(listener, 1) == 0 &&
           getsockname(listener, (struct sockaddr *)&address, &size) == 0);
    struct pair pair = {.client = client_connect_port(ntohs(address.sin_port))};
    pair.server = accept4(listener, NULL, NULL, SOCK_NONBLOCK);
    expect(pair.server >= 0);
    close(listener);
    return pair;
}

struct pair unix_pair_open(void) {
    int ends[2];
    expect(socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, ends) == 0);
    return (struct pair){ends[0], ends[1]};
}

/* A linear congruential generator. Its high bits are the random ones. */
size_t random_below(uint64_t *state, size_t limit) {
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (size_t)(*state >> 33) % limit;
}
