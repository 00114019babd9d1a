#include "unit.h"

#include "socket.h"

#include <fcntl.h>
#include <netinet/tcp.h>

static int listen_on(const char *host, uint16_t port, struct address *bound) {
#if STEP >= 6
    return socket_listen(host, port, false, bound);
#else
    return socket_listen(host, port, bound);
#endif
}

static int option_of(int fd, int level, int name) {
    int value = -1;
    getsockopt(fd, level, name, &value, &(socklen_t){sizeof value});
    return value;
}

/* Returns a listener on whose queue one client waits. */
static int listener_with_client(int *client) {
    struct address bound;
    const int listener = listen_on("127.0.0.1", 0, &bound);
    expect(listener >= 0);
    *client = client_connect_port(ntohs(bound.v4.sin_port));
    expect(client_wait(listener, POLLIN, test_patience()));
    return listener;
}

Test(socket, listens_where_it_is_told,
     ONCE(1, .did = "listened on port 0 of 127.0.0.1, and looked at the socket")) {
    struct address bound, actual = {0};
    const int listener = listen_on("127.0.0.1", 0, &bound);
    expect(listener >= 0);
    getsockname(listener, &actual.any, &(socklen_t){sizeof actual});
    expect_equal(ntohl(actual.v4.sin_addr.s_addr), INADDR_LOOPBACK);
    expect_equal(ntohs(bound.v4.sin_port), ntohs(actual.v4.sin_port));
    expect_equal(option_of(listener, SOL_SOCKET, SO_REUSEADDR), 1);
    expect_equal(option_of(listener, SOL_SOCKET, SO_REUSEPORT), 0);
    expect(fcntl(listener, F_GETFD) & FD_CLOEXEC);
    expect(((fcntl(listener, F_GETFL) & O_NONBLOCK) != 0) == (test_step >= 2));

    struct tcp_info info = {0};
    getsockopt(listener, IPPROTO_TCP, TCP_INFO, &info, &(socklen_t){sizeof info});
    const unsigned backlog = info.tcpi_sacked; /* a listener's has this other meaning */
    check(backlog >= 128, "a backlog of at least 128", "%u", backlog);
}

Test(socket, listens_and_accepts,
     ONCE(1, .did = "listened on port 0, accepted a client, and looked at both sockets")) {
    int client;
    const int listener = listener_with_client(&client);
    struct address peer, own = {0};
    const int fd = socket_accept(listener, &peer);
    expect(fd >= 0);
    getsockname(client, &own.any, &(socklen_t){sizeof own});
    expect_equal(ntohs(peer.v4.sin_port), ntohs(own.v4.sin_port));
    expect_equal(option_of(fd, IPPROTO_TCP, TCP_NODELAY), 1);
    expect(fcntl(fd, F_GETFD) & FD_CLOEXEC);
    expect(((fcntl(fd, F_GETFL) & O_NONBLOCK) != 0) == (test_step >= 2));
}

Test(socket, gives_an_ipv6_peer_whole, ONCE(1, .did = "listened on ::1, and accepted a client")) {
    struct address bound, peer = {0};
    const int listener = listen_on("::1", 0, &bound);
    if (listener < 0 && (errno == EADDRNOTAVAIL || errno == EAFNOSUPPORT))
        cr_skip_test("this machine has no IPv6 loopback");
    expect(connect(socket(AF_INET6, SOCK_STREAM, 0), &bound.any, sizeof bound.v6) == 0);
    expect(client_wait(listener, POLLIN, test_patience()) && socket_accept(listener, &peer) >= 0);
    expect(IN6_IS_ADDR_LOOPBACK(&peer.v6.sin6_addr));
}

Test(socket, looks_for_a_vanished_peer,
     ONCE(1, .did = "accepted a client, and read its socket's keep-alive options")) {
    int client;
    struct address peer;
    const int fd = socket_accept(listener_with_client(&client), &peer);
    expect_equal(option_of(fd, SOL_SOCKET, SO_KEEPALIVE), 1);
    const int seconds =
        option_of(fd, IPPROTO_TCP, TCP_KEEPIDLE) +
        option_of(fd, IPPROTO_TCP, TCP_KEEPINTVL) * option_of(fd, IPPROTO_TCP, TCP_KEEPCNT);
    check(seconds <= 180, "a peer that vanishes is found within three minutes", "after %d s",
          seconds);
}

