#include "common.h"

#include <fcntl.h>
#include <unistd.h>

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
