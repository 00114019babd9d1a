/* Stage 11: what the client libraries send. check.sh runs the libraries themselves. */
#include "resp.h"

/* Steps over a reply that starts like this. Its strings may hold whole lines, but no half of one.
 */
static void skip(int fd, const char *start) { // NOLINT(misc-no-recursion)
    const char *line = receive_line(fd);
    check(strncmp(line, start, strlen(start)) == 0, "a reply to HELLO or INFO that starts with %s",
          "%s", start, line);
    const char type = line[0];
    long left = strtol(line + 1, NULL, 10) * (type == '%' ? 2 : 1);
    for (; (type == '%' || type == '*') && left > 0; left--)
        skip(fd, "");
    for (left += 2; type == '$' && left > 0;)
        left -= (long)strlen(receive_line(fd));
}

static void say_hello_3(int fd) {
    send_words(fd, "HELLO 3", NULL, 0);
    skip(fd, "%");
}

Test(kv11_clients, connect_and_leave, KV(.did = "sent INFO, HELLO and QUIT")) {
    const int modern = client_connect(server);
    say_hello_3(modern);
    send_words(client, "INFO", NULL, 0);
    skip(client, "$");
    ask(client, "HELLO 4", "-NOPROTO");
    ask(client, "GET a", "$-1\r\n");
    ask_line(client, "QUIT\r\nSET a 1\r\n", "+OK\r\n");
    expect_end(client);
    ask(modern, "GET a", "_\r\n");
    send_words(modern, "HELLO 2", NULL, 0);
    skip(modern, "*");
    ask(modern, "GET a", "$-1\r\n");
}

Test(kv11_clients, count_by_any_amount, KV(.did = "sent INCRBY, up to both ends of the range")) {
    ask(client, "INCRBY n -9223372036854775808", ":-9223372036854775808\r\n");
    ask(client, "INCRBY n -1", "-ERR increment or decrement would overflow");
    ask(client, "INCRBY n 9223372036854775808", "-ERR value is not an integer");
    ask(client, "INCRBY n 9223372036854775807", ":-1\r\n");
    ask(client, "INCRBY n 3", ":2\r\n");
    ask(client, "INCRBY n 9223372036854775806", "-ERR increment or decrement would overflow");
}

Test(kv11_clients, subscribe_in_both_versions,
     KV(.did = "subscribed and unsubscribed, with and without HELLO 3")) {
    const int old = client_connect(server), modern = client_connect(server);
    say_hello_3(modern);
    subscribe(old, "a", 1);
    subscribe(old, "b", 2);
    ask(modern, "SUBSCRIBE a", ">3\r\n$9\r\nsubscribe\r\n$1\r\na\r\n:1\r\n");
    ask(modern, "PING", "+PONG\r\n");
    ask(modern, "INCR n", ":1\r\n");
    ask(client, "PUBLISH a x", ":2\r\n");
    expect_message(old, "a", BYTES("x"));
    expect(modern, ">3\r\n$7\r\nmessage\r\n$1\r\na\r\n$1\r\nx\r\n");
    ask(modern, "UNSUBSCRIBE", ">3\r\n$11\r\nunsubscribe\r\n$1\r\na\r\n:0\r\n");
    ask(old, "UNSUBSCRIBE c a", "*3\r\n$11\r\nunsubscribe\r\n$1\r\nc\r\n:2\r\n");
    expect(old, "*3\r\n$11\r\nunsubscribe\r\n$1\r\na\r\n:1\r\n");
    ask(client, "PUBLISH a x", ":0\r\n");
    ask(old, "UNSUBSCRIBE", "*3\r\n$11\r\nunsubscribe\r\n$1\r\nb\r\n:0\r\n");
    ask(old, "UNSUBSCRIBE", "*3\r\n$11\r\nunsubscribe\r\n$-1\r\n:0\r\n");
    ask(old, "INCR n", ":2\r\n");
    subscribe(old, "a", 1);
    ask(old, "QUIT", "+OK\r\n");
}

Test(kv11_clients, run_a_transaction_whole_or_not_at_all, KV(.did = "sent MULTI and EXEC")) {
    const int other = client_connect(server);
    ask(client, "EXEC", "-ERR EXEC without MULTI");
    ask_line(client, "MULTI\nINCR n\nINCRBY n x\n", "+OK\r\n+QUEUED\r\n+QUEUED\r\n");
    ask(client, "MULTI", "-ERR MULTI calls can not be nested");
    ask(client, "GET n", "+QUEUED\r\n");
    ask(other, "INCR n", ":1\r\n");
    ask(client, "EXEC", "*3\r\n:2\r\n");
    expect(client, "-ERR value is not an integer");
    expect_string(client, BYTES("2"));
    ask_line(client, "MULTI\nINCR n\n", "+OK\r\n+QUEUED\r\n");
    ask(client, "GET", "-ERR wrong number of arguments");
    ask(client, "EXEC", "-EXECABORT");
    ask_line(client, "MULTI\nEXEC\nGET n\n", "+OK\r\n*0\r\n$1\r\n2\r\n");
}

Test(kv11_clients, get_a_long_reply_to_exec,
     KV(.did = "asked for 48 values of 1 MiB in one transaction"), .timeout = 90) {
    set_pattern(client, "SET a", MIB, 0);
    send_text(client, repeat("MULTI\n", "GET a\n", 48, "EXEC\n"));
    expect(client, repeat("+OK\r\n", "+QUEUED\r\n", 48, "*48\r\n"));
    for (int i = 0; i < 48; i++)
        expect_string(client, pattern(MIB, 0), MIB);
}

Test(kv11_clients, find_no_push_inside_exec_unlike_redis,
     KV(.did = "published to its own channel, and subscribed, in a transaction")) {
    say_hello_3(client);
    ask(client, "SUBSCRIBE a", ">3\r\n$9\r\nsubscribe\r\n$1\r\na\r\n:1\r\n");
    ask_line(client, "MULTI\nPUBLISH a x\nEXEC\n",
             "+OK\r\n+QUEUED\r\n*1\r\n:1\r\n>3\r\n$7\r\nmessage\r\n$1\r\na\r\n$1\r\nx\r\n");
    ask(client, "MULTI", "+OK\r\n");
    ask(client, "SUBSCRIBE b", "-ERR Can't execute");
}