Test(socket, reports_why_it_cannot_listen,
     ONCE(1, .did = "listened on a host that does not parse, and on a port that is in use")) {
    struct address first, second;
    expect_error(listen_on("127.0.0.x", 0, &second) < 0, EINVAL);
    expect(listen_on("127.0.0.1", 0, &first) >= 0);
    const struct resources before = resources_in_use();
    start_failing(CALL_CLOSE, EIO); /* which must not take the place of the first error */
    expect_error(listen_on("127.0.0.1", ntohs(first.v4.sin_port), &second) < 0, EADDRINUSE);
    expect_no_leak(before);
}

static int listen_and_close(void) {
    struct address bound;
    const int listener = listen_on("127.0.0.1", 0, &bound);
    if (listener < 0)
        return errno;
    close(listener);
    return 0;
}

Test(socket, does_not_listen_without_its_options,
     ONCE(1, .did = "made listen fail, then each setsockopt in turn, and then all")) {
    inject(inject_self, CALL_LISTEN, (struct fault){.error = EADDRINUSE, .times = 1});
    expect_equal(listen_and_close(), EADDRINUSE);
    fail_each_call(CALL_SETSOCKOPT, ENOPROTOOPT, listen_and_close);
    start_failing(CALL_SETSOCKOPT, ENOPROTOOPT);
    expect_equal(listen_and_close(), ENOPROTOOPT);
}

Test(socket, accept_passes_over_a_failed_client,
     ONCE(1, .did = "made accept fail with each error that accept(2) says to retry, then EMFILE")) {
    const int errors[] = {EINTR,  ECONNABORTED, ENETDOWN,   EPROTO,      ENOPROTOOPT, EHOSTDOWN,
                          ENONET, EHOSTUNREACH, EOPNOTSUPP, ENETUNREACH, EPERM};
    struct address peer;
    int client;
    for (size_t i = 0; i < COUNT_OF(errors); i++) {
        const int listener = listener_with_client(&client);
        inject(inject_self, CALL_ACCEPT, (struct fault){.error = errors[i], .times = 2});
        check(socket_accept(listener, &peer) >= 0, "the client, in spite of %s", "-1",
              strerror(errors[i]));
    }
    start_failing(CALL_ACCEPT, EMFILE);
    expect_error(socket_accept(listener_with_client(&client), &peer) < 0, EMFILE);
}

Test(socket, accept_gives_up_on_a_lasting_error,
     ONCE(1, .did = "made accept fail 1,000 times with EPERM, with EPROTO, and with EINTR")) {
    struct address peer;
    int client;
    const int listener = listener_with_client(&client);
    inject(inject_self, CALL_ACCEPT, (struct fault){.error = EPERM, .times = 1000});
    expect_error(socket_accept(listener, &peer) < 0, EPERM);
    expect_equal(inject_struck(inject_self, CALL_ACCEPT), SOCKET_ACCEPT_TRIES);
    inject(inject_self, CALL_ACCEPT, (struct fault){.error = EPROTO, .times = 1000});
    expect_error(socket_accept(listener, &peer) < 0, EPROTO);
    inject(inject_self, CALL_ACCEPT, (struct fault){.error = EINTR, .times = 1000});
    expect(socket_accept(listener, &peer) >= 0);
}

Test(socket, receives_until_the_end,
     ONCE(1, .did = "received five bytes in two parts, through EINTR, and then the end of input")) {
    const struct pair pair = tcp_pair_open();
    client_send(pair.client, "hello");
    close(pair.client);
    expect(client_wait(pair.server, POLLRDHUP, test_patience()));
    inject(inject_self, CALL_RECV, (struct fault){.error = EINTR, .every = 2});
    char data[8] = "";
    expect_equal(socket_receive(pair.server, data, 3), 3);
    expect_equal(socket_receive(pair.server, data + 3, 3), 2);
    expect_equal(socket_receive(pair.server, data + 5, 1), 0);
    expect_text(data, "hello");
}

Test(socket, sends_everything,
     ONCE(1, .did = "sent while the kernel took two bytes a call, and then through EINTR")) {
    const struct pair pair = tcp_pair_open();
    inject(inject_self, CALL_SEND, (struct fault){.limit = 2});
    expect_equal(socket_send(pair.server, "abcdefg", 7), 7);
    inject(inject_self, CALL_SEND, (struct fault){.error = EINTR, .times = 2});
    expect_equal(socket_send(pair.server, "hij", 3), 3);
    client_expect(pair.client, "abcdefghij");
}

