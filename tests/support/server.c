#include "server.h"
#include "proc.h"
#include "stack.h"
#include "test.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MAX_SERVERS = 128, MAX_WORDS = 32, LOG_SHOWN = 600, REPORT_SHOWN = 3000 };

static struct server servers[MAX_SERVERS];
static int server_count;

/* Output goes to files in memory, which never fill up and block the writer as a pipe would. */
static int memory_file(off_t size) {
    const int fd = memfd_create("test", MFD_CLOEXEC);
    cr_assert(fd >= 0 && ftruncate(fd, size) == 0, "memfd_create: %s", strerror(errno));
    fcntl(fd, F_SETFL, O_APPEND);
    return fd;
}

static const char *read_whole(int fd, char **text) {
    struct stat status;
    if (fstat(fd, &status) < 0)
        abort();
    free(*text);
    *text = calloc((size_t)status.st_size + 1, 1);
    if (!*text || pread(fd, *text, (size_t)status.st_size, 0) < 0)
        abort();
    return *text;
}

const char *server_output(struct server *server) {
    return read_whole(server->output_fd, &server->output);
}

const char *server_log(struct server *server) {
    return read_whole(server->log_fd, &server->log);
}

/* Runs in the child. The programs under test lie beside the test program. */
static _Noreturn void become_server(struct server *server, int injector_fd, int max_files) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    dup2(server->output_fd, STDOUT_FILENO);
    dup2(server->log_fd, STDERR_FILENO);
    const int shared_fd = STDERR_FILENO + 1;
    dup2(injector_fd, shared_fd);
    setenv(INJECTOR_VARIABLE, "3", 1);
    closefrom(shared_fd + 1);
    if (max_files)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){(rlim_t)max_files, (rlim_t)max_files});

    /* An ignored signal stays ignored across exec, and would hide a missing MSG_NOSIGNAL. */
    signal(SIGPIPE, SIG_DFL);
    signal(SIGINT, SIG_DFL);

    char *words[MAX_WORDS] = {strtok(server->command, " ")};
    for (int i = 1; i < MAX_WORDS - 1; i++)
        words[i] = strtok(NULL, " ");
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%.*s%s",
             (int)(strrchr(program_invocation_name, '/') + 1 - program_invocation_name),
             program_invocation_name, words[0]);
    execv(path, words);
    perror(path);
    _exit(127);
}

struct server *server_spawn(struct launch launch) {
    cr_assert(server_count < MAX_SERVERS, "a test may start %d servers", MAX_SERVERS);
    struct server *server = &servers[server_count];
    const char *mode = launch.bare ? "" : test_mode()->flags;
    const char *flags = launch.flags ? launch.flags : "";
    snprintf(server->command, sizeof server->command, "%s%s%s%s%s%s",
             launch.program ? launch.program : "server", launch.bare ? "" : " --port 0",
             *mode ? " " : "", mode, *flags ? " " : "", flags);
    server->output_fd = memory_file(0);
    server->log_fd = memory_file(0);

    const int injector_fd = memory_file(sizeof *server->injector);
    server->injector =
        mmap(NULL, sizeof *server->injector, PROT_READ | PROT_WRITE, MAP_SHARED, injector_fd, 0);
    cr_assert(server->injector != MAP_FAILED, "mmap: %s", strerror(errno));
    if (launch.prepare)
        launch.prepare(server->injector);

    server->pid = fork();
    cr_assert(server->pid >= 0, "fork: %s", strerror(errno));
    if (server->pid == 0) {
        if (launch.log_fd)
            server->log_fd = launch.log_fd;
        become_server(server, injector_fd, launch.max_files);
    }
    close(injector_fd);
    server_count++;
    return server;
}

bool server_has_ended(struct server *server) {
    if (!server->ended)
        server->ended = waitpid(server->pid, &server->status, WNOHANG) == server->pid;
    return server->ended;
}

/* Its line "listening on ...", once that is whole, or NULL. Other output may have come first. */
static const char *announcement(struct server *server) {
    const char *line = strstr(server_output(server), "listening on ");
    return line && strchr(line, '\n') ? line : NULL;
}

static void await_address(struct server *server) {
    check_eventually(announcement(server) || server_has_ended(server),
                     "the line \"listening on ADDRESS:PORT\" on stdout, flushed",
                     "no such line, so the test itself never began");

    const char *line = announcement(server) ? announcement(server) : server_output(server);
    char port[6];
    const bool parsed = sscanf(line, "listening on [%63[^]]]:%5[0-9]", server->host, port) == 2 ||
                        sscanf(line, "listening on %63[^:]:%5[0-9]", server->host, port) == 2;
    check(parsed, "the line \"listening on ADDRESS:PORT\" on stdout",
          "\"%.80s\", so the test itself never began", line);
    server->port = (int)strtol(port, NULL, 10);
}

struct server *server_launch(struct launch launch) {
    struct server *server = server_spawn(launch);
    await_address(server);
    return server;
}

struct server *server_start(const char *flags) {
    return server_launch((struct launch){.flags = flags});
}

static const char *fate(struct server *server) {
    static char text[128];
    if (!server_has_ended(server))
        return "is still running";
    if (WIFEXITED(server->status))
        snprintf(text, sizeof text, "exited with status %d", WEXITSTATUS(server->status));
    else if (WTERMSIG(server->status) == SIGXFSZ)
        return "was ended for flooding its output";
    else
        snprintf(text, sizeof text, "was killed by SIG%s", sigabbrev_np(WTERMSIG(server->status)));
    return text;
}

