/* The load generator's command line. */
#include "load.h"

#include <arpa/inet.h>
#include <errno.h>
#include <getopt.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

enum { EXIT_USAGE = 2 };
enum { MAX_CLIENTS = 1000000, MAX_SIZE = 1 << 30, MAX_DEPTH = 1000, MAX_SECONDS = 3600 };

static const char help[] =
    "Usage: load MODE [OPTION]...\n"
    "Puts load on a server on this machine, and checks every byte that comes back.\n"
    "\n"
    "Modes for an echo server:\n"
    "  echo      Each client sends a message, waits for all of it to return, and repeats.\n"
    "  connect   Each client connects, has one message echoed, closes, and repeats.\n"
    "  idle      The clients connect and stay silent; with --size, after one echo each.\n"
    "  flood     Each client sends without reading. When the time is up, it reads it all back.\n"
    "\n"
    "Modes for other servers, which go in rounds:\n"
    "  chat      Each client says a line, and hears those of all the others.\n"
    "  get       Each client sets a key of its own once, and then GETs it.\n"
    "  publish   The clients SUBSCRIBE to a channel, and one more PUBLISHes to it.\n"
    "  fill      One client SETs a million keys, while another times its PINGs.\n"
    "  expire    The same for 500,000 keys; the PINGs are timed while those expire together.\n"
    "\n"
    "Options:\n"
    "  --host ADDR    The server's address: 127.x.x.x or ::1 only. Default 127.0.0.1.\n"
    "  --port N       The server's port. Default 7000.\n"
    "  --clients N    How many clients do this. Default 1; at most 1000000.\n"
    "  --idle N       Connect this many silent clients first. Default 0; at most 1000000.\n"
    "  --size BYTES   The size of a message. Default 64; at most 1 GiB.\n"
    "                 For flood, the most that a client sends. Default 256 MiB.\n"
    "  --depth N      In a round, send this many in one write. Default 1; at most 1000.\n"
    "  --seconds S    How long to go on. Fractions are allowed. Default 3; at most 3600.\n"
    "  --pid PID      The server's process: also report its CPU time and its memory.\n"
    "  --help         Show this text.\n"
    "\n"
    "Examples:\n"
    "  load echo --clients 4 --idle 1000\n"
    "  load idle --clients 10000 --seconds 60\n"
    "  load flood --pid \"$(pidof server)\"\n"
    "\n"
    "Each line of output is a name and a figure. Clients still waiting after 3 s of silence are\n"
    "counted as `unanswered`. The status is 1 if a connection fails, or a byte is wrong or is\n"
    "missing at the close; and 2 for a mistake on the command line.\n";

struct mode {
    const char *name;
    void (*run)(const struct plan *plan);
    size_t default_size;
};

static const struct mode modes[] = {
    {"echo", run_echo, 64},          {"connect", run_connect, 64}, {"idle", run_idle, 0},
    {"flood", run_flood, 256 << 20}, {"chat", run_chat, 64},       {"get", run_get, 64},
    {"publish", run_publish, 64},    {"fill", run_fill, 64},       {"expire", run_expire, 64},
};

void fail(const char *format, ...) {
    va_list args;
    va_start(args, format);
    fputs("load: ", stderr);
    vfprintf(stderr, format, args);
    fputc('\n', stderr);
    va_end(args);
    exit(EXIT_FAILURE);
}

static _Noreturn void refuse(const char *what, const char *value) {
    fprintf(stderr, "load: %s, not '%s'. Try --help.\n", what, value);
    exit(EXIT_USAGE);
}

static size_t parse_count(const char *flag, const char *text, long least, long most) {
    char *end;
    long value = strtol(text, &end, 10);
    if (end == text || *end != '\0' || value < least || value > most) {
        char what[80];
        snprintf(what, sizeof what, "%s takes a whole number from %ld to %ld", flag, least, most);
        refuse(what, text);
    }
    return (size_t)value;
}

static int64_t parse_duration(const char *text) {
    char *end;
    double seconds = strtod(text, &end);
    if (*end != '\0' || !(seconds >= 0.001 && seconds <= MAX_SECONDS))
        refuse("--seconds takes a number from 0.001 to 3600", text);
    return (int64_t)(seconds * NS_PER_SECOND);
}

