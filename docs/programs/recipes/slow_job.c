/* A slow job: each digit that a client sends has a worker sleep for that many
 * tenths of a second, and then comes back. Any other byte comes back at once. */
#include <errno.h>
#include <oneloop/log.h>
#include <oneloop/service.h>
#include <stdlib.h>
#include <string.h>

#include "worker_pool.h"

struct client {
    bool busy; /* a worker has its job */
};

struct nap {
    struct job job;
    char digit;
};

/* On a worker. */
static void work(struct job *job) {
    const struct nap *nap = (struct nap *)job;
    worker_pool_sleep(job->pool, (nap->digit - '0') * CLOCK_SECOND / 10);
}

/* Back on the connection's loop. */
static void done(struct job *job) {
    const struct nap *nap = (struct nap *)job;
    struct client *client = job->conn->data;
    client->busy = false;
    connection_send(job->conn, &nap->digit, 1);
    connection_resume_reading(job->conn);
}

static void start_job(struct connection *conn, char digit) {
    static const char refusal[] = "error: no room for the job\n";
    struct client *client = conn->data;
    struct nap *nap = malloc(sizeof *nap);
    if (nap != NULL) {
        *nap = (struct nap){.job = {.conn = conn, .work = work, .done = done}, .digit = digit};
        client->busy = worker_pool_submit(connection_context(conn), &nap->job);
    }
    if (!client->busy) {
        free(nap);
        connection_send(conn, refusal, strlen(refusal));
    }
}

static void on_message(struct connection *conn, struct buffer *input, int64_t received) {
    (void)received;
    const struct client *client = conn->data;
    while (conn->state == CONNECTION_CONNECTED) {
        if (client->busy || connection_is_backed_up(conn)) {
            connection_pause_reading(conn);
            return;
        }
        if (buffer_length(input) == 0)
            return;
        char byte = buffer_data(input)[0];
        buffer_consume(input, 1);
        if (byte >= '0' && byte <= '9')
            start_job(conn, byte);
        else
            connection_send(conn, &byte, 1);
    }
    buffer_consume(input, buffer_length(input));
}

/* There are two reasons to pause, and this ends only one of them. */
static void on_write_complete(struct connection *conn) {
    const struct client *client = conn->data;
    if (!client->busy)
        connection_resume_reading(conn);
}

static void on_connection(struct connection *conn) {
    conn->data = calloc(1, sizeof(struct client));
    if (conn->data == NULL)
        connection_abort(conn);
}

static void on_close(struct connection *conn) {
    free(conn->data);
}

static const struct protocol protocol = {
    .on_connection = on_connection,
    .on_message = on_message,
    .on_write_complete = on_write_complete,
    .on_close = on_close,
};

int main(int argc, char **argv) {
    struct worker_pool pool;
    struct tcp_server server = {
        .options = options_default(), .protocol = &protocol, .context = &pool};
    int status;
    if (!options_parse(&server.options, argc, argv, &status))
        return status;

    if (!worker_pool_start(&pool, 4, 64)) {
        log_error("cannot start the workers: %s", strerror(errno));
        return 1;
    }
    status = service_run(&server);
    worker_pool_stop(&pool); /* last: the stop needs the workers, to finish the jobs under way */
    return status;
}
