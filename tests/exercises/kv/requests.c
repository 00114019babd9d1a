/* Stages 1 to 3: from bytes to requests. */
#include "resp.h"

Test(kv01_ping, answers_a_line, KV(.did = "sent PING as a line, in several spellings")) {
    ask_line(client, "PING\r\n", "+PONG\r\n");
    ask_line(client, "PING\n", "+PONG\r\n");
    ask_line(client, "pInG\r\n", "+PONG\r\n");
}

Test(kv01_ping, goes_on_after_an_unknown_command,
     KV(.did = "sent commands that do not exist, and then PING")) {
    ask_line(client, "PIN\r\n", "-ERR unknown command");
    ask_line(client, "PINGS\r\n", "-ERR unknown command");
    ask_line(client, "PING\r\n", "+PONG\r\n");
}

Test(kv01_ping, serves_others_beside_half_a_line,
     KV(.did = "sent half a line, a whole one on another connection, and then the other half")) {
    const int slow = client_connect(server);
    send_text(slow, "PI");
    server_expect_idle(server);
    ask_line(client_connect(server), "PING\r\n", "+PONG\r\n");
    ask_line(slow, "NG\r\n", "+PONG\r\n");
}

Test(kv02_arrays, echoes, KV(.did = "sent PING and ECHO as arrays")) {
    ask(client, "PING", "+PONG\r\n");
    ask(client, "ping hello", "$5\r\nhello\r\n");
    ask(client, "ECHO hello,world!", "$12\r\nhello,world!\r\n");
    ask_line(client, "*2\r\n$4\r\nECHO\r\n$0\r\n\r\n", "$0\r\n\r\n");
}

Test(kv02_arrays, take_any_bytes, KV(.did = "sent ECHO with zeros, CR LF and every other byte")) {
    send_words(client, "ECHO", BYTES("a\0b\r\n$1\r\n"));
    expect_string(client, BYTES("a\0b\r\n$1\r\n"));
    send_words(client, "ECHO", pattern(1000, 0), 1000);
    expect_string(client, pattern(1000, 0), 1000);
}

/* Redis compares names only up to a zero, so it takes this for PING if their hashes collide. */
Test(kv02_arrays, take_the_whole_name_unlike_redis,
     KV(.did = "sent a command whose name is PING and a zero byte")) {
    send_bytes(client, BYTES("*1\r\n$5\r\nPING\0\r\n"));
    expect(client, "-ERR unknown command");
}

Test(kv02_arrays, count_the_arguments, KV(.did = "sent too few words, and too many")) {
    ask(client, "ECHO", "-ERR wrong number of arguments");
    ask(client, "ECHO a b", "-ERR wrong number of arguments");
    ask(client, "PING a b", "-ERR wrong number of arguments");
    ask(client, "PING", "+PONG\r\n");
}

Test(kv02_arrays, cannot_forge_a_reply,
     KV(.did = "sent an unknown command with CR LF in its name, and then PING")) {
    ask(client, "a\r\n+forged\r\n", "-ERR unknown command");
    ask(client, "PING", "+PONG\r\n");
}

Test(kv02_arrays, have_lines_as_their_short_form,
     KV(.did = "sent ECHO as a line, with blanks and with quotes")) {
    ask_line(client, "  ECHO \t hello \r\n", "$5\r\nhello\r\n");
    ask_line(client, "ECHO \"a b\"\n", "$3\r\na b\r\n");
    ask_line(client, "ECHO \"\"\n", "$0\r\n\r\n");
    ask_line(client, "ECHO \"\\x41\\n\\\"\\\\\"\n", "$4\r\nA\n\"\\\r\n");
    ask_line(client, "ECHO 'it\\'s \\n'\n", "$7\r\nit's \\n\r\n");
}

Test(kv03_stream, waits_for_a_whole_request, KV(.did = "sent an array a byte at a time")) {
    const char request[] = "*2\r\n$4\r\nECHO\r\n$10\r\n01234\r\n789\r\n";
    for (size_t i = 0; i < strlen(request); i++) {
        server_expect_idle(server);
        check(!client_wait(client, POLLIN, 0), "no reply to a part of a request",
              "bytes, or a close, after %zu", i);
        send_bytes(client, &request[i], 1);
    }
    expect_string(client, BYTES("01234\r\n789"));
}

Test(kv03_stream, answers_a_pipeline_in_order,
     KV(.did = "sent 1,000 requests, arrays and lines in turn, in one write")) {
    static char requests[1000 * 32];
    char *end = requests;
    for (int i = 1000; i < 2000; i += 2)
        end += sprintf(end, "*2\r\n$4\r\nECHO\r\n$4\r\n%d\r\nECHO %d\r\n", i, i + 1);
    send_text(client, requests);
    for (int i = 1000; i < 2000; i++) {
        expect_reply(client, text("ECHO %d", i), "$4\r\n");
        expect(client, text("%d\r\n", i));
    }
}

Test(kv03_stream, ignores_empty_requests,
     KV(.did = "sent empty lines and empty arrays, and then PING")) {
    ask_line(client, "\r\n\n  \r\n*0\r\n*-1\r\nPING\r\n", "+PONG\r\n");
}

Test(kv03_stream, ends_at_a_protocol_error,
     KV(.did = "sent requests that are malformed, each on a connection of its own")) {
    expect_refusal("*x\r\n");
    expect_refusal("*\r\n");
    expect_refusal("*1x\r\n");
    expect_refusal("*1\r\n+PING\r\n");
    expect_refusal("*1\r\n$-1\r\n");
    expect_refusal("*1\r\n$18446744073709551620\r\nPING\r\n");
    expect_refusal("ECHO \"open\r\n");
    expect_refusal("ECHO \"open\\\n");
    expect_refusal("ECHO \"a\"b\r\n");

    ask_line(client, "PING\r\n*x\r\nPING\r\n", "+PONG\r\n");
    expect_reply(client, "*x", "-ERR Protocol error");
    expect_end(client);
}

Test(kv03_stream, answers_a_client_that_has_finished,
     KV(.did = "sent a request and a half, and shut down the write side")) {
    send_text(client, "PING\r\n*2\r\n$4\r\nECHO\r\n$5\r\nhe");
    shutdown(client, SHUT_WR);
    expect(client, "+PONG\r\n");
    expect_end(client);
    close(client);
}
