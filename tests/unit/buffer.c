#include "unit.h"

#if STEP >= 2
#include "buffer.h"

static struct buffer buffer;

static void append(const char *text) {
    expect(buffer_append(&buffer, text, strlen(text)));
}

static long heap_bytes(void) {
    return inject_self->heap_bytes;
}

static void expect_held(const char *text) {
    const size_t length = buffer_length(&buffer);
    expect(buffer_data(&buffer) != NULL);
    check(length == strlen(text) && memcmp(buffer_data(&buffer), text, length) == 0,
          "the buffer holds \"%s\"", "%zu bytes: \"%.*s\"", text, length,
          length < 80 ? (int)length : 80, buffer_data(&buffer));
}

Test(buffer, reserves_without_a_change,
     ONCE(2, .did = "reserved 0, SIZE_MAX and 1,000 bytes, and 1,000 again while malloc fails")) {
    expect(buffer_reserve(&buffer, 0));
    expect_error(!buffer_reserve(&buffer, SIZE_MAX), ENOMEM);
    expect(buffer_reserve(&buffer, 1000));
    start_failing(CALL_ALLOC, ENOMEM);
    expect(buffer_reserve(&buffer, 1000));
    expect_error(!buffer_reserve(&buffer, 1 << 20), ENOMEM);
    expect_held("");
}

Test(buffer, holds_what_was_appended,
     ONCE(2, .did = "appended to an empty buffer, and then again, so that it had to grow")) {
    const struct resources before = resources_in_use();
    expect(buffer_append(&buffer, NULL, 0));
    append("one");
    expect_held("one");
    append("+");
    append("two and more");
    expect_held("one+two and more");
    buffer_free(&buffer);
    expect_no_leak(before);
}

Test(buffer, is_a_queue,
     ONCE(2, .did = "appended, consumed a part, appended again, freed, and used it once more")) {
    const struct resources before = resources_in_use();
    append("one two");
    buffer_consume(&buffer, 4);
    append(" three");
    expect_held("two three");
    buffer_free(&buffer);
    expect_no_leak(before);
    expect_held("");
    append("four");
    expect_held("four");
}

Test(buffer, reserves_room,
     ONCE(2, .did = "reserved 1,000 bytes, then appended them while malloc fails")) {
    append("held");
    expect(buffer_reserve(&buffer, 1000));
    expect_held("held");
    start_failing(CALL_ALLOC, ENOMEM);
    for (int i = 0; i < 100; i++)
        append("ten bytes.");
    expect_equal(buffer_length(&buffer), 1004);
}

Test(buffer, is_unchanged_without_memory,
     ONCE(2, .did = "asked for SIZE_MAX bytes, and appended while malloc fails")) {
    static const char large[1 << 20];
    append("--held");
    buffer_consume(&buffer, 2);
    expect_error(!buffer_reserve(&buffer, SIZE_MAX), ENOMEM);
    start_failing(CALL_ALLOC, ENOMEM);
    expect_error(!buffer_append(&buffer, large, sizeof large), ENOMEM);
#if STEP >= 7
    expect_error(!buffer_prepend(&buffer, large, sizeof large), ENOMEM);
#endif
    expect_held("held");
}

Test(buffer, reuses_consumed_space,
     ONCE(2, .did = "passed 4 MB through a buffer that is never empty, ten bytes at a time")) {
    append("x");
    for (int i = 0; i < 400000; i++) {
        append("ten bytes.");
        buffer_consume(&buffer, 10);
    }
    expect_range(heap_bytes(), 0, 1 << 20);
}

/* The bytes held have been copied whenever the first of them is not where it was. */
Test(buffer, copies_in_proportion,
     ONCE(2,
          .did = "appended 200 kB, kept that much passing through, and counted the bytes moved")) {
    enum { PIECES = 20000, PIECE = 10, COPIES_OF_EACH_BYTE = 50 };
    size_t bytes_moved = 0;
    for (int i = 0; i < 2 * PIECES; i++) {
        const size_t consumed = i < PIECES ? 0 : PIECE;
        const uintptr_t first = (uintptr_t)buffer_data(&buffer) + consumed;
        buffer_consume(&buffer, consumed);
        append("ten bytes.");
        bytes_moved += (uintptr_t)buffer_data(&buffer) != first ? buffer_length(&buffer) : 0;
        expect_range(bytes_moved, 0, 2 * PIECES * PIECE * COPIES_OF_EACH_BYTE);
    }
}

/* The model: a plain array, which moves all its bytes for every change. */
enum { MODEL_STEPS = 400, MODEL_PIECE = 2000 };
static char model[MODEL_STEPS * MODEL_PIECE];
static size_t model_length;

/* Does one random thing to both the buffer and the model, and says which. */
static const char *change_both(uint64_t *seed) {
    char piece[MODEL_PIECE];
    const size_t size = random_below(seed, random_below(seed, 4) == 0 ? MODEL_PIECE : 20);
    for (size_t i = 0; i < size; i++)
        piece[i] = (char)random_below(seed, 256);
    switch (random_below(seed, test_step >= 7 ? 7 : 5)) {
    case 0:
        expect(buffer_reserve(&buffer, size));
        return "reserve";
    case 1:
    case 2: {
        const size_t dropped = random_below(seed, model_length + 1);
        buffer_consume(&buffer, dropped);
        model_length -= dropped;
        memmove(model, model + dropped, model_length);
        return "consume";
    }
#if STEP >= 7
    case 5:
        buffer_trim(&buffer);
        return "trim";
    case 6:
        expect(buffer_prepend(&buffer, piece, size));
        memmove(model + size, model, model_length);
        memcpy(model, piece, size);
        model_length += size;
        return "prepend";
#endif
    default:
        expect(buffer_append(&buffer, piece, size));
        memcpy(model + model_length, piece, size);
        model_length += size;
        return "append";
    }
}

