/* Step 7's connection, used by other threads. tests/interleave tries each order of their steps. */
#include "unit.h"

#if STEP >= 7
#include "connection_fixture.h"

static void (*worker_action)(void);

static void wait_for_the_worker(struct connection *self) {
    connection_hold(self);
    on_another_thread(worker_action);
    connection_release(self);
}

static void while_the_loop_is_busy(void (*action)(void)) {
    worker_action = action;
    on_loop(wait_for_the_worker);
}

static void send_and_overwrite(void) {
    char text[] = "far ";
    expect(send_text(text));
    memset(text, '#', sizeof text);
}

static void send_far_and_then_near(struct connection *self) {
    wait_for_the_worker(self);
    expect(connection_output_length(self) >= 4 && send_text("near"));
}

Test(connection_threads, sends_keep_their_order,
     WITH_SERVER(.did = "sent from another thread while the loop was busy, then from the loop")) {
    protocol.on_write_complete = note_complete;
    connect_client();
    worker_action = send_and_overwrite;
    on_loop(send_far_and_then_near);
    client_expect(client, "far near");
    await_notes("complete");
    expect_equal(connection_output_length(conn), 0);
}

static void queue_and_close(void) {
    expect(connection_queue(conn, note_task, (void *)"task") && connection_force_close(conn));
    expect(!send_text("refused"));
}

Test(connection_threads, a_queued_task_runs_before_on_close,
     WITH_SERVER(.did = "queued a task for a connection and closed it, from another thread")) {
    connect_client();
    while_the_loop_is_busy(queue_and_close);
    expect_notes("task close");
}

static void expect_refusals(struct connection *old) {
    expect(!connection_send(old, "old", 3) && !connection_force_close(old));
    expect(!connection_queue(old, empty_task, NULL));
}

Test(connection_threads, a_closed_one_refuses,
     WITH_SERVER(.did = "used a held connection after its close: when another had its descriptor, "
                        "and when the server was gone")) {
    connect_client();
    struct connection *old = conn;
    on_loop(connection_hold);
    reset_client();
    await_notes("close");
    connect_client();
    expect_refusals(old);
    expect(send_text("new"));
    client_expect(client, "new");
    end_server();
    expect_refusals(old);
    connection_release(old);
}

static void send_past_the_mark(void) {
    for (int i = 0; i < 20; i++)
        expect(connection_send(conn, pattern() + i * 100, 100));
}

Test(connection_threads, the_mark_is_for_bytes_that_the_socket_refused,
     WITH_SERVER(.did = "sent 2,000 bytes from another thread under a mark of 1,000, while the "
                        "loop was busy: to an empty socket, and to a full one")) {
    server.options.high_water_mark = 1000;
    protocol.on_high_water_mark = note_mark;
    protocol.on_write_complete = note_complete;
    connect_client();
    while_the_loop_is_busy(send_past_the_mark);
    expect_notes("complete");
    expect_pattern(0, 2000);
    stall();
    while_the_loop_is_busy(send_past_the_mark);
    expect_notes("mark");
}

enum { LIMIT = 100000 };

static void send_bytes_until_refused(void) {
    const long heap_before = inject_self->heap_bytes;
    long sent = 0;
    while (sent <= LIMIT && send_text("x"))
        sent++;
    expect_range(sent, LIMIT / 200, LIMIT);
    expect_range(inject_self->heap_bytes - heap_before, 0, 4 * LIMIT);
}

Test(connection_threads, the_hard_limit_bounds_the_memory,
     WITH_SERVER(.did = "sent a byte at a time from another thread while the loop was busy, up to "
                        "a hard limit of 100,000")) {
    server.options.high_water_mark = server.options.max_overrun = LIMIT / 2;
    connect_client();
    stall();
    while_the_loop_is_busy(send_bytes_until_refused);
    await_notes("close");
    expect_reset();
    expect(warnings > 0);
}

static void send_without_memory(void) {
    start_failing(CALL_ALLOC, ENOMEM);
    while (event_loop_queue(&loop, empty_task, NULL)) /* so that no task fits either */
        continue;
    expect(!connection_send(conn, pattern(), 100000));
    stop_failing(CALL_ALLOC);
    expect(!send_text("what follows a hole"));
}

Test(connection_threads, a_failed_send_leaves_no_hole,
     WITH_SERVER(.did = "sent from another thread while malloc fails, and again when it works")) {
    connect_client();
    stall();
    while_the_loop_is_busy(send_without_memory);
    end_server();
    expect_reset();
}

enum { SENDERS = 3, MESSAGE = 1000 };

static void *send_until_refused(void *letter) {
    char message[MESSAGE];
    while (connection_send(conn, memset(message, *(char *)letter, MESSAGE), MESSAGE)) {
        memset(message, '#', MESSAGE);
        if (connection_output_length(conn) > 100 * MESSAGE)
            test_sleep(0.001);
    }
    connection_release(conn);
    return NULL;
}

Test(connection_threads, send_while_the_client_leaves,
     WITH_SERVER(.did = "had three threads send messages, until the client left after 500")) {
    connect_client();
    static char letters[SENDERS] = {'a', 'b', 'c'};
    pthread_t threads[SENDERS];
    for (size_t i = 0; i < SENDERS; i++) {
        on_loop(connection_hold);
        expect(pthread_create(&threads[i], NULL, send_until_refused, &letters[i]) == 0);
    }
    for (int i = 0; i < 500; i++) {
        char letter = 0, rest[MESSAGE] = "";
        client_receive(client, &letter, 1);
        expect(memchr(letters, letter, SENDERS) != NULL);
        client_expect(client, memset(rest, letter, MESSAGE - 1));
    }
    reset_client();
    for (size_t i = 0; i < SENDERS; i++)
        pthread_join(threads[i], NULL);
    await_notes("close");
}
#endif
