/* Clients that send faster than they read. */
#include "common.h"

#include <linux/sockios.h>
#include <sys/ioctl.h>

static long heap_of(const struct server *server) {
    return server->injector->heap_bytes;
}

Test(backpressure, stops_reading_and_resumes,
     FROM(1, .did = "sent without reading until the server took no more, then read it all")) {
    const struct server *server = server_start("");
    struct stream stream = stream_open(server);
    stream_flood(&stream, server);
    check(heap_of(server) < 5 * MIB, "a heap under 5 MiB", "%ld bytes", heap_of(server));

    stream_echo(&stream, stream.sent + MIB);
    server_expect_idle(server); /* it must stop asking whether it can write */
    stream_finish(&stream);
}

Test(backpressure, a_stalled_client_delays_no_one,
     FROM(2, .did = "let one client send and never read, and sent lines from others")) {
    const struct server *server = start_with_one_loop("");
    const int other = connect_served(server);
    struct stream stalled = stream_open(server);
    stream_flood(&stalled, server);
    client_echo(other, "still there?\n");
    expect_serving(server);
    client_reset(stalled.fd);
}

Test(backpressure, memory_returns_after_a_burst,
     FROM(2, .modes = LEVEL_MODES,
          .did = "filled the output buffers of 8 clients, and emptied them again")) {
    enum { COUNT = 8, SHARED_BY_ALL = 128 * KIB, ALLOWED = SHARED_BY_ALL + COUNT * 4 * KIB };
    const struct server *server = start_with_one_loop("");
    struct stream streams[COUNT];
    for (int i = 0; i < COUNT; i++) {
        streams[i] = stream_open(server);
        stream_echo(&streams[i], 1);
    }
    const long before = heap_of(server);

    /* A first send of one byte leaves the rest of a large read to the buffer. */
    for (int i = 0; i < COUNT; i++) {
        freeze(server);
        throttle_sends(server, (struct fault){.limit = 1, .times = 2});
        stream_send(&streams[i], 48 * KIB);
        thaw(server);
        stream_echo(&streams[i], 256 * KIB);
    }
    check_eventually(heap_of(server) <= before + ALLOWED, "a heap of about %ld bytes, as before",
                     "%ld", before, heap_of(server));
}

Test(backpressure, a_firehose_starves_no_one,
     FROM(2, .did = "kept one socket readable for good, while others talked and connected")) {
    const struct server *server = start_with_one_loop("");
    const int other = connect_served(server);
    const int firehose = open_firehose(server);
    client_echo(other, "a");
    client_echo(client_connect(server), "b");
    close_firehose(server, firehose);
}

static int unsent_bytes(int fd) {
    int count;
    cr_assert(ioctl(fd, SIOCOUTQ, &count) == 0);
    return count;
}

Test(high_water_mark, a_high_mark_lets_output_pile_up,
     FROM(7, .did = "sent 12 MiB under a mark of 16 MiB without reading, then ended its input")) {
    const struct server *server = server_start("--high-water-mark 16777216");
    struct stream stream = stream_open(server);
    stream_send(&stream, 12 * MIB);
    shutdown(stream.fd, SHUT_WR);
    check_eventually(unsent_bytes(stream.fd) == 0, "the server takes it all", "%d bytes are left",
                     unsent_bytes(stream.fd));
    server_expect_idle(server); /* the end of input stays readable: it must stop asking */
    stream_finish(&stream);
}

Test(high_water_mark, a_low_mark_pauses_early,
     FROM(7, .did = "sent without reading under a mark of 1 byte, then read it all")) {
    const struct server *server = server_start("--high-water-mark 1");
    struct stream stream = stream_open(server);
    stream_echo(&stream, 1);
    const long before = heap_of(server);
    stream_flood(&stream, server);

    /* The callback is queued, so all 16 reads of an edge-triggered turn may come first. */
    const long allowed = test_mode()->bit & EDGE_MODES ? 3 * MIB : 512 * KIB;
    check(heap_of(server) - before < allowed, "under %ld bytes held for the client", "%ld", allowed,
          heap_of(server) - before);
    stream_finish(&stream);
}