/* Names are not looked up: one could resolve to another machine. */
static void set_server(struct plan *plan, const char *host, uint16_t port) {
    struct sockaddr_in v4 = {.sin_family = AF_INET, .sin_port = htons(port)};
    struct sockaddr_in6 v6 = {.sin6_family = AF_INET6, .sin6_port = htons(port)};
    if (inet_pton(AF_INET, host, &v4.sin_addr) == 1 &&
        ntohl(v4.sin_addr.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET)
        plan->server.v4 = v4;
    else if (inet_pton(AF_INET6, host, &v6.sin6_addr) == 1 && IN6_IS_ADDR_LOOPBACK(&v6.sin6_addr))
        plan->server.v6 = v6;
    else
        refuse("--host takes a loopback address, 127.x.x.x or ::1", host);
}

static struct plan parse_options(int argc, char **argv) {
    static const struct option options[] = {
        {"host", required_argument, NULL, 'H'},    {"port", required_argument, NULL, 'p'},
        {"clients", required_argument, NULL, 'c'}, {"idle", required_argument, NULL, 'i'},
        {"size", required_argument, NULL, 's'},    {"depth", required_argument, NULL, 'd'},
        {"seconds", required_argument, NULL, 't'}, {"pid", required_argument, NULL, 'P'},
        {"help", no_argument, NULL, 'h'},          {0},
    };
    struct plan plan = {.clients = 1, .depth = 1, .duration_ns = 3 * NS_PER_SECOND};
    const char *host = "127.0.0.1";
    uint16_t port = 7000;
    for (int option; (option = getopt_long(argc, argv, "", options, NULL)) != -1;) {
        switch (option) {
        case 'H':
            host = optarg;
            break;
        case 'p':
            port = (uint16_t)parse_count("--port", optarg, 1, UINT16_MAX);
            break;
        case 'c':
            plan.clients = parse_count("--clients", optarg, 1, MAX_CLIENTS);
            break;
        case 'i':
            plan.idle = parse_count("--idle", optarg, 0, MAX_CLIENTS);
            break;
        case 's':
            plan.size = parse_count("--size", optarg, 1, MAX_SIZE);
            break;
        case 'd':
            plan.depth = parse_count("--depth", optarg, 1, MAX_DEPTH);
            break;
        case 't':
            plan.duration_ns = parse_duration(optarg);
            break;
        case 'P':
            plan.pid = (pid_t)parse_count("--pid", optarg, 1, INT32_MAX);
            break;
        case 'h':
            fputs(help, stdout);
            exit(EXIT_SUCCESS);
        default: /* getopt_long has named the mistake. */
            fputs("Try --help.\n", stderr);
            exit(EXIT_USAGE);
        }
    }
    set_server(&plan, host, port);
    return plan;
}

static const struct mode *find_mode(const char *name) {
    for (size_t i = 0; i < sizeof modes / sizeof *modes; i++)
        if (strcmp(name, modes[i].name) == 0)
            return &modes[i];
    refuse("the mode is echo, connect, idle, flood, chat, get, publish, fill or expire", name);
}

static void allow_descriptors(size_t clients) {
    const rlim_t needed = clients + 8; /* The standard streams, epoll, and a file in /proc. */
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) < 0)
        fail("getrlimit: %s", strerror(errno));
    if (limit.rlim_max < needed)
        fail("%zu clients need %ju descriptors, but the hard limit (ulimit -Hn) is %ju", clients,
             (uintmax_t)needed, (uintmax_t)limit.rlim_max);
    limit.rlim_cur = limit.rlim_max;
    if (setrlimit(RLIMIT_NOFILE, &limit) < 0)
        fail("setrlimit: %s", strerror(errno));
}

int main(int argc, char **argv) {
    struct plan plan = parse_options(argc, argv);
    if (optind == argc) {
        fputs(help, stderr);
        return EXIT_USAGE;
    }
    const struct mode *mode = find_mode(argv[optind]);
    if (optind + 1 < argc)
        refuse("only options may follow the mode", argv[optind + 1]);
    if (plan.size == 0)
        plan.size = mode->default_size;

    allow_descriptors(plan.clients + plan.idle);
    setvbuf(stdout, NULL, _IOLBF, 0); /* A script may be waiting for the line `connected`. */
    mode->run(&plan);
    return EXIT_SUCCESS;
}
