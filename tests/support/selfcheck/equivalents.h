/* Makes a step use other calls for the same jobs. Injected faults must reach these too. */
#include <poll.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <time.h>

#define IN_TIME(ms) ((ms) < 0 ? NULL : &(struct timespec){(ms) / 1000, (ms) % 1000 * 1000000L})

#define recv(...) recvfrom(__VA_ARGS__, NULL, NULL)
#define send(...) sendto(__VA_ARGS__, NULL, 0)
#define poll(fds, count, ms) ppoll(fds, count, IN_TIME(ms), NULL)
#define epoll_wait(...) epoll_pwait(__VA_ARGS__, NULL)
#define epoll_create1(flags) epoll_create(1)
#undef CLOCK_MONOTONIC
#define CLOCK_MONOTONIC CLOCK_BOOTTIME
