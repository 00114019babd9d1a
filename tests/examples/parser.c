/* The HTTP parser by itself: what it accepts, what it refuses, and that cuts make no difference. */
#include "blackbox/common.h"
#include "http_parser.h"
#include "transcript.h"

#define GET "GET / HTTP/1.1\r\nHost: a\r\n"
#define POST "POST / HTTP/1.1\r\nHost: a\r\n"
#define CHUNKED POST "Transfer-Encoding: chunked\r\n\r\n"

struct sample {
    const char *input, *transcript;
};

static const struct sample accepted[] = {
    {GET "\r\n", "GET / []|"},
    {"GET /a/b?c=/d HTTP/1.1\nHost: a\n\n", "GET /a/b []|"},
    {"\r\n\n" GET "\r\n\r\n", "GET / []|"},
    {"HEAD / HTTP/1.0\r\n\r\n", "HEAD / close []|"},
    {"GET / HTTP/1.0\r\ncOnNeCtIoN: Keep-Alive\r\n\r\n", "GET / []|"},
    {"GET / HTTP/1.0\r\nConnection: keep-alive, close\r\n\r\n", "GET / close []|"},
    {GET "Connection: a,, CLOSE ,b\r\n\r\n", "GET / close []|"},
    {GET "Connection: closed\r\n\r\n", "GET / []|"},
    {"GET / HTTP/1.9\r\nHost: [::1]:80\r\n\r\n", "GET / []|"},
    {"GET / HTTP/1.1\r\nhost:\r\nA:\t\xc3\xa9 \r\n\r\n", "GET / []|"},
    {"GET HTTP://b:80/x?y HTTP/1.1\r\nHost: a\r\n\r\n", "GET /x []|"},
    {"GET / HTTP/1.1\r\nHost: a%2Fb%41\r\n\r\n", "GET / []|"},
    {"GET /https:x HTTP/1.1\r\nHost: [::ffff:1.2.3.4]\r\n\r\n", "GET /https:x []|"},
    {"GET http://[::1]?y HTTP/1.1\r\nHost: a\r\n\r\n", "GET / []|"},
    {POST "\r\n", "POST / []|"},
    {POST "content-LENGTH: \t003 \r\n\r\na\nb" GET "\r\n", "POST / [a\nb]|GET / []|"},
    {GET "Content-Length: 4\r\n\r\nGET ", "GET / [GET ]|"},
    {POST "Expect: 100-Continue\r\nContent-Length: 1\r\n\r\na", "continue|POST / [a]|"},
    {POST "Expect: 100-continue\r\n\r\n", "POST / []|"},
    {"PUT / HTTP/1.0\nExpect: 100-continue\nContent-Length: 1\n\na", "PUT / close [a]|"},
    {CHUNKED "1\r\na\r\n0A\r\n0123456789\r\n000\r\n\r\n" GET "\r\n",
     "POST / [a0123456789]|GET / []|"},
    {POST "transfer-encoding: , CHUNKED\r\n\r\n0\r\n\r\n", "POST / []|"},
    {CHUNKED "2 ; a = b;c;d=\"e;\\\"\"\r\n\r\n\r\n0;f\r\n\r\n", "POST / [\r\n]|"},
    {CHUNKED "0\r\nContent-Length: 5\r\nConnection: close\r\n\r\n", "POST / []|"},
    {"G", "unfinished"},
    {POST "Content-Length: 8388608\r\n\r\n", "unfinished"},
    {CHUNKED "800000\r\n", "unfinished"},
    {NULL, NULL},
};