Test(buffer, agrees_with_a_model,
     ONCE(2, .did = "made the same random changes to a buffer and to a plain array")) {
    for (unsigned first_seed = 1; first_seed <= 20; first_seed++) {
        uint64_t seed = first_seed;
        for (int step = 0; step < MODEL_STEPS; step++) {
            const char *change = change_both(&seed);
            check(buffer_length(&buffer) == model_length &&
                      memcmp(buffer_data(&buffer), model, model_length) == 0,
                  "the model's %zu bytes", "%zu that differ, after %s (seed %u, change %d)",
                  model_length, buffer_length(&buffer), change, first_seed, step);
        }
        buffer_free(&buffer);
        model_length = 0;
    }
}

#if STEP >= 7
Test(buffer, searches_only_what_it_holds,
     ONCE(7, .did = "searched from several places, also for bytes that were consumed")) {
    expect(buffer_search(&buffer, 0, "a", 1) == NULL);
    expect(buffer_append(&buffer, "old\r\na\0\r\nb\r\n", 12));
    buffer_consume(&buffer, 5);
    const char *data = buffer_data(&buffer);
    expect(buffer_search(&buffer, 0, "old", 3) == NULL);
    expect(buffer_search(&buffer, 0, "\r\n", 2) == data + 2);
    expect(buffer_search(&buffer, 2, "\r\n", 2) == data + 2);
    expect(buffer_search(&buffer, 3, "\r\n", 2) == data + 5);
    expect(buffer_search(&buffer, 6, "\r\n", 2) == NULL);
    expect(buffer_search(&buffer, 100, "\r\n", 2) == NULL);
}

Test(buffer, trim_gives_memory_back,
     ONCE(7, .did = "trimmed a large buffer that held four bytes, and then an empty one")) {
    const struct resources before = resources_in_use();
    expect(buffer_reserve(&buffer, 1 << 20));
    append("held");
    start_failing(CALL_ALLOC, ENOMEM);
    buffer_trim(&buffer);
    stop_failing(CALL_ALLOC);
    buffer_trim(&buffer);
    expect_held("held");
    expect_range(heap_bytes() - before.heap_bytes, 0, 1 << 18);
    buffer_consume(&buffer, 4);
    buffer_trim(&buffer);
    expect_no_leak(before);
}

Test(buffer, receive_grows_by_what_came,
     ONCE(7, .did = "received nothing, a few bytes through EINTR, and the end of input")) {
    const struct pair pair = tcp_pair_open();
    append("one");
    expect_error(buffer_receive(&buffer, pair.server) < 0, EAGAIN);
    client_send(pair.client, " and a good many more");
    close(pair.client);
    expect(client_wait(pair.server, POLLRDHUP, test_patience()));
    inject(inject_self, CALL_RECV, (struct fault){.error = EINTR, .times = 1});
    expect_equal(buffer_receive(&buffer, pair.server), 21);
    expect_equal(buffer_receive(&buffer, pair.server), 0);
    expect_held("one and a good many more");
    expect_range(heap_bytes(), 0, BUFFER_RECEIVE_SIZE / 2);
}

Test(buffer, receive_reports_a_lack_of_memory,
     ONCE(7, .did = "received more than fits while malloc fails, with no room and with a little")) {
    for (size_t room = 0; room < 2; room++) {
        const struct pair pair = unix_pair_open();
        client_send_bytes(pair.client, model, BUFFER_RECEIVE_SIZE);
        expect(room == 0 || buffer_reserve(&buffer, room));
        start_failing(CALL_ALLOC, ENOMEM);
        size_t total = 0;
        ssize_t count;
        while ((count = buffer_receive(&buffer, pair.server)) > 0)
            expect_equal(buffer_length(&buffer), (long long)(total += (size_t)count));
        expect(count < 0 && errno == ENOMEM);
        stop_failing(CALL_ALLOC);
    }
}

Test(buffer, receive_takes_one_read_at_most,
     ONCE(7,
          .did = "received from a socket that held more than one read, with any room to spare")) {
    uint64_t seed = 1;
    const size_t size = BUFFER_RECEIVE_SIZE + 100;
    for (size_t i = 0; i < size; i++)
        model[i] = (char)random_below(&seed, 256);
    const size_t rooms[] = {2 * BUFFER_RECEIVE_SIZE, BUFFER_RECEIVE_SIZE, 1000, 1, 0};
    for (size_t i = 0; i < COUNT_OF(rooms); i++) {
        const struct pair pair = unix_pair_open();
        client_send_bytes(pair.client, model, size);
        expect(buffer_reserve(&buffer, rooms[i]));
        while (buffer_length(&buffer) < size)
            expect_range(buffer_receive(&buffer, pair.server), 1, BUFFER_RECEIVE_SIZE);
        expect(buffer_length(&buffer) == size && memcmp(buffer_data(&buffer), model, size) == 0);
        buffer_free(&buffer);
    }
    const struct pair pair = unix_pair_open();
    client_send_bytes(pair.client, model, size);
    expect(buffer_append(&buffer, model, size)); /* so that growing leaves more than one read */
    expect_range(buffer_receive(&buffer, pair.server), 1, BUFFER_RECEIVE_SIZE);
}
#endif
#endif
