/* A server with no I/O threads, whose base loop has a thread of its own, so that a test can play
 * the client and read from top to bottom. It uses only the library's public functions. */
#ifndef UNIT_CONNECTION_FIXTURE_H
#define UNIT_CONNECTION_FIXTURE_H

#include "loop_fixture.h"

#include "tcp_server.h"

/* In place of FROM. In the end each connection must have had one on_close, and nothing may leak. */
#define WITH_SERVER(...) EACH_TRIGGER(7, __VA_ARGS__), .init = fixture_start, .fini = fixture_stop
void fixture_start(void);
void fixture_stop(void);

/* A test may change these before it first connects. To begin with, the protocol notes its
 * input, which it consumes, and "end" and "close". */
extern struct tcp_server server;
extern struct protocol protocol;
extern connection_fn after_open, before_close; /* if set, on_connection and on_close call them */

/* Starts the server on `loop`, unless it runs; and quits the loop and destroys both. */
void start_server(void);
void end_server(void);
extern bool is_destroyed; /* set by a test that has destroyed the server itself */

/* Starts the server, and connects a new client. connect_client also waits for on_connection. */
void dial(void);
void connect_client(void);
extern struct connection *conn; /* the latest, which the fixture does not hold */
extern int client;

/* Callbacks that note "complete" and "mark", and one that notes and consumes only whole lines. */
void note_complete(struct connection *any), note_mark(struct connection *any);
void note_lines(struct connection *any, struct buffer *input, int64_t received);

/* Closes by force, expects a second try to be refused, and notes "forced". */
void close_and_note(struct connection *any);

/* Each of these then settles: it waits until the loop has acted on all that has happened. */
void settle(void);
void on_loop(connection_fn action); /* calls action(conn) on the loop's thread */
void send_on_loop(const char *text);
void say(const char *text);     /* the client sends */
void end_input(void);           /* the client half-closes */
void let_pass(int64_t seconds); /* the clock moves only here */

void reset_client(void);

/* connection_send of a string, on the calling thread. */
bool send_text(const char *text);

/* 3 MB of random bytes, which repeat; and expects a part of them at the client. */
enum { PATTERN_PERIOD = 10007 };
const char *pattern(void);
void expect_pattern(size_t from, size_t size);

/* Fills the socket behind the connection's back, so that all it sends has to wait; and has the
 * client take that filling out again. */
void stall(void);
void unstall(void);

/* Checks that the loop sleeps; and that the client's input ends with a reset, after any bytes. */
void expect_no_spin(void);
void expect_reset(void);

/* How many warnings and errors have been logged. */
extern atomic_int warnings;

/* For tests that start a server of their own: the options of the test's mode, with a free port; a
 * log that only counts warnings; its port; and the descriptor of the server's end of a client. */
struct options mode_options(void);
void count_warnings(void);
int server_port(const struct tcp_server *any);
int server_end_of(int client_fd);

#endif