static const struct sample refused[] = {
    {"GET /\r\n", "error 400"},
    {" GET / HTTP/1.1\r\n", "error 400"},
    {"GET  / HTTP/1.1\r\n", "error 400"},
    {"GET / HTTP/1.1 \r\n", "error 400"},
    {"GET / http/1.1\r\n", "error 400"},
    {"GET / HTTP/1.10\r\n", "error 400"},
    {"GET / HTTP/11.\r\n", "error 400"},
    {"GET /a\rb HTTP/1.1\r\n", "error 400"},
    {"GET / HTTP/1.1\r\r\n", "error 400"},
    {"GET a HTTP/1.1\r\n", "error 400"},
    {"GET * HTTP/1.1\r\n", "error 400"},
    {"GET ?a HTTP/1.1\r\n", "error 400"},
    {"GET ftp://a/ HTTP/1.1\r\n", "error 400"},
    {"GET http:///a HTTP/1.1\r\n", "error 400"},
    {"GET http://user@a/ HTTP/1.1\r\n", "error 400"},
    {"get / HTTP/1.1\r\n", "error 501"},
    {"CONNECT a:80 HTTP/1.1\r\n", "error 501"},
    {"PRI * HTTP/2.0\r\n", "error 505"},
    {"GET / HTTP/0.9\r\n", "error 505"},
    {"GET / HTTP/1.1\r\n\r\n", "error 400"},
    {"GET http://a/ HTTP/1.1\r\n\r\n", "error 400"},
    {"GET / HTTP/1.1\r\nHost: a b\r\n", "error 400"},
    {"GET / HTTP/1.1\r\nHost: a:b\r\n", "error 400"},
    {"GET / HTTP/1.1\r\nHost: [::1\r\n", "error 400"},
    {"GET / HTTP/1.1\r\nHost: [zzz]\r\n", "error 400"},
    {"GET / HTTP/1.1\r\nHost: [1::2::3]\r\n", "error 400"},
    {"GET / HTTP/1.1\r\nHost: [0000:0000:0000:0000:0000:0000:0000:0000:0000:0000]\r\n",
     "error 400"},
    {"GET / HTTP/1.1\r\nHost: a%zz\r\n", "error 400"},
    {"GET / HTTP/1.1\r\nHost: a%4\r\n", "error 400"},
    {"GET http://a%zz/ HTTP/1.1\r\n", "error 400"},
    {"GET https://a/ HTTP/1.1\r\n", "error 421"},
    {"GET HTTPS://[::1]?y HTTP/1.1\r\n", "error 421"},
    {GET "Host: a\r\n", "error 400"},
    {GET "A : b\r\n", "error 400"},
    {GET ": b\r\n", "error 400"},
    {GET "A\r\n", "error 400"},
    {GET "A: b\r\n c: d\r\n", "error 400"},
    {GET "A: b\rContent-Length: 1\r\n", "error 400"},
    {GET "Expect: much\r\n", "error 417"},
    {POST "Content-Length:\r\n", "error 400"},
    {POST "Content-Length: +1\r\n", "error 400"},
    {POST "Content-Length: -1\r\n", "error 400"},
    {POST "Content-Length: 0x1\r\n", "error 400"},
    {POST "Content-Length: 1, 1\r\n", "error 400"},
    {POST "Content-Length: 1\r\nContent-Length: 2\r\n", "error 400"},
    {POST "Expect: 100-continue\r\nContent-Length: 8388609\r\n\r\n", "error 413"},
    {POST "Content-Length: 18446744073709551617\r\n\r\n", "error 413"},
    {POST "Content-Length: 0\r\nTransfer-Encoding: chunked\r\n\r\n", "error 400"},
    {POST "Transfer-Encoding: chunked\r\nContent-Length: 0\r\n\r\n", "error 400"},
    {POST "Transfer-Encoding:\r\n\r\n", "error 400"},
    {POST "Transfer-Encoding: gzip\r\n\r\n", "error 400"},
    {POST "Transfer-Encoding: chunked, gzip\r\n", "error 400"},
    {POST "Transfer-Encoding: chunked\r\nTransfer-Encoding: chunked\r\n", "error 400"},
    {POST "Transfer-Encoding: gzip, chunked\r\n\r\n", "error 501"},
    {"POST / HTTP/1.0\r\nTransfer-Encoding: chunked\r\n\r\n", "error 400"},
    {CHUNKED "\r\n", "error 400"},
    {CHUNKED "0x1\r\n", "error 400"},
    {CHUNKED " 1\r\n", "error 400"},
    {CHUNKED "1 \r\n", "error 400"},
    {CHUNKED "1\n", "error 400"},
    {CHUNKED "1;\r\n", "error 400"},
    {CHUNKED "1;a=\r\n", "error 400"},
    {CHUNKED "1;a=\"b\r\n", "error 400"},
    {CHUNKED "1;a=\"b\rc\"\r\n", "error 400"},
    {CHUNKED "1\r\nab\r\n", "error 400"},
    {CHUNKED "1\r\na\n", "error 400"},
    {CHUNKED "0\r\n\n", "error 400"},
    {CHUNKED "0\r\nGET / HTTP/1.1\r\n", "error 400"},
    {CHUNKED "1\r\na\r\n800000\r\n", "error 413"},
    {CHUNKED "10000000000000001\r\n", "error 413"},
    {GET "\r\nnonsense\r\n" GET "\r\n", "GET / []|error 400"},
    {NULL, NULL},
};

/* Checks the input whole, and one byte at a time. */
static void expect(struct text input, const char *expected) {
    for (size_t max_piece = 0; max_piece <= 1; max_piece++) {
        char *came = transcript_of(input, max_piece, 0);
        check(strcmp(came, expected) == 0, "\"%.200s\" from %zu bytes, fed %s:\n%.200s",
              "\"%.200s\"", expected, input.length, max_piece ? "one by one" : "whole", input.data,
              came);
        free(came);
    }
}

