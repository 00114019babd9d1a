/* Stages 8 to 10: slow clients, limits, and the finishing touches. */
#include "resp.h"

#include <linux/tcp.h>
#include <netinet/in.h>

enum { MAX_WORD = 8 * MIB, MAX_LINE = 65536 };

Test(kv08_slow, reader_gets_every_reply,
     KV(.did = "asked for 100 values of 1 MiB in one write, and read them late"), .timeout = 90) {
    set_pattern(client, "SET a", MIB, 0);
    set_pattern(client, "SET b", MIB, 1);
    send_text(client, repeat("", "GET a\r\nGET b\r\n", 50, ""));
    server_expect_idle(server);
    ask(client_connect(server), "PING", "+PONG\r\n");
    for (unsigned i = 0; i < 100; i++)
        expect_string(client, pattern(MIB, i % 2), MIB);
    ask(client, "PING", "+PONG\r\n");
}

Test(kv08_slow, reader_is_made_to_wait_unlike_redis,
     KV(.did = "asked for 30 values of 1 MiB and sent a SET, without reading; then shut down the "
               "write side"),
     .timeout = 90) {
    const int other = client_connect(server);
    set_pattern(client, "SET a", MIB, 0);
    send_text(client, repeat("", "GET a\r\n", 30, "SET reached 1\r\n"));
    shutdown(client, SHUT_WR);
    check(client_wait(client, POLLIN, test_patience()), "the first reply", "silence");
    server_expect_idle(server);
    ask(other, "GET reached", "$-1\r\n");
    for (int i = 0; i < 30; i++)
        expect_string(client, pattern(MIB, 0), MIB);
    expect_reply(client, "SET reached 1", "+OK\r\n");
    expect_end(client);
}

/* The key is long, so that the kernel cannot hold all the requests. */
Test(kv08_slow, reader_may_write_a_long_pipeline_first,
     KV(.did = "wrote 200,000 GETs before it read any reply"), .timeout = 90) {
    ask(client, text("SET %0200d %0100d", 1, 2), "+OK\r\n");
    for (int i = 0; i < 200; i++)
        send_text(client, repeat("", text("*2\r\n$3\r\nGET\r\n$200\r\n%0200d\r\n", 1), 1000, ""));
    for (int i = 0; i < 200; i++)
        expect(client, repeat("", text("$100\r\n%0100d\r\n", 2), 1000, ""));
}

Test(kv08_slow, subscriber_is_dropped_alone,
     KV(.did = "published 60 MiB to one subscriber that reads, and one that does not"),
     .timeout = 90) {
    const int publisher = client_connect(server);
    const int slow = client_connect(server), quick = client_connect(server);
    subscribe(slow, "news", 1);
    subscribe(quick, "news", 1);
    for (unsigned i = 0; i < 30; i++) {
        send_words(publisher, "PUBLISH news", pattern(2 * MIB, i), 2 * MIB);
        expect_reply(publisher, text("PUBLISH number %u, of 2 MiB", i + 1),
                     i < 10   ? ":2\r\n"
                     : i < 29 ? ":"
                              : ":1\r\n");
        expect_message(quick, "news", pattern(2 * MIB, i), 2 * MIB);
    }
    client_expect_closed(slow);
}

Test(kv09_limits, of_a_word,
     KV(.did = "stored a value of 8 MiB, and announced one that is a byte longer"), .timeout = 90) {
    set_pattern(client, "SET a", MAX_WORD, 0);
    send_words(client, "GET a", NULL, 0);
    expect_string(client, pattern(MAX_WORD, 0), MAX_WORD);
    expect_refusal("*2\r\n$4\r\nECHO\r\n$8388609\r\n");
}

Test(kv09_limits, of_a_line,
     KV(.did = "sent a line of 65,536 bytes, and then more than that without a newline")) {
    ask_line(client, repeat("PING", " ", MAX_LINE - 5, "\n"), "+PONG\r\n");
    expect_refusal(repeat("", "x", MAX_LINE + 1, ""));
}

Test(kv09_limits, of_a_length,
     KV(.did = "announced 2^32 + 1 words, and sent lengths that never end")) {
    ask_line(client, repeat("*1024\r\n$3\r\nDEL\r\n", "$1\r\na\r\n", 1023, ""), ":0\r\n");
    expect_refusal("*4294967297\r\n");
    expect_refusal(repeat("*", "1", MAX_LINE, ""));
}

/* Stores values until the server refuses. Returns how many it took. */
static int fill(void) {
    enum { SIZE = 100000 };
    for (int count = 0;; count++) {
        send_words(client, text("SET key%d", count), pattern(SIZE, 0), SIZE);
        const char *line = receive_line(client);
        if (strcmp(line, "+OK\r\n") != 0) {
            check(strncmp(line, "-OOM", 4) == 0, "+OK, or -OOM", "%s", line);
            check(count >= 40, "room for at least 40 values of 100 kB in 8 MB", "%d", count);
            return count;
        }
        check(count <= 80, "-OOM once 8 MB are stored", "+OK for %d values of 100 kB", count + 1);
    }
}