Test(socket, send_raises_no_sigpipe, ONCE(1, .did = "sent on a socket that can send no more")) {
    const struct pair pair = tcp_pair_open();
    shutdown(pair.server, SHUT_WR);
    expect_error(socket_send(pair.server, "x", 1) < 0, EPIPE);
}

Test(socket, may_get_descriptor_0, ONCE(1, .did = "closed stdin, to accept and then to listen")) {
    int client;
    struct address peer;
    const int listener = listener_with_client(&client);
    close(STDIN_FILENO);
    expect_equal(socket_accept(listener, &peer), 0);
    close(STDIN_FILENO);
    expect_equal(listen_on("127.0.0.1", 0, &peer), 0);
}

#if STEP >= 2
Test(socket, abort_makes_the_close_a_reset,
     ONCE(2, .did = "aborted and closed one end, and asked about the other before and after")) {
    const struct pair pair = tcp_pair_open();
    expect_equal(socket_send(pair.server, "abc", 3), 3);
    await(socket_unread(pair.client) == 3);
    expect(socket_is_connected(pair.client) && socket_unread(-1) == 0);
    socket_abort(pair.server);
    close(pair.server);
    await(!socket_is_connected(pair.client));
}

Test(socket, tells_whether_input_waits,
     ONCE(2, .did = "asked about an empty socket, one with a byte in it, and -1")) {
    const struct pair pair = unix_pair_open();
    expect(!socket_is_readable(pair.server) && !socket_is_readable(-1));
    client_send(pair.client, "x");
    expect(socket_is_readable(pair.server));
}

Test(socket, never_waits,
     ONCE(2, .did = "received from an empty socket, and sent to one that fills up")) {
    const struct pair pair = tcp_pair_open();
    char byte;
    expect_error(socket_receive(pair.server, &byte, 1) < 0, EAGAIN);
    static char data[1 << 20];
    setsockopt(pair.server, SOL_SOCKET, SO_SNDBUF, &(int){4096}, sizeof(int));
    expect_range(socket_send(pair.server, data, sizeof data), 1, sizeof data - 1);
    start_failing(CALL_SEND, EAGAIN);
    expect_equal(socket_send(pair.server, data, 1), 0);
}

Test(socket, counts_what_the_peer_has_not_taken,
     ONCE(2, .did = "filled a socket, let its peer read everything, and asked about -1")) {
    const struct pair pair = tcp_pair_open();
    static char data[1 << 20];
    size_t sent = 0;
    for (ssize_t count; (count = socket_send(pair.server, data, sizeof data)) > 0;)
        sent += (size_t)count;
    expect_range(socket_unacknowledged(pair.server), 1, (long long)sent);
    for (size_t received = 0; received < sent;)
        received += client_receive(pair.client, data, sizeof data);
    await(socket_unacknowledged(pair.server) == 0);
    expect_equal(socket_unacknowledged(-1), 0);
}
#endif

#if STEP >= 6
Test(socket, shares_a_port_on_request,
     ONCE(6, .did = "opened two listeners with reuse_port, and a third without")) {
    struct address first, other;
    expect(socket_listen("127.0.0.1", 0, true, &first) >= 0);
    const uint16_t port = ntohs(first.v4.sin_port);
    expect(socket_listen("127.0.0.1", port, true, &other) >= 0);
    expect_error(socket_listen("127.0.0.1", port, false, &other) < 0, EADDRINUSE);
}
#endif

#if STEP >= 7
Test(socket, prepares_a_connected_socket,
     ONCE(7,
          .did = "prepared a socket that had connected, and asked for its error after a reset")) {
    struct address peer, bound = {0};
    const struct pair pair = tcp_pair_open();
    setsockopt(pair.client, IPPROTO_TCP, TCP_NODELAY, &(int){0}, sizeof(int));
    expect(socket_prepare(pair.client, &peer));
    getsockname(pair.server, &bound.any, &(socklen_t){sizeof bound});
    expect_equal(ntohs(peer.v4.sin_port), ntohs(bound.v4.sin_port));
    expect(fcntl(pair.client, F_GETFL) & O_NONBLOCK);
    expect_equal(option_of(pair.client, IPPROTO_TCP, TCP_NODELAY), 1);
    expect_equal(option_of(pair.client, SOL_SOCKET, SO_KEEPALIVE), 1);
    expect_equal(socket_error(pair.client), 0);
    client_reset(pair.server);
    expect(client_wait(pair.client, POLLERR, test_patience()));
    expect_equal(socket_error(pair.client), ECONNRESET);
}
#endif
