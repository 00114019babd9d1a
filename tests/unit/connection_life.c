/* Step 7's connection: how it opens and closes, and who keeps its memory. */
#include "unit.h"

#if STEP >= 7
#include "connection_fixture.h"

static void look_at_it(struct connection *self) {
    expect_contains(connection_name(self).text, address_format(&self->peer).text);
    expect(loop.stats.active == 1 && loop.stats.total == 1);
}

Test(connection_life, opens_and_closes,
     WITH_SERVER(.did = "opened a connection, and closed it twice in one task")) {
    connect_client();
    on_loop(look_at_it);
    on_loop(close_and_note);
    expect_notes("forced close");
    expect(loop.stats.active == 0 && loop.stats.total == 1);
    client_expect_eof(client);
    expect_equal(warnings, 0);
}

static void abort_it(struct connection *self) {
    expect(connection_abort(self));
}

Test(connection_life, an_abort_resets, WITH_SERVER(.did = "opened a connection, and aborted it")) {
    connect_client();
    on_loop(abort_it);
    expect_reset();
}

Test(connection_life, leaves_nothing_that_points_to_it,
     WITH_SERVER(.did = "opened two under an idle timeout, closed the later one first, opened a "
                        "third, and let the timeout pass")) {
    server.options.idle_timeout = 1000 * CLOCK_SECOND;
    connect_client();
    struct connection *first = conn;
    connect_client();
    on_loop(abort_it);
    conn = first;
    on_loop(abort_it);
    connect_client();
    let_pass(3000);
    expect_notes("close close close");
}

Test(connection_life, may_be_closed_in_on_connection,
     WITH_SERVER(.did = "closed a connection from its on_connection")) {
    after_open = close_and_note;
    connect_client();
    expect_notes("forced close");
    client_expect_eof(client);
}

Test(connection_life, a_hold_keeps_the_memory_and_not_the_socket,
     WITH_SERVER(.did = "held a connection twice, closed it, held another, ended the server, and "
                        "only then released them")) {
    connect_client();
    struct connection *old = conn;
    const struct address_text name = connection_name(old);
    on_loop(connection_hold);
    on_loop(connection_hold);
    on_loop(close_and_note);
    client_expect_eof(client);
    connect_client();
    expect(conn != old && strcmp(connection_name(conn).text, name.text) != 0);
    on_loop(connection_hold);
    end_server();
    expect_notes("forced close close");
    expect_reset(); /* a reference is a reply under way */
    connection_release(conn);
    connection_release(old);
    expect(old->state == CONNECTION_DISCONNECTED);
    expect_text(connection_name(old).text, name.text);
    connection_release(old);
}

Test(connection_life, a_release_does_not_free_an_open_one,
     WITH_SERVER(.did = "held and released an open connection, and then opened another")) {
    connect_client();
    const struct connection *first = conn;
    on_loop(connection_hold);
    on_loop(connection_release);
    connect_client();
    expect(conn != first && first->state == CONNECTION_CONNECTED);
    expect_notes("");
}

/* Makes each such call fail in turn, until a client gets by without meeting the fault. */
static void fail_each_call_of_an_open(enum call call, int error) {
    for (int skip = 0;; skip++) {
        inject(inject_self, call, (struct fault){.error = error, .skip = skip, .times = 1});
        dial();
        await(server_end_of(client) >= 0 || client_wait(client, POLLIN, 0));
        settle();
        stop_failing(call);
        if (inject_struck(inject_self, call) == 0)
            return;
    }
}

Test(connection_life, a_failed_open_leaves_nothing,
     WITH_SERVER(.did = "made each allocation and registration for a new client fail in turn; "
                        "on_close must come if on_connection did, and only then")) {
    start_server();
    fail_each_call_of_an_open(CALL_ALLOC, ENOMEM);
    fail_each_call_of_an_open(CALL_EPOLL_CTL, ENOSPC);
}
#endif
