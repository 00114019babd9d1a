/* Accepting, when many come at once and when it fails. */
#include "common.h"

Test(accept, takes_a_whole_backlog,
     FROM(1, .did = "connected 100 clients while the server was stopped, then let it go on")) {
    enum { COUNT = 100 };
    const struct server *server = server_start("");
    int clients[COUNT];
    freeze(server);
    for (int i = 0; i < COUNT; i++)
        clients[i] = client_connect(server);
    thaw(server);
    for (int i = 0; i < COUNT; i++) {
        client_echo(clients[i], "hello\n");
        close(clients[i]);
    }
}

Test(accept, goes_on_after_an_error,
     FROM(1, .did = "made accept fail with ECONNABORTED and each network error in accept(2)")) {
    static const int errors[] = {ECONNABORTED, EPROTO,       ENETDOWN,   ENOPROTOOPT, EHOSTDOWN,
                                 ENONET,       EHOSTUNREACH, EOPNOTSUPP, ENETUNREACH, EPERM};
    const struct server *server = server_start("");
    for (size_t i = 0; i < COUNT_OF(errors); i++) {
        inject(server->injector, CALL_ACCEPT, (struct fault){.error = errors[i], .times = 1});
        expect_serving(server);
        expect_struck(server, CALL_ACCEPT);
    }
    expect_serving(server);
}

static void expect_few_warnings(struct server *server, int most) {
    const int count = count_warnings(server);
    check(count >= 1 && count <= most, "from 1 to %d warnings", "%d", most, count);
}

static void expect_rest_during(int error) {
    struct server *server = server_start("");
    inject(server->injector, CALL_ACCEPT, (struct fault){.error = error});
    close(client_connect(server));
    const int waiting = client_connect(server);
    expect_struck(server, CALL_ACCEPT);
    for (int pauses = 0; pauses < 2; pauses++) {
        server_expect_idle(server);
        const long tries = inject_struck(server->injector, CALL_ACCEPT);
        check_eventually(inject_struck(server->injector, CALL_ACCEPT) > tries,
                         "accept is tried again after a pause", "it is not");
    }
    expect_few_warnings(server, 2); /* one for each acceptor */
    inject_clear(server->injector, CALL_ACCEPT);
    client_echo(waiting, "at last\n");
}

Test(accept, rests_while_memory_is_short,
     FROM(1, .did = "made accept fail with ENOBUFS several times in a row, then work again")) {
    expect_rest_during(ENOBUFS);
}

Test(accept, rests_while_an_error_lasts,
     FROM(1, .did = "made every accept fail with EPERM for a while, as a security policy can")) {
    expect_rest_during(EPERM);
}

static void refuse_every_accept(struct injector *injector) {
    inject(injector, CALL_ACCEPT, (struct fault){.error = ENOBUFS});
}

Test(accept, warns_once_in_each_shortage,
     ONCE(1,
          .did = "made accept fail from the start for several tries, then work, and fail again")) {
    struct server *server = server_launch((struct launch){.prepare = refuse_every_accept});
    const int first = client_connect(server);
    check_eventually(inject_struck(server->injector, CALL_ACCEPT) >= 4,
                     "accept is tried again after a pause", "it is not");
    expect_few_warnings(server, 1);
    inject_clear(server->injector, CALL_ACCEPT);
    client_echo(first, "at last\n");
    server_expect_idle(server);
    refuse_every_accept(server->injector);
    close(first);
    client_connect(server);
    check_eventually(count_warnings(server) > 1, "a warning for the second shortage", "none");
}

Test(accept, survives_running_out_of_descriptors,
     FROM(2, .did = "connected 80 clients under a limit of 40 descriptors, then let them leave")) {
    enum { COUNT = 80, LIMIT = 40 };
    struct server *server = server_launch((struct launch){.max_files = LIMIT});
    const int descriptors = descriptors_at_rest(server);
    const int old = connect_served(server);
    int clients[COUNT];
    for (int i = 0; i < COUNT; i++)
        clients[i] = client_connect(server);

    check_eventually(count_warnings(server) > 0, "a warning in the log", "none");
    server_expect_idle(server);
    client_echo(old, "still served\n");
    expect_few_warnings(server, 10);

    for (int i = 0; i < COUNT; i++)
        close(clients[i]);
    expect_serving(server);
    server_expect_descriptors(server, descriptors + 1);
}
