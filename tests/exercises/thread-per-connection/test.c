#include "blackbox/common.h"

/* Starts a server and leaves a silent client on it, which step 1 would wait for. */
static struct server *start_occupied(void) {
    struct server *server = server_start("");
    client_echo(client_connect(server), "first\n");
    return server;
}

/* Stopped between pthread_create and pthread_detach, it would seem to ThreadSanitizer to leak. */
static void stop_at_rest(struct server *server) {
    server_expect_idle(server);
    server_stop(server);
}

static int count_mappings(const struct server *server) {
    int lines = 0;
    for (const char *at = proc_read(server->pid, "maps"); *at; at++)
        lines += *at == '\n';
    return lines;
}

Test(thread_per_connection, serves_clients_together,
     FROM(1,
          .did = "held back each new thread for a moment, and echoed on 20 connections at once")) {
    enum { CLIENTS = 20, SIZE = 20000 };
    struct server *server = start_occupied();
    inject(server->injector, CALL_PTHREAD_CREATE, (struct fault){.delay_ms = 50});
    struct stream streams[CLIENTS];
    for (int i = 0; i < CLIENTS; i++)
        streams[i] = stream_open(server);
    for (int i = 0; i < CLIENTS; i++)
        stream_send(&streams[i], SIZE);
    close(connect_served(server));
    for (int i = CLIENTS - 1; i >= 0; i--)
        stream_finish(&streams[i]);
    check(inject_struck(server->injector, CALL_PTHREAD_CREATE) > CLIENTS,
          "a pthread_create for each client", "%ld for %d",
          inject_struck(server->injector, CALL_PTHREAD_CREATE), CLIENTS + 1);
    stop_at_rest(server);
}

Test(thread_per_connection, leaves_nothing_behind,
     FROM(1, .did = "let 300 clients come and go, one after the other")) {
    enum { CLIENTS = 300 };
    struct server *server = start_occupied();
    const int descriptors = server_descriptors(server);
    const int mappings = count_mappings(server);
    const long heap = server->injector->heap_bytes;
    for (int i = 0; i < CLIENTS; i++) {
        close(connect_served(server));
        server_expect_descriptors(server, descriptors);
    }
    check_eventually(server->injector->heap_bytes <= heap, "%ld bytes on the heap, as before",
                     "%ld", heap, (long)server->injector->heap_bytes);
    check(count_mappings(server) - mappings < CLIENTS, "the threads' stacks are freed",
          "%d more memory mappings", count_mappings(server) - mappings);
    stop_at_rest(server);
}

Test(thread_per_connection, survives_a_failed_start,
     FROM(1, .did = "made pthread_create fail for one client")) {
    struct server *server = start_occupied();
    close(connect_served(server));
    inject(server->injector, CALL_PTHREAD_CREATE, (struct fault){.error = EAGAIN, .times = 1});
    client_expect_closed(client_connect(server));
    close(connect_served(server));
    stop_at_rest(server);
}