/* The start of the line on which a sanitizer's report begins, or NULL. */
static const char *find_report(const char *log) {
    const char *found = strstr(log, "runtime error:");
    if (!found)
        found = strstr(log, "Sanitizer");
    while (found && found > log && found[-1] != '\n')
        found--;
    return found;
}

void server_expect_exit(struct server *server, int status) {
    check_eventually(server_has_ended(server), "the server exits", "it goes on running");
    check(!find_report(server_log(server)), "no report from a sanitizer", "the one below");
    check(WIFEXITED(server->status) && WEXITSTATUS(server->status) == status,
          "the server exits with status %d", "it %s", status, fate(server));
    check(server->injector->bad_closes == 0, "each descriptor is closed once",
          "%ld closes of one that was not open", (long)server->injector->bad_closes);
}

void server_stop(struct server *server) {
    check(!server_has_ended(server), "the server runs until it is told to stop", "it %s",
          fate(server));
    server->injector->frozen_ns = 0; /* stopping may need its timers */
    kill(server->pid, SIGTERM);
    check_eventually(server_has_ended(server), "the server exits on SIGTERM", "it goes on running");
    server_expect_exit(server, 0);
}

int server_log_count(struct server *server, const char *text) {
    int count = 0;
    for (const char *at = server_log(server); (at = strstr(at, text)); at += strlen(text))
        count++;
    return count;
}

void server_expect_log(struct server *server, const char *text) {
    check_eventually(strstr(server_log(server), text), "\"%s\" in the log", "no such line", text);
}

int server_descriptors(const struct server *server) {
    return proc_descriptors(server->pid);
}

void server_expect_descriptors(const struct server *server, int count) {
    check_eventually(server_descriptors(server) == count, "the server holds %d descriptors",
                     "it holds %d", count, server_descriptors(server));
}

long server_resident(const struct server *server) {
    const char *second_field = strchr(proc_read(server->pid, "statm"), ' ');
    check(second_field, "a running server", "it has ended");
    return strtol(second_field, NULL, 10) * sysconf(_SC_PAGESIZE);
}

static long calls_made(const struct server *server) {
    long calls = 0;
    for (enum call call = 0; call < CALL_KINDS; call++)
        calls += inject_calls(server->injector, call);
    return calls;
}

/* A thread that spins is runnable even while a busy machine keeps it off the CPU. */
static bool is_asleep(const struct server *server) {
    for (const char *at = proc_read(server->pid, "task/*/stat"); (at = strstr(at, ") ")); at++)
        if (at[2] != 'S')
            return false;
    return true;
}

bool server_comes_up(struct server *server) {
    check_eventually(server_has_ended(server) || (announcement(server) && is_asleep(server)),
                     "the server listens or exits", "it does neither");
    if (server->ended)
        return false;
    await_address(server);
    return true;
}

static bool rests_a_while(const struct server *server) {
    siginfo_t info = {0};
    waitid(P_PID, (id_t)server->pid, &info, WEXITED | WNOHANG | WNOWAIT);
    check(info.si_pid == 0, "a running server", "it has ended");
    const long before = calls_made(server);
    if (!is_asleep(server))
        return false;
    test_sleep(0.02);
    return is_asleep(server) && calls_made(server) == before;
}

void server_expect_idle(const struct server *server) {
    check_eventually(rests_a_while(server), "the server sleeps, having nothing that it can do",
                     "it spins (%ld calls so far)", calls_made(server));
}

void server_stop_all(void) {
    for (int i = 0; i < server_count; i++) {
        if (!servers[i].ended)
            server_stop(&servers[i]);
        close(servers[i].output_fd);
        close(servers[i].log_fd);
    }
}

static void await_end(struct server *server, double seconds) {
    const double deadline = test_now() + seconds;
    while (!server_has_ended(server) && test_now() < deadline)
        test_sleep(0.001);
}

static void describe(struct server *server, bool hung) {
    /* A client sees a crash before the server has finished reporting it. */
    await_end(server, find_report(server_log(server)) ? 3 : 0.02);
    dprintf(STDOUT_FILENO, "server:   `%s` %s\n", server->command, fate(server));
    if (hung && !server->ended && getenv(STACK_VARIABLE)) {
        kill(server->pid, STACK_SIGNAL);
        await_end(server, 1);
    }

    const char *log = server_log(server);
    const char *stacks = strstr(log, STACK_MARK);
    const char *end = stacks ? stacks : log + strlen(log);
    const char *shown = find_report(log);
    if (!shown || shown > end)
        shown = end - log > LOG_SHOWN ? end - LOG_SHOWN : log;
    const int length = end - shown > REPORT_SHOWN ? REPORT_SHOWN : (int)(end - shown);
    if (length > 0)
        dprintf(STDOUT_FILENO, "its log:\n%.*s\n", length, shown);
    for (; stacks; stacks = strstr(stacks + 1, STACK_MARK))
        dprintf(STDOUT_FILENO, "%.*s\n", (int)strcspn(stacks, "\n"), stacks);
}

void server_describe_all(bool hung) {
    for (int i = 0; i < server_count; i++)
        if (!servers[i].ended || i == server_count - 1)
            describe(&servers[i], hung);
}
