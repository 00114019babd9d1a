/* chat_server: who gets which line, in what order, and who is dropped. */
#include "http_client.h"

static struct server *open_room(const char *flags, int *members, int count) {
    struct server *server =
        server_launch((struct launch){.program = "chat_server", .flags = flags});
    for (int i = 0; i < count; i++)
        members[i] = client_connect(server);
    check_eventually(server_log_count(server, "joined") == count, "%d members join", "%d", count,
                     server_log_count(server, "joined"));
    server_expect_idle(server);
    return server;
}

Test(chat, sends_whole_lines_to_all_the_others,
     FROM(7, .did = "let one member speak in the middle of another's line")) {
    int fds[3];
    open_room(NULL, fds, 3);
    client_send(fds[0], "one\nthr");
    client_expect(fds[1], "one\n");
    client_expect(fds[2], "one\n");
    client_send(fds[1], "two\n");
    client_expect(fds[0], "two\n");
    client_expect(fds[2], "two\n");
    client_send(fds[0], "ee");
    shutdown(fds[0], SHUT_WR);
    client_expect(fds[1], "three\n");
    client_expect(fds[2], "three\n");
    client_expect_eof(fds[0]);
}

enum { SENDERS = 4, LINES = 200, LINE_SIZE = sizeof "a 000\n" - 1 };

static void expect_each_sender_in_order(int fd, int self) {
    static char all[(SENDERS - 1) * LINES * LINE_SIZE];
    receive_all(fd, all, sizeof all);
    int next[SENDERS] = {0};
    for (const char *line = all; line < all + sizeof all; line += LINE_SIZE) {
        const int sender = line[0] - 'a';
        check(sender >= 0 && sender < SENDERS && sender != self, "another's line", "%.6s", line);
        char expected[32];
        snprintf(expected, sizeof expected, "%c %03d\n", line[0], next[sender]++);
        check(memcmp(line, expected, LINE_SIZE) == 0, "%s", "%.6s", expected, line);
    }
}

Test(chat, keeps_the_order_of_each_sender,
     FROM(7, .did = "let four members on different loops speak at once")) {
    int fds[SENDERS];
    open_room(NULL, fds, SENDERS);
    for (int line = 0; line < LINES; line++)
        for (int i = 0; i < SENDERS; i++)
            dprintf(fds[i], "%c %03d\n", 'a' + i, line);
    for (int i = 0; i < SENDERS; i++)
        expect_each_sender_in_order(fds[i], i);
}

Test(chat, refuses_a_line_past_the_limit,
     ONCE(7, .did = "sent lines of 4,096 and 4,097 bytes, and an endless one")) {
    static const char error[] = "error: a line may have at most 4096 bytes, with its newline\n";
    int fds[4];
    open_room(NULL, fds, 4);
    char *text = repeat("x", 4096);
    client_send(fds[0], text);
    client_expect(fds[0], error);
    client_expect_eof(fds[0]);

    dprintf(fds[1], "%s\n%s\nlost\n", text + 1, text);
    client_expect(fds[1], error);
    client_expect_eof(fds[1]);
    client_expect(fds[2], text + 1);
    client_expect(fds[2], "\n");
    client_send(fds[3], "end\n");
    client_expect(fds[2], "end\n");
    free(text);
}

Test(chat, drops_a_reader_that_falls_behind,
     FROM(7, .modes = MODE_DEFAULT | MODE_NO_THREADS,
          .did = "talked on while one member read everything and one read nothing")) {
    int fds[3];
    struct server *server = open_room("--high-water-mark 200000", fds, 3);
    const int sender = fds[0], deaf = fds[1], reader = fds[2];
    char *lines = repeat("All work and no play makes a socket's buffer fill up, by and by.\n", KIB);
    for (size_t sent = 0; server_log_count(server, "too far behind") == 0; sent += strlen(lines)) {
        check(sent < 60 * MIB, "the deaf member is dropped", "it stays, after %zu bytes", sent);
        client_send(sender, lines);
        client_expect(reader, lines);
    }
    client_expect_closed(deaf);
    client_send(sender, "still here\n");
    client_expect(reader, "still here\n");
    free(lines);
}

Test(chat, goes_on_while_members_come_and_go,
     ONCE(7, .did = "reset 100 members while lines were sent to them")) {
    int fds[2];
    const struct server *server = open_room(NULL, fds, 2);
    for (int i = 0; i < 100; i++) {
        const int visitor = client_connect(server);
        client_send(fds[i % 2], "hello\n");
        client_reset(visitor);
        client_expect(fds[1 - i % 2], "hello\n");
    }
}

Test(chat, drops_nobody_who_reads,
     FROM(7, .did = "had 40 members paste 60 kB each in one instant, and all of them read")) {
    enum { MEMBERS = 40, PASTE = 60000 };
    int fds[MEMBERS];
    const struct server *server = open_room(NULL, fds, MEMBERS);
    char *lines = repeat("0123456789abcde\n", PASTE / 16);
    freeze(server);
    for (int i = 0; i < MEMBERS; i++)
        client_send(fds[i], lines);
    thaw(server);
    for (int other = 1; other < MEMBERS; other++)
        for (int i = 0; i < MEMBERS; i++)
            receive_all(fds[i], lines, PASTE);
    free(lines);
}

Test(chat, passes_on_the_last_line_of_a_member_who_leaves,
     FROM(7, .did = "had a member send a line and close, in the turn in which two others spoke")) {
    int fds[4];
    const struct server *server = open_room(NULL, fds, 4);
    freeze(server);
    client_send(fds[0], "a\n");
    client_send(fds[1], "b\n");
    client_send(fds[2], "c\n");
    client_reset(fds[2]);
    thaw(server);
    char heard[7] = "";
    receive_all(fds[3], heard, 6);
    check(strstr(heard, "c\n") != NULL, "all three lines", "%s", heard);
}

/* Whether that many have been dropped for good. It also keeps the highest heap that it has seen. */
static bool have_left(struct server *server, int count, long *peak) {
    const long heap = server->injector->heap_bytes;
    if (heap > *peak)
        *peak = heap;
    return server_log_count(server, "left") >= count;
}

Test(chat, bounds_its_memory_when_all_speak_at_once,
     FROM(7, .modes = MODE_DEFAULT | MODE_NO_THREADS,
          .did = "had 60 members, none of whom reads, paste 32 kB each in one instant")) {
    enum { MEMBERS = 60, MARK = 32000 };
    int fds[MEMBERS];
    struct server *server = open_room("--high-water-mark 32000", fds, MEMBERS);
    char *lines = repeat("0123456789abcde\n", MARK / 16);
    inject(server->injector, CALL_SEND, (struct fault){.error = EAGAIN});
    inject(server->injector, CALL_WAIT, (struct fault){.delay_ms = 20}); /* time to see the heap */
    freeze(server);
    for (int i = 0; i < MEMBERS; i++)
        client_send(fds[i], lines);
    thaw(server);
    long peak = 0;
    check_eventually(have_left(server, MEMBERS - 1, &peak), "the deaf are dropped", "they stay");
    /* The mark and one send for each, in buffers that may be half empty. */
    const long bound = MEMBERS * 4L * MARK + MIB;
    check(peak < bound, "less than %ld bytes of heap", "%ld", bound, peak);
    free(lines);
}
