/* Stages 4 to 6: keys, counters and their lifetimes. */
#include "resp.h"

#include <inttypes.h>

Test(kv04_keys, are_set_replaced_and_deleted, KV(.did = "sent SET, GET and DEL")) {
    ask(client, "GET color", "$-1\r\n");
    ask(client, "SET color blue", "+OK\r\n");
    ask(client, "SET Color red", "+OK\r\n");
    ask(client, "GET color", "$4\r\nblue\r\n");
    ask(client, "SET color yellow", "+OK\r\n");
    ask(client, "GET color", "$6\r\nyellow\r\n");
    ask(client, "DEL color shape color Color", ":2\r\n");
    ask(client, "GET color", "$-1\r\n");
    ask(client, "SET color", "-ERR wrong number of arguments");
    ask(client, "GET", "-ERR wrong number of arguments");
    ask(client, "DEL", "-ERR wrong number of arguments");
}

Test(kv04_keys, and_values_take_any_bytes,
     KV(.did = "used keys that differ only after a zero byte, an empty key and an empty value")) {
    send_bytes(client, BYTES("*3\r\n$3\r\nSET\r\n$3\r\nk\0a\r\n$3\r\n\0\r\n\r\n"));
    expect(client, "+OK\r\n");
    send_words(client, "GET", BYTES("k\0b"));
    expect(client, "$-1\r\n");
    ask(client, "GET k", "$-1\r\n");
    send_words(client, "GET", BYTES("k\0a"));
    expect_string(client, BYTES("\0\r\n"));
    ask_line(client, "*3\r\n$3\r\nSET\r\n$0\r\n\r\n$0\r\n\r\n", "+OK\r\n");
    send_words(client, "GET", BYTES(""));
    expect_string(client, BYTES(""));
}

Test(kv04_keys, are_shared_and_many,
     KV(.did = "set 5,000 keys from one client, and read and deleted them from another"),
     .timeout = 90) {
    enum { KEYS = 5000 };
    const int writer = client_connect(server), reader = client_connect(server);
    for (int i = 0; i < KEYS; i++)
        send_text(writer, text("SET key%d %04d\r\n", i, i));
    for (int i = 0; i < KEYS; i++)
        expect_reply(writer, text("SET key%d %04d", i, i), "+OK\r\n");
    for (int i = 0; i < KEYS; i++)
        send_text(reader, text("GET key%d\r\nDEL key%d\r\n", i, i));
    for (int i = 0; i < KEYS; i++) {
        expect_reply(reader, text("GET key%d, DEL key%d", i, i), "$4\r\n");
        expect(reader, text("%04d\r\n:1\r\n", i));
    }
}

Test(kv04_keys, are_safe_from_a_browser, KV(.did = "sent HTTP requests with a SET as their body")) {
    const char *const heads[] = {"POST / HTTP/1.1\r\n", "PUT / HTTP/1.1\r\nHost: localhost\r\n"};
    for (size_t i = 0; i < COUNT_OF(heads); i++) {
        const int browser = client_connect(server);
        send_text(browser, text("%s\r\nSET color red\r\n", heads[i]));
        client_expect_closed(browser);
        ask(client_connect(server), "GET color", "$-1\r\n");
    }
}

Test(kv05_counters, count,
     KV(.did = "sent INCR for a new key, and for numbers that SET had stored")) {
    ask(client, "INCR n", ":1\r\n");
    ask(client, "INCR n", ":2\r\n");
    ask(client, "SET n 99", "+OK\r\n");
    ask(client, "INCR n", ":100\r\n");
    ask(client, "GET n", "$3\r\n100\r\n");
    ask(client, "SET n -1", "+OK\r\n");
    ask(client, "INCR n", ":0\r\n");
    ask(client, "INCR n n", "-ERR wrong number of arguments");
}

Test(kv05_counters, have_64_bits, KV(.did = "sent INCR at both ends of the range")) {
    ask(client, "SET n -9223372036854775808", "+OK\r\n");
    ask(client, "INCR n", ":-9223372036854775807\r\n");
    ask(client, "SET n 9223372036854775806", "+OK\r\n");
    ask(client, "INCR n", ":9223372036854775807\r\n");
    ask(client, "INCR n", "-ERR increment or decrement would overflow");
    ask(client, "GET n", "$19\r\n9223372036854775807\r\n");
}

Test(kv05_counters, refuse_what_is_no_number,
     KV(.did = "sent INCR for values that are nearly numbers")) {
    const char *const values[] = {
        "", "a", "1a", " 1", "1 ", "+1", "01", "-0", "1.0", "-", "9223372036854775808"};
    for (size_t i = 0; i < COUNT_OF(values); i++) {
        send_words(client, "SET n", values[i], strlen(values[i]));
        expect(client, "+OK\r\n");
        send_words(client, "INCR n", NULL, 0);
        expect_reply(client, text("INCR of '%s'", values[i]), "-ERR value is not an integer");
        send_words(client, "GET n", NULL, 0);
        expect_string(client, values[i], strlen(values[i]));
    }
}

