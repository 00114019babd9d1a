#include "http_session.h"

#include <stdlib.h>

#include "http_response.h"
#include "log.h"

/* ---- Replying ---- */

static void run_out_of_memory(struct connection *conn) {
    log_warn("%s: out of memory", connection_name(conn).text);
    connection_abort(conn);
}

static bool is_last_reply(const struct http_session *session) {
    return session->stopping || session->parser.error.status != 0 ||
           !http_request_keeps_alive(&session->parser.request);
}

static void begin_reply(struct http_session *session, int status, const char *type,
                        uint64_t length) {
    struct http_response response = {status, type, length, NULL};
    if (is_last_reply(session))
        response.connection = "close";
    else if (session->parser.request.is_1_0) /* which closes unless it is told otherwise */
        response.connection = "keep-alive";
    char head[HTTP_HEAD_ROOM];
    size_t size = http_response_write_head(&response, head);
    connection_send(session->conn, head, size);
}

static void end_reply(struct http_session *session) {
    session->phase = is_last_reply(session) ? HTTP_CLOSING : HTTP_READING;
    http_parser_reset(&session->parser);
}

/* The server gathers its writes, so the head and the body leave together, and with them the other
 * replies of this turn. */
void http_reply(struct http_session *session, int status, const char *type, struct text body) {
    begin_reply(session, status, type, body.length);
    if (session->parser.request.method != HTTP_HEAD)
        connection_send(session->conn, body.data, body.length);
    end_reply(session);
}

void http_reply_text(struct http_session *session, int status, const char *text) {
    http_reply(session, status, "text/plain", text_of(text));
}

/* Gives the last reply, for a request that cannot be read to its end. */
static void refuse(struct http_session *session, struct http_error error) {
    log_debug("%s: refused with %d", connection_name(session->conn).text, error.status);
    session->parser.error = error;
    http_reply_text(session, error.status, error.cause);
}

static void stream_piece(struct http_session *session) {
    uint64_t left = session->stream_length - session->streamed;
    size_t size = left < HTTP_PIECE_SIZE ? (size_t)left : HTTP_PIECE_SIZE;
    char piece[HTTP_PIECE_SIZE];
    session->write_piece(piece, session->streamed, size);
    connection_send(session->conn, piece, size);
    session->streamed += size;
    if (size == left)
        end_reply(session);
}

void http_reply_stream(struct http_session *session, const char *type, uint64_t length,
                       http_piece_fn write_piece) {
    begin_reply(session, 200, type, length);
    session->phase = HTTP_STREAMING;
    session->write_piece = write_piece;
    session->streamed = 0;
    session->stream_length = session->parser.request.method == HTTP_HEAD ? 0 : length;
    stream_piece(session);
}

/* ---- Going on, or giving up ---- */

/* Ends a session that gets no more input. Half a request is told why. */
static void give_up(struct http_session *session, struct http_error error) {
    if (http_parser_has_begun(&session->parser))
        refuse(session, error);
    session->phase = HTTP_CLOSING;
    http_proceed(session);
}

static void time_out(void *session) {
    give_up(session, (struct http_error){408, "The rest of the request did not come in time.\n"});
}

static void refuse_late_head(void *arg) {
    struct http_session *session = arg;
    if (session->head == HTTP_HEAD_LATE)
        time_out(session);
}

/* If the loop has been held up, the rest of the head may be waiting in the kernel. A resume reads
 * it from a task, and the verdict is queued behind that. */
static void end_head_time(void *arg) {
    struct http_session *session = arg;
    session->head = HTTP_HEAD_LATE;
    connection_pause_reading(session->conn);
    connection_resume_reading(session->conn);
    if (!connection_queue(session->conn, refuse_late_head, session))
        time_out(session);
}

static void stop_timing_head(struct http_session *session) {
    if (session->head == HTTP_HEAD_TIMED)
        event_loop_cancel(connection_loop(session->conn), &session->head_timer);
    session->head = HTTP_HEAD_UNTIMED;
}

/* Each byte puts the idle timeout off, so a head that trickles could hold its connection for ever.
 * One that does not come in one piece gets a timer of its own. */
