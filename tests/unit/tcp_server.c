/* Step 7's server: it starts, makes a connection of each client, and is destroyed. The base loop
 * runs on the test's own thread. */
#include "unit.h"

#if STEP >= 7
#include "connection_fixture.h"

enum { CLIENTS = 4 };

static atomic_int inits, opened, closed, peer_ports;
static int clients[CLIENTS + 1];

static bool count_init(struct event_loop *own, void *context) {
    expect(own == event_loop_current() && context == &server);
    inits++;
    return true;
}

static void count_open(struct connection *fresh) {
    expect(connection_context(fresh) == &server && connection_loop(fresh) == event_loop_current());
    expect((connection_loop(fresh) == &loop) == (connection_options(fresh)->threads == 0));
    expect_equal(address_port(&fresh->local), server_port(&server));
    peer_ports += address_port(&fresh->peer);
    opened++;
}

static void count_close(struct connection *ended) {
    expect(connection_loop(ended) == event_loop_current());
    closed++;
}

static void configure(void) {
    protocol = (struct protocol){.on_connection = count_open, .on_close = count_close};
    server = (struct tcp_server){
        .options = mode_options(), .protocol = &protocol, .context = &server, .init = count_init};
}

/* The last client comes when the loop has one turn left, in which it may be handed over. */
static void connect_and_quit(void *unused) {
    clients[CLIENTS] = client_connect_port(server_port(&server));
    queue(quit_task, unused);
}

static void *play_clients(void *unused) {
    int own_ports = 0;
    for (int i = 0; i < CLIENTS; i++) {
        struct address own = {0};
        clients[i] = client_connect_port(server_port(&server));
        getsockname(clients[i], &own.any, &(socklen_t){sizeof own});
        own_ports += address_port(&own);
    }
    await(opened == CLIENTS);
    expect_equal(peer_ports, own_ports);
    expect_equal(closed, 0);
    queue(connect_and_quit, NULL);
    return unused;
}

Test(tcp_server, starts_serves_and_is_destroyed,
     FROM(7, .did = "started twice, took four clients, and destroyed the server as a fifth came")) {
    const struct resources at_start = resources_in_use();
    loop_open();
    configure();
    expect(tcp_server_start(&server, &loop));
    const int port = server_port(&server);
    expect(tcp_server_start(&server, &loop));
    expect_equal(server_port(&server), port);
    expect_equal(inits, test_mode()->bit == MODE_NO_THREADS ? 1 : 2);
    pthread_t thread;
    expect(pthread_create(&thread, NULL, play_clients, NULL) == 0);
    expect(event_loop_run(&loop));
    pthread_join(thread, NULL);
    tcp_server_destroy(&server);
    event_loop_destroy(&loop);
    expect_equal(closed, opened);
    for (int i = 0; i <= CLIENTS; i++) {
        client_expect_closed(clients[i]);
        close(clients[i]);
    }
    expect_no_leak(at_start);
}

Test(tcp_server, refuses_what_cannot_work,
     ONCE(7, .did = "started with edge triggering and the poll back end, and with no protocol")) {
    loop_open();
    configure();
    server.options.edge_triggered = true;
    server.options.poller = &poller_poll;
    expect_error(!tcp_server_start(&server, &loop), EINVAL);
    configure();
    server.protocol = NULL;
    expect_error(!tcp_server_start(&server, &loop), EINVAL);
    expect_equal(inits, 0);
}

Test(tcp_server, refuses_zeroed_options,
     ONCE(7, .did = "started with all the options zeroed, and with each that must be set")) {
    loop_open();
    count_warnings();
    for (int field = 0; field < 6; field++) {
        configure();
        struct options *options = &server.options;
        *options = field == 0 ? (struct options){0} : *options;
        options->host = field == 1 ? NULL : options->host;
        options->high_water_mark *= field != 2;
        options->max_overrun *= field != 3;
        options->max_input *= field != 4;
        options->stop_limit *= field != 5;
        expect_error(!tcp_server_start(&server, &loop), EINVAL);
        expect(warnings > field);
    }
}

static int start_and_destroy(void) {
    if (!loop_init(&loop))
        return errno;
    configure();
    const int error = tcp_server_start(&server, &loop) ? 0 : errno;
    if (error == 0) {
        event_loop_quit(&loop);
        expect(event_loop_run(&loop));
        tcp_server_destroy(&server);
    }
    event_loop_destroy(&loop);
    return error;
}

Test(tcp_server, a_failed_start_leaves_nothing,
     FROM(7, .modes = MODE_DEFAULT | MODE_NO_THREADS | MODE_REUSEPORT | MODE_EXCLUSIVE,
          .did = "made each allocation, registration and thread of a start fail in turn")) {
    expect(fail_each_call(CALL_ALLOC, ENOMEM, start_and_destroy) > 0);
    expect(fail_each_call(CALL_EPOLL_CTL, ENOSPC, start_and_destroy) > 0);
    fail_each_call(CALL_PTHREAD_CREATE, EAGAIN, start_and_destroy);
}
#endif
