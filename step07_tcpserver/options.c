#include "options.h"

#include "clock.h"

struct options options_default(void) {
    return (struct options){
        .host = "127.0.0.1",
        .port = 7000,
        .poller = &poller_epoll,
        .threads = 2,
        .high_water_mark = 1024 * 1024,
        .max_overrun = 64 * 1024 * 1024,
        .max_input = 16 * 1024 * 1024,
        .stop_limit = 2 * CLOCK_SECOND,
    };
}

const char *options_conflict(const struct options *options) {
    if (options->host == NULL || options->poller == NULL)
        return "options.host and options.poller must be set: begin with options_default()";
    if (options->high_water_mark == 0 || options->max_overrun == 0 || options->max_input == 0)
        return "options.high_water_mark, max_overrun and max_input must be above 0";
    if (options->stop_limit <= 0)
        return "options.stop_limit must be above 0";
    if (options->edge_triggered && options->poller != &poller_epoll)
        return "--edge-triggered needs --poller epoll";
    if (options->accept == ACCEPT_EXCLUSIVE && options->poller != &poller_epoll)
        return "--accept exclusive needs --poller epoll";
    return NULL;
}
