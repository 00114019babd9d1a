/* The protocol table. It differs from the library's recipe for request and reply in one way: it
 * never pauses. A client library writes a whole pipeline before it reads, so each side would wait
 * for the other. While replies wait, this goes on reading, and only keeps the requests back. */
#include <oneloop/log.h>

#include "kv.h"

enum {
    TURN_BUDGET = 64 * 1024
}; /* bytes of one client's requests, before the others have a turn */

/* Answers the first request in the input. Returns false if it has not all come yet. */
static bool answer(struct kv *kv, struct client *client) {
    struct buffer *input = &client->input;
    enum request_status status =
        request_parse(&kv->request, buffer_data(input), buffer_length(input));
    if (status == REQUEST_PARTIAL)
        return false;
    size_t size = kv->request.size; /* EXEC parses other requests in its place */
    kv->client = client;
    if (status == REQUEST_BAD)
        reply_error(&kv->reply, kv->request.error);
    else if (kv->request.count > 0)
        commands_run(kv);
    buffer_consume(input, size); /* only now, because the words point into it */

    if (kv->reply.size >= REPLY_BATCH || kv->own_messages.size > 0 || kv->own_messages.failed) {
        client_flush(client, &kv->reply);
        client_flush(client, &kv->own_messages);
    }
    if (status == REQUEST_BAD)
        client_end(client, &kv->reply); /* there is no telling where the next request begins */
    return true;
}

/* A small request can ask for a large reply, so this looks at the output before each. */
static void answer_some(struct kv *kv, struct client *client) {
    struct connection *conn = client->conn;
    size_t length = buffer_length(&client->input);
    while (conn->state == CONNECTION_CONNECTED) {
        if (connection_is_backed_up(conn))
            return; /* on_write_complete goes on */
        if (length - buffer_length(&client->input) > TURN_BUDGET) {
            if (!event_loop_run_after(connection_loop(conn), &client->next_turn, 0))
                client_drop(client, "no memory for a timer");
            return;
        }
        if (!answer(kv, client)) {
            if (client->finishing)
                client_end(client, &kv->reply);
            return;
        }
    }
    buffer_free(&client->input); /* input still arrives after a shutdown */
}

static void serve(void *arg) {
    struct client *client = arg;
    struct kv *kv = connection_context(client->conn);
    answer_some(kv, client);
    client_flush(client, &kv->reply);
    buffer_trim(&client->input);
    client_check_memory(client);
}

static void on_connection(struct connection *conn) {
    struct kv *kv = connection_context(conn);
    struct client *client = client_new(&kv->clients, conn);
    if (client == NULL) {
        log_warn("%s: no memory for a client", connection_name(conn).text);
        connection_abort(conn);
        return;
    }
    client->next_turn = (struct timer){.callback = serve, .arg = client};
    conn->data = client;
}

static void on_message(struct connection *conn, struct buffer *input, int64_t received) {
    (void)received;
    struct client *client = conn->data;
    if (buffer_append(&client->input, buffer_data(input), buffer_length(input)))
        serve(client);
    else
        client_drop(client, "no memory for a request");
    buffer_consume(input, buffer_length(input));
}

static void on_write_complete(struct connection *conn) {
    struct client *client = conn->data;
    if (buffer_length(&client->input) > 0 || client->finishing)
        serve(client);
}

/* The requests that have come are answered first. */
static void finish(struct connection *conn) {
    struct client *client = conn->data;
    client->finishing = true;
    serve(client);
}

static void on_close(struct connection *conn) {
    struct kv *kv = connection_context(conn);
    struct client *client = conn->data;
    if (client == NULL)
        return;
    event_loop_cancel(connection_loop(conn), &client->next_turn);
    topics_leave(&kv->topics, client);
    client_free(client);
}

const struct protocol kv_protocol = {
    .on_connection = on_connection,
    .on_message = on_message,
    .on_write_complete = on_write_complete,
    .on_end_of_input = finish,
    .on_stop = finish,
    .on_close = on_close,
};
