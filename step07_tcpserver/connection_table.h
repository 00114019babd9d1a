/* Private. The open connections of one server on one loop, and what they share. Each loop has a
 * table of its own, so none needs a lock. */
#ifndef ONELOOP_CONNECTION_TABLE_H
#define ONELOOP_CONNECTION_TABLE_H

#include <sys/queue.h>

#include "event_loop.h"
#include "free_list.h"
#include "options.h"
#include "protocol.h"

struct connection_table {
    /* The server sets these, and zeroes the rest. */
    struct event_loop *loop;
    const struct options *options;
    void *context;

    /* Each open connection is on one of two lists (see queue(3)). It is dirty if it has output to
     * attend to at the end of the turn. */
    LIST_HEAD(connection_list, connection) clean, dirty;
    struct deferred turn_end;
    bool turn_end_due; /* turn_end has been given to event_loop_defer, and has not run */

    struct buffer scratch;      /* receives for every connection that has no input left over */
    struct free_list free_list; /* of connections */

    size_t unfinished; /* connections that are open, or whose on_close is still to come */
    bool stopping;
    atomic_bool drained; /* a stop has found nothing left to do; any thread may read it */
};

#endif