Test(kv05_counters, lose_no_update, KV(.did = "sent INCR for one key from 8 clients at once"),
     .timeout = 90) {
    enum { CLIENTS = 8, EACH = 500 };
    int clients[CLIENTS];
    for (int i = 0; i < CLIENTS; i++)
        clients[i] = client_connect(server);
    for (int i = 0; i < CLIENTS * EACH; i++)
        send_text(clients[i % CLIENTS], "INCR n\r\n");
    for (int i = 0; i < CLIENTS * EACH; i++)
        expect_reply(clients[i % CLIENTS], "INCR n", ":");
    ask(clients[0], "GET n", "$4\r\n4000\r\n");
}

/* Expects the key to have had that many seconds when the test began. */
static void expect_ttl(const char *key, int64_t seconds, double began) {
    const int64_t left = ask_number(client, text("TTL %s", key));
    check(left <= seconds && (double)left >= (double)seconds - (test_now() - began) - 0.51,
          "a TTL of %" PRId64 " for %s, to the nearest second", "%" PRId64, seconds, key, left);
}

static void await_expiry(const char *key) {
    check_eventually(ask_number(client, text("TTL %s", key)) == -2, "the key %s expires",
                     "it stays", key);
}

Test(kv06_expiry, is_told_by_ttl,
     KV(.did = "gave keys a lifetime with EX, PX and EXPIRE, and asked for it")) {
    const double began = test_now();
    ask(client, "TTL a", ":-2\r\n");
    ask(client, "EXPIRE a 100", ":0\r\n");
    ask(client, "SET a 1", "+OK\r\n");
    ask(client, "TTL a", ":-1\r\n");
    ask(client, "EXPIRE a 100", ":1\r\n");
    expect_ttl("a", 100, began);
    ask(client, "SET b 1 ex 1000000000", "+OK\r\n");
    expect_ttl("b", 1000000000, began);
    ask(client, "SET c 1 PX 300000", "+OK\r\n");
    expect_ttl("c", 300, began);
    ask(client, "INCR c", ":2\r\n");
    expect_ttl("c", 300, began);
}

Test(kv06_expiry, comes_and_is_never_early,
     KV(.did = "set keys with PX 200 and EXPIRE 1, and watched them go")) {
    const double began = test_now();
    ask(client, "SET a 5 PX 200", "+OK\r\n");
    ask(client, "SET b 5", "+OK\r\n");
    ask(client, "EXPIRE b 1", ":1\r\n");
    await_expiry("a");
    check(test_now() - began > 0.19, "a lives for 0.2 s", "%.3f s", test_now() - began);
    ask(client, "GET a", "$-1\r\n");
    ask(client, "INCR a", ":1\r\n");
    ask(client, "TTL a", ":-1\r\n");
    await_expiry("b");
    check(test_now() - began > 0.99, "b lives for 1 s", "%.3f s", test_now() - began);
    ask(client, "DEL b", ":0\r\n");
}

Test(kv06_expiry, goes_with_the_old_value,
     KV(.did = "replaced, deleted and prolonged keys that were about to expire")) {
    send_text(client, "SET a 1 PX 300\nSET a 2\n"
                      "SET b 1 PX 300\nDEL b\nSET b 2\n"
                      "SET c 2 PX 300\nEXPIRE c 100\n"
                      "SET last 1 PX 350\n");
    expect(client, "+OK\r\n+OK\r\n+OK\r\n:1\r\n+OK\r\n+OK\r\n:1\r\n+OK\r\n");
    await_expiry("last");
    ask(client, "GET a", "$1\r\n2\r\n");
    ask(client, "GET b", "$1\r\n2\r\n");
    ask(client, "GET c", "$1\r\n2\r\n");
}

Test(kv06_expiry, refuses_a_bad_lifetime,
     KV(.did = "sent lifetimes that are no numbers, not positive, or huge")) {
    ask(client, "SET a 1", "+OK\r\n");
    ask(client, "SET a 2 EX", "-ERR syntax error");
    ask(client, "SET a 2 FOR 1", "-ERR syntax error");
    ask(client, "SET a 2 EX 1 PX 1", "-ERR syntax error");
    ask(client, "SET a 2 EX soon", "-ERR value is not an integer");
    ask(client, "SET a 2 EX 0", "-ERR invalid expire time");
    ask(client, "SET a 2 PX -1", "-ERR invalid expire time");
    ask(client, "SET a 2 EX 9223372036854775807", "-ERR invalid expire time");
    ask(client, "EXPIRE a 9223372036854775807", "-ERR invalid expire time");
    ask(client, "EXPIRE a -9223372036854776", "-ERR invalid expire time");
    ask(client, "EXPIRE a soon", "-ERR value is not an integer");
    ask(client, "GET a", "$1\r\n1\r\n");
    ask(client, "TTL a", ":-1\r\n");
    ask(client, "EXPIRE a -9223372036854775", ":1\r\n");
    ask(client, "GET a", "$-1\r\n");
}
