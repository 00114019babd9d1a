/* What has become of a server's standard descriptors. */
#include "common.h"

#include <fcntl.h>
#include <netinet/in.h>
#include <sys/resource.h>

static bool accepts_clients(const struct sockaddr_in *address) {
    const int fd = socket(AF_INET, SOCK_STREAM, 0);
    const bool connected = connect(fd, (const struct sockaddr *)address, sizeof *address) == 0;
    close(fd);
    return connected;
}

/* For a server that cannot say where it listens. A socket that is bound, but does not listen, keeps
 * a port from everyone but the server. */
static struct server *start_unheard(void (*prepare)(struct injector *injector)) {
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    const int keeper = socket(AF_INET, SOCK_STREAM, 0);
    cr_assert(bind(keeper, (struct sockaddr *)&address, sizeof address) == 0, "no free port");
    setsockopt(keeper, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int));
    getsockname(keeper, (struct sockaddr *)&address, &(socklen_t){sizeof address});

    char flags[32];
    snprintf(flags, sizeof flags, "--verbose --port %d", ntohs(address.sin_port));
    struct server *server = server_spawn((struct launch){.flags = flags, .prepare = prepare});
    server->port = ntohs(address.sin_port);
    check_eventually(accepts_clients(&address) || server_has_ended(server), "the server listens",
                     "it does not");
    check(!server_has_ended(server), "the server listens", "it has ended");
    close(keeper);
    return server;
}

static void break_the_pipes(struct injector *injector) {
    injector->standard[STDOUT_FILENO] = STANDARD_BROKEN_PIPE;
    injector->standard[STDERR_FILENO] = STANDARD_BROKEN_PIPE;
}

Test(signals, no_death_by_a_broken_log,
     ONCE(1, .did = "made stdout and stderr a pipe whose reader has gone")) {
    const struct server *server = start_unheard(break_the_pipes);
    expect_serving(server);
    expect_serving(server);
}

Test(signals, no_death_by_a_full_log,
     ONCE(1, .did = "let the log's file reach the limit that ulimit -f sets")) {
    const struct server *server = server_start("--verbose");
    cr_assert(prlimit(server->pid, RLIMIT_FSIZE, &(struct rlimit){1, 1}, NULL) == 0, "no prlimit");
    expect_serving(server);
    expect_serving(server);
}

Test(log, stalls_no_server_if_unread,
     FROM(1, .modes = MODE_DEFAULT | MODE_REUSEPORT,
          .did = "made the log a pipe that nobody reads, served clients, and stopped")) {
    int ends[2];
    cr_assert(pipe(ends) == 0 && fcntl(ends[1], F_SETPIPE_SZ, 4096) > 0, "no pipe");
    struct server *server = server_launch((struct launch){.flags = "--verbose", .log_fd = ends[1]});
    for (int i = 0; i < 50; i++)
        expect_serving(server);
    server_stop(server);
}

static void close_all_three(struct injector *injector) {
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        injector->standard[fd] = STANDARD_CLOSED;
}

Test(resources, no_socket_gets_a_standard_descriptor,
     ONCE(1, .did = "started the server with <&- >&- 2>&-, and connected")) {
    const struct server *server = start_unheard(close_all_three);
    const int client = connect_served(server);
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++) {
        char path[64], target[64] = "";
        snprintf(path, sizeof path, "/proc/%d/fd/%d", server->pid, fd);
        const bool is_open = readlink(path, target, sizeof target - 1) > 0;
        check(is_open && target[0] == '/', "descriptor %d is a file such as /dev/null", "it is %s",
              fd, is_open ? target : "free for the next client");
    }
    client_echo(client, "nothing but the echo\n");
    close(client);
}