static void expect_all(const struct sample *samples) {
    for (; samples->input != NULL; samples++)
        expect(text_of(samples->input), samples->transcript);
}

Test(parser, accepts_what_the_rfc_allows,
     ONCE(7, .did = "parsed well-formed requests of every shape")) {
    expect_all(accepted);
}

Test(parser, refuses_what_is_malformed_or_ambiguous,
     ONCE(7, .did = "parsed requests that break one rule each")) {
    expect_all(refused);
    static const char with_nul[] = GET "A: b\0c\r\n";
    expect((struct text){with_nul, sizeof with_nul - 1}, "error 400");
}

/* Parses before, then x upon x, then after; the last two make `size` bytes together. */
static void expect_padded(const char *before, size_t size, const char *after, const char *result) {
    char *input;
    const int padding = (int)(size - strlen(after));
    cr_assert(asprintf(&input, "%s%*s%s", before, padding, "", after) > 0);
    memset(input + strlen(before), 'x', (size_t)padding);
    expect(text_of(input), result);
    free(input);
}

Test(parser, keeps_its_limits_to_the_byte,
     ONCE(7, .did = "parsed heads and trailers at and just past 16 KiB")) {
    const size_t rest_of_head = HTTP_MAX_HEAD - strlen(GET "A: ");
    expect_padded(GET "A: ", rest_of_head, "\r\n\r\n", "GET / []|");
    expect_padded(GET "A: ", rest_of_head + 1, "\r\n\r\n", "error 431");
    expect_padded(GET "A: ", rest_of_head, "", "error 431");
    expect_padded("GET /", HTTP_MAX_HEAD, "", "error 414");
    expect_padded(CHUNKED "0\r\nA:", HTTP_MAX_HEAD - 2, "\r\n\r\n", "POST / []|");
    expect_padded(CHUNKED "0\r\nA:", HTTP_MAX_HEAD - 1, "\r\n\r\n", "error 431");
    expect_padded(CHUNKED "1;", HTTP_MAX_HEAD, "", "error 413");
    /* Each line is within the limit, but the extensions count together. */
    expect_padded(CHUNKED "1;abcdefg\r\na\r\n0;", HTTP_MAX_HEAD - 5, "\r\n\r\n", "POST / [a]|");
    expect_padded(CHUNKED "1;abcdefg\r\na\r\n0;", HTTP_MAX_HEAD - 4, "\r\n\r\n", "error 413");
}

static void change_byte(struct buffer *buffer, size_t index, char byte) {
    ((char *)buffer_data(buffer))[index] = byte;
}

Test(
    parser, never_searches_a_byte_twice,
    ONCE(7,
         .did = "put a newline among bytes that had been searched, where only a rescan finds it")) {
    struct http_parser parser = {0};
    struct buffer input = {0};
    cr_assert(buffer_append(&input, "GET /abc", 8));
    cr_assert(http_parse(&parser, &input) == HTTP_NEED_MORE);
    change_byte(&input, 7, '\n');
    cr_assert(buffer_append(&input, "d", 1));
    check(http_parse(&parser, &input) == HTTP_NEED_MORE, "it looks at the new byte only",
          "it found the newline");
    buffer_free(&input);
    http_parser_free(&parser);
}

/* A few samples in a row, mostly good ones, and now and then with one byte changed. */
static struct text make_input(struct buffer *bytes, unsigned *seed) {
    for (int count = 1 + rand_r(seed) % 5; count > 0; count--) {
        const bool good = rand_r(seed) % 8 > 0;
        const size_t choices = (good ? sizeof accepted : sizeof refused) / sizeof *accepted - 1;
        const char *input = (good ? accepted : refused)[(size_t)rand_r(seed) % choices].input;
        cr_assert(buffer_append(bytes, input, strlen(input)));
    }
    if (buffer_length(bytes) > 0 && rand_r(seed) % 4 == 0) {
        const size_t index = (size_t)rand_r(seed) % buffer_length(bytes);
        change_byte(bytes, index, "\r\n :;0a"[rand_r(seed) % 8]);
    }
    return (struct text){buffer_data(bytes), buffer_length(bytes)};
}

Test(parser, gives_the_same_for_any_split,
     ONCE(7, .did = "parsed 2,000 seeded inputs whole and in random pieces")) {
    for (unsigned round = 1; round <= 2000; round++) {
        unsigned seed = round;
        struct buffer bytes = {0};
        const struct text input = make_input(&bytes, &seed);
        char *whole = transcript_of(input, 0, 0);
        char *split = transcript_of(input, 1 + round % 40, seed);
        check(strcmp(whole, split) == 0, "\"%s\", with seed %u", "\"%s\"", whole, round, split);
        free(whole);
        free(split);
        buffer_free(&bytes);
    }
}
