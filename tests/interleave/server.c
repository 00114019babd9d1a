/* A whole TCP server's stop. */
#include "interleave/connected.h"

static bool sent;

static void stop(void *unused) {
    (void)unused;
    tcp_server_stop(server);
}

static void check_stopped(struct tcp_server *stopped) {
    (void)stopped;
    expect(closed == opened, "every connection has had its on_close before on_stopped");
    when_open = abort; /* and no other may open */
    event_loop_quit(loop);
}

static void serve_until_stopped(size_t threads, void (*then)(void)) {
    allow_timers();
    stopping = true;
    server->options.threads = threads;
    start(then);
    serve_and_vanish();
}

static void send_and_release(void) {
    sent = send_text("a");
    connection_release(conn);
}

static void start_sender_and_stop(void) {
    spawn_holder("sender", send_and_release);
    stop(NULL);
}

static void send_against_server_stop(void) {
    prepare();
    serve_until_stopped(0, start_sender_and_stop);
    expect(sent && strcmp(received, "a") == 0 && !was_reset(),
           "a stop delivers the reply of a thread that holds the connection");
}

Test(interleave, send_against_server_stop,
     SCENARIO(7, .did = "send from another thread, while the server stops")) {
    explore(send_against_server_stop);
}

static void greet(void) {
    sent = send_text("a");
}

static void expect_greeting(void) {
    expect(!sent || (strcmp(received, "a") == 0 && !was_reset()), "a stop delivers what waits");
}

/* The task runs at the end of the turn in which the client is accepted. */
static void client_against_server_stop(void) {
    prepare();
    server->on_stopped = check_stopped;
    event_loop_queue(loop, stop, NULL);
    serve_until_stopped(1, greet);
    expect_greeting();
}

Test(interleave, client_against_server_stop,
     SCENARIO(7, .did = "stop a server while a client is on its way to an I/O thread")) {
    explore(client_against_server_stop);
}

static void quit(void *unused) {
    (void)unused;
    event_loop_quit(loop);
}

static void client_against_server_destroy(void) {
    prepare();
    event_loop_queue(loop, quit, NULL);
    serve_until_stopped(1, greet);
}

Test(interleave, client_against_server_destroy,
     SCENARIO(7, .did = "destroy a server while a client is on its way to an I/O thread")) {
    explore(client_against_server_destroy);
}

static void find_memory(void *unused) {
    (void)unused;
    run_out_of_memory(false);
}

static void stop_without_memory(void *unused) {
    static struct timer relief = {.callback = find_memory};
    wait_until(&opened, "it is open");
    event_loop_run_after(loop, &relief, 5 * CLOCK_MILLISECOND);
    stop(unused);
    run_out_of_memory(true);
}

static void failure_against_server_stop(void) {
    prepare();
    server->on_stopped = check_stopped;
    event_loop_queue(loop, stop_without_memory, NULL);
    serve_until_stopped(1, greet);
    expect_greeting();
}

Test(interleave, failure_against_server_stop,
     SCENARIO(7, .did = "stop a server whose base loop at first has no memory to reach its I/O "
                        "thread")) {
    explore(failure_against_server_stop);
}
