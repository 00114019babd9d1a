/* An HTTP/1.1 server. This file puts the parts together; http_routes.h says what it answers. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "http_routes.h"
#include "log.h"
#include "service.h"

enum { WORKERS = 4, MAX_WAITING_JOBS = 64, IDLE_SECONDS = 30 };

static int run(struct http_service *service) {
    size_t threads = service->server.options.threads;
    size_t loop_count = threads > 0 ? threads : 1;
    service->loops = calloc(loop_count, sizeof *service->loops);
    if (service->loops == NULL ||
        !worker_pool_start(&service->workers, WORKERS, MAX_WAITING_JOBS)) {
        log_error("cannot start: %s", strerror(errno));
        free(service->loops);
        return 1;
    }
    int status = service_run(&service->server);
    worker_pool_stop(&service->workers); /* only now, when no loop can submit a job */
    free(service->loops);
    return status;
}

int main(int argc, char **argv) {
    struct http_service service = {
        .server = {.options = options_default(), .protocol = &http_protocol, .context = &service},
        .route = http_route,
    };
    service.server.options.idle_timeout = IDLE_SECONDS * CLOCK_SECOND;
    service.server.options.gather_writes = true;
    int status;
    if (!options_parse(&service.server.options, argc, argv, &status))
        return status;
    /* A client that has its last reply gains nothing by talking on. */
    service.server.options.linger = service.server.options.idle_timeout;
    return run(&service);
}