Test(kv09_limits, of_memory,
     ONCE(7, .did = "filled --maxmemory 8000000, emptied it with DEL, and filled it again"),
     .timeout = 90) {
    kv_start_with("--maxmemory 8000000");
    for (int i = 0; i < 100; i++)
        set_pattern(client, "SET key0", 100000, 0);
    const int count = fill();
    ask(client, text("GET key%d", count), "$-1\r\n");
    for (int i = 0; i < count; i++)
        ask(client, text("DEL key%d", i), ":1\r\n");
    fill();
}

static bool takes_a_mebibyte(void) {
    send_words(client, "SET new", pattern(MIB, 0), MIB);
    return receive_line(client)[0] == '+';
}

Test(kv09_limits, of_memory_leave_out_expired_keys,
     ONCE(7, .did = "filled --maxmemory, let every key expire, and never asked for them again"),
     .timeout = 90) {
    kv_start_with("--maxmemory 8000000");
    const int count = fill();
    for (int i = 0; i < count; i++)
        ask(client, text("EXPIRE key%d 1", i), ":1\r\n");
    test_sleep(1);
    check_eventually(takes_a_mebibyte(), "room for a new key", "an error");
}

/* The limit is 33 MB. A buffer may have more room than bytes. */
static void expect_little_memory(const char *when) {
    const long used = server->injector->heap_bytes;
    check(used < 128L * MIB, "at most 128 MiB from malloc, %s", "%ld MiB", when, used / MIB);
}

Test(kv09_limits, of_all_output_unlike_redis,
     ONCE(7,
          .did = "published 16 MiB under --maxmemory 1000000, to one subscriber that reads and 20 "
                 "that do not"),
     .timeout = 90) {
    kv_start_with("--maxmemory 1000000");
    const int publisher = client_connect(server), quick = client_connect(server);
    subscribe(quick, "news", 1);
    for (int i = 0; i < 20; i++)
        subscribe(client_connect(server), "news", 1);
    for (unsigned i = 0; i < 32; i++) {
        send_words(publisher, "PUBLISH news", pattern(MIB / 2, i), MIB / 2);
        expect_reply(publisher, text("PUBLISH number %u", i + 1), i < 2 ? ":21\r\n" : ":");
        expect_message(quick, "news", pattern(MIB / 2, i), MIB / 2);
        expect_little_memory("while subscribers fall behind");
    }
}

/* Has the client send these requests over and over, until it is dropped for what it holds. */
static void send_until_dropped(const char *requests) {
    const int other = client_connect(server);
    const size_t size = strlen(requests);
    size_t sent = 0;
    for (ssize_t n;
         (n = client_try_send(client, requests + sent % size, size - sent % size, 0)) > 0;) {
        sent += (size_t)n;
        expect_little_memory("while requests wait");
    }
    check((errno == ECONNRESET || errno == EPIPE) && sent > 16L * MIB,
          "a reset, after more than 16 MiB", "%s, after %zu bytes",
          errno == EAGAIN ? "the server took no more" : strerror(errno), sent);
    server_expect_log(server, "WARN");
    ask(other, "PING", "+PONG\r\n");
}

Test(kv09_limits, of_a_pipeline_unlike_redis,
     ONCE(7, .did = "wrote GETs without end under --maxmemory 1000000, and never read"),
     .timeout = 90) {
    kv_start_with("--maxmemory 1000000");
    set_pattern(client, "SET a", 10000, 0);
    send_until_dropped(repeat("", "GET a\r\n", 10000, ""));
}

/* MULTI comes in stage 11. The requests are long, so that their replies never back up. */
Test(kv11_clients, cannot_queue_without_end_unlike_redis,
     ONCE(7, .did = "sent MULTI and then ECHOs without end, under --maxmemory 1000000"),
     .timeout = 90) {
    kv_start_with("--maxmemory 1000000");
    ask(client, "MULTI", "+OK\r\n");
    send_until_dropped(repeat("ECHO ", "x", 60000, "\r\n"));
}

Test(kv09_limits, of_a_request_unlike_redis,
     KV(.did = "sent 1,025 words, and a request of over 16 MiB that went on after the error"),
     .timeout = 90) {
    expect_refusal("*1025\r\n");
    expect_refusal(repeat("DEL", " a", 1024, "\r\n"));
    send_text(client, "*6\r\n$3\r\nDEL\r\n");
    for (int i = 0; i < 5; i++) {
        send_text(client, "$8388608\r\n");
        send_bytes(client, pattern(MAX_WORD, 0), MAX_WORD);
        send_text(client, "\r\n");
    }
    expect_reply(client, "DEL with five keys of 8 MiB", "-ERR Protocol error");
    expect_end(client);
}

