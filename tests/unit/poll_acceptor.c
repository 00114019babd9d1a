/* Step 2's acceptor, which its owner calls. From step 3 a loop does: see acceptor.c. */
#include "unit.h"

#if STEP == 2
#include "acceptor.h"
#include "socket.h"

static int accepted;

static void take_client(void *arg, int fd, const struct address *peer) {
    expect(arg == &accepted);
    expect(is_open(fd));
    expect_equal(ntohl(peer->v4.sin_addr.s_addr), INADDR_LOOPBACK);
    accepted++;
    close(fd);
}

static struct acceptor acceptor = {.on_accept = take_client, .arg = &accepted};
static struct address bound;

static void listen_anywhere(void) {
    acceptor.listener = socket_listen("127.0.0.1", 0, &bound);
    expect(acceptor.listener >= 0);
}

static void add_clients(int count) {
    for (int i = 0; i < count; i++)
        client_connect_port(address_port(&bound));
    expect(client_wait(acceptor.listener, POLLIN, test_patience()));
}

Test(acceptor, hands_a_client_to_its_callback,
     ONCE(2, .last = 2, .did = "accepted a client as descriptor 0, and then from an empty queue")) {
    listen_anywhere();
    add_clients(1);
    close(STDIN_FILENO);
    acceptor_accept(&acceptor);
    expect_equal(accepted, 1);
    acceptor_accept(&acceptor);
    expect_equal(accepted, 1);
    expect(!acceptor.paused);
}

Test(acceptor, takes_one_batch_at_most,
     ONCE(2, .last = 2, .did = "had more clients waiting than one batch")) {
    listen_anywhere();
    add_clients(ACCEPTOR_BATCH + 6);
    acceptor_accept(&acceptor);
    expect_range(accepted, 1, ACCEPTOR_BATCH);
}

static int warnings_in_a_shortage(void) {
    add_clients(1);
    start_failing(CALL_ACCEPT, EMFILE);
    capture_begin(STDERR_FILENO);
    for (int turn = 0; turn < 2; turn++) {
        acceptor_accept(&acceptor);
        expect(acceptor.paused);
        acceptor.paused = false;
    }
    stop_failing(CALL_ACCEPT);
    acceptor_accept(&acceptor);
    acceptor_accept(&acceptor);
    return warnings_in(capture_end());
}

Test(acceptor, pauses_in_each_shortage,
     ONCE(2, .last = 2,
          .did = "made accept fail with EMFILE, let it empty the queue, and did both again")) {
    listen_anywhere();
    const int first_warnings = warnings_in_a_shortage();
    expect_equal(first_warnings, 1);
    const int second_warnings = warnings_in_a_shortage();
    expect_equal(second_warnings, 1);
    expect_equal(accepted, 2);
}
#endif