static void time_head(struct http_session *session) {
    struct connection *conn = session->conn;
    int64_t limit = connection_options(conn)->idle_timeout;
    if (session->phase != HTTP_READING || !http_parser_is_in_head(&session->parser)) {
        stop_timing_head(session);
    } else if (limit > 0 && session->head == HTTP_HEAD_UNTIMED) {
        session->head = HTTP_HEAD_TIMED;
        if (!event_loop_run_after(connection_loop(conn), &session->head_timer, limit))
            run_out_of_memory(conn);
    }
}

void http_proceed(struct http_session *session) {
    if (session->stopping && session->phase == HTTP_READING &&
        !http_parser_has_begun(&session->parser))
        session->phase = HTTP_CLOSING;
    time_head(session);

    if (session->phase == HTTP_CLOSING)
        connection_shutdown(session->conn);
    else if (session->phase == HTTP_READING)
        connection_resume_reading(session->conn);
    else
        connection_pause_reading(session->conn);
}

/* ---- The callbacks ---- */

static void on_connection(struct connection *conn) {
    struct http_service *service = connection_context(conn);
    struct http_session *session = malloc(sizeof *session);
    if (session == NULL) {
        run_out_of_memory(conn);
        return;
    }
    *session = (struct http_session){.conn = conn, .service = service};
    session->loop = &service->loops[loop_pool_index(&service->server.pool)];
    session->head_timer = (struct timer){.callback = end_head_time, .arg = session};
    conn->data = session;
}

/* Acts on the parser's next event. Returns false if the input held none. */
static bool handle_event(struct http_session *session, struct buffer *input, int64_t received) {
    static const char go_on[] = "HTTP/1.1 100 Continue\r\n\r\n";
    switch (http_parse(&session->parser, input)) {
    case HTTP_NEED_MORE:
        return false;
    case HTTP_CONTINUE:
        connection_send(session->conn, go_on, sizeof go_on - 1);
        break;
    case HTTP_REQUEST:
        stop_timing_head(session);
        meter_count(&session->loop->requests, received);
        session->phase = HTTP_WAITING;
        session->service->route(session, &session->parser.request);
        break;
    case HTTP_ERROR:
        refuse(session, session->parser.error);
        break;
    }
    return true;
}

/* A few bytes of requests can ask for many of replies. on_high_water_mark would come only after
 * this has returned, so it looks at the mark itself, before each request. */
static void on_message(struct connection *conn, struct buffer *input, int64_t received) {
    struct http_session *session = conn->data;
    while (session->phase == HTTP_READING && conn->state == CONNECTION_CONNECTED) {
        if (connection_is_backed_up(conn))
            session->phase = HTTP_DRAINING;
        else if (!handle_event(session, input, received))
            break;
    }
    if (session->phase == HTTP_CLOSING || conn->state != CONNECTION_CONNECTED)
        buffer_consume(input, buffer_length(input));
    http_proceed(session);
}

/* This comes once a turn, so however fast a client takes a stream, the others are served too. */
static void on_write_complete(struct connection *conn) {
    struct http_session *session = conn->data;
    if (session->phase != HTTP_STREAMING && session->phase != HTTP_DRAINING)
        return;
    if (session->phase == HTTP_STREAMING)
        stream_piece(session);
    else
        session->phase = HTTP_READING;
    http_proceed(session);
}

static void on_end_of_input(struct connection *conn) {
    give_up(conn->data, (struct http_error){400, "The input ended within a request.\n"});
}

static void on_idle(struct connection *conn) {
    struct http_session *session = conn->data;
    if (connection_output_length(conn) > 0) /* it does not read, so it cannot be told */
        connection_abort(conn);
    else if (session->phase == HTTP_READING) /* in any other phase, the client waits for us */
        time_out(session);
}

static void on_stop(struct connection *conn) {
    struct http_session *session = conn->data;
    session->stopping = true;
    http_proceed(session);
}

static void on_close(struct connection *conn) {
    struct http_session *session = conn->data;
    if (session == NULL)
        return;
    stop_timing_head(session);
    http_parser_free(&session->parser);
    free(session);
}

const struct protocol http_protocol = {
    .on_connection = on_connection,
    .on_message = on_message,
    .on_write_complete = on_write_complete,
    .on_end_of_input = on_end_of_input,
    .on_idle = on_idle,
    .on_close = on_close,
    .on_stop = on_stop,
};