Test(kv09_limits, of_subscriptions_and_lifetimes_unlike_redis,
     KV(.did = "passed the limits on a lifetime, a channel's name and a client's subscriptions"),
     .timeout = 90) {
    ask(client, "SET a 1 EX 3153600000", "+OK\r\n");
    ask(client, "SET a 1 EX 3153600001", "-ERR invalid expire time");
    ask(client, repeat("SUBSCRIBE ", "x", 1025, ""), "-ERR");
    subscribe(client, repeat("", "x", 1024, ""), 1);
    for (int i = 2; i <= 1024; i++)
        subscribe(client, text("channel%d", i), i);
    ask(client, "SUBSCRIBE more", "-ERR");
    subscribe(client, "channel2", 1024);
}

/* With TCP_NODELAY on loopback, each small write of the server's comes as a segment of its own. */
static unsigned segments_received(int fd) {
    struct tcp_info info = {0};
    getsockopt(fd, IPPROTO_TCP, TCP_INFO, &info, &(socklen_t){sizeof info});
    return info.tcpi_data_segs_in;
}

Test(kv10_finish, gathers_its_writes,
     KV(.did = "sent 20 PUBLISH in one write, and counted the TCP segments that came back")) {
    const int publisher = client_connect(server), subscriber = client_connect(server);
    subscribe(subscriber, "news", 1);
    const unsigned before = segments_received(subscriber);
    send_text(publisher, repeat("", "PUBLISH news hello\r\n", 20, ""));
    expect(publisher, repeat("", ":1\r\n", 20, ""));
    for (int i = 0; i < 20; i++)
        expect_message(subscriber, "news", BYTES("hello"));
    check(segments_received(publisher) == 1, "the replies in one segment", "%u",
          segments_received(publisher));
    check(segments_received(subscriber) - before == 1, "the messages in one segment", "%u",
          segments_received(subscriber) - before);
}

/* Moving a key takes at least three basic blocks, and freeing one takes a few hundred at most. */
enum { MANY_KEYS = 300000, LONGEST_TURN = 500000 };

static void expect_short_turns(const char *when) {
    const long longest = server->injector->longest_turn;
    check(longest > 0 && longest <= LONGEST_TURN, "at most %d basic blocks in a turn, %s", "%ld",
          LONGEST_TURN, when, longest);
}

Test(kv10_finish, takes_short_turns_unlike_redis,
     KV(.did = "set 300,000 keys, 100 at a time, and moved the clock past all their deadlines"),
     .timeout = 180) {
    ask(client, "PING", "+PONG\r\n");
    server_expect_idle(server);
    server->injector->longest_turn = 0; /* what it does to start delays nobody */
    for (int key = 0; key < MANY_KEYS;) {
        char requests[100 * 32], *end = requests;
        for (int i = 0; i < 100; i++)
            end += sprintf(end, "SET %d v EX 1000\r\n", key++);
        ask_line(client, requests, repeat("", "+OK\r\n", 100, ""));
    }
    expect_short_turns("while the table grows");
    for (int i = 0; i < 2000; i++) { /* each is a turn, in which every timer is due */
        server->injector->advanced_ns += INT64_C(2000) * 1000000000;
        ask(client, text("GET %d", i * (MANY_KEYS / 2000)), "$-1\r\n");
    }
    expect_short_turns("while the keys expire");
}

Test(kv10_finish, stops_with_work_in_hand,
     KV(.did = "sent SIGTERM to a server with keys, timers, a subscriber and half a request")) {
    const int subscriber = client_connect(server);
    subscribe(subscriber, "news", 1);
    ask(client, "SET a 1", "+OK\r\n");
    ask_line(client, "SET b 1 EX 100\r\n*2\r\n$3\r\nGET\r\n", "+OK\r\n");
    server_stop(server);
    expect_end(client);
    expect_end(subscriber);
}

Test(kv10_finish, stops_after_the_reply_unlike_redis,
     ONCE(7, .did = "sent SIGTERM while a reply of 8 MiB was on its way"), .timeout = 90) {
    kv_start_with("--stop-limit 60");
    const int idle = client_connect(server);
    ask(idle, "PING", "+PONG\r\n");
    set_pattern(client, "SET a", MAX_WORD, 0);
    send_words(client, "GET a", NULL, 0);
    check(client_wait(client, POLLIN, test_patience()), "the start of the reply", "silence");
    kill(server->pid, SIGTERM);
    expect_end(idle); /* so the stop has begun */
    expect_string(client, pattern(MAX_WORD, 0), MAX_WORD);
    expect_end(client);
    close(client);
    server_expect_exit(server, 0);
}
