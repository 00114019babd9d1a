/* Other threads against a loop that runs on main. */
#include "interleave/scenario.h"

#include <errno.h>
#include <sys/socket.h>
#include <unistd.h>

#include "event_loop.h"
#include "handoff.h"

static struct event_loop loop;
static bool ran[3], accepted[3];

static void run_once(void *flag) {
    expect(event_loop_in_thread(&loop) && event_loop_current() == &loop, "a task runs on its loop");
    expect(!*(bool *)flag, "a task runs only once");
    note("runs a task");
    *(bool *)flag = true;
}

static void run_second(void *flag) {
    expect(ran[0], "one thread's tasks run in the order of queueing");
    run_once(flag);
}

static void post(int number, task_fn task) {
    accepted[number] = event_loop_queue(&loop, task, &ran[number]);
    expect(accepted[number] || errno == ESHUTDOWN, "a refusal sets errno to ESHUTDOWN");
    note(accepted[number] ? "has queued a task" : "is refused");
}

static void quit(void) {
    event_loop_quit(&loop);
}

static void run_against(const struct poller_ops *poller, void (*poster)(void), const char *name,
                        void (*other)(void)) {
    expect(event_loop_init(&loop, poller), "event_loop_init succeeds");
    spawn("poster", poster);
    if (other)
        spawn(name, other);
    event_loop_run(&loop);
    join_spawned();
    for (int i = 0; i < 3; i++)
        expect(ran[i] == accepted[i], "a task runs if it was accepted, and only then");
    event_loop_destroy(&loop);
}

static void post_twice(void) {
    post(0, run_once);
    post(1, run_second);
}

static void post_and_wait(void) {
    post_twice();
    wait_until(&ran[1], "it has run");
    quit();
}

static void post_against_sleep(void) {
    run_against(&poller_epoll, post_and_wait, NULL, NULL);
}

Test(interleave, post_against_sleep,
     SCENARIO(5,
              .did = "post two tasks to a loop with nothing else to do, wait for them, and quit")) {
    explore(post_against_sleep);
}

static void post_against_poll(void) {
    run_against(&poller_poll, post_and_wait, NULL, NULL);
}

Test(interleave, post_against_poll,
     SCENARIO(5, .did = "post two tasks to a loop that sleeps in poll, wait for them, and quit")) {
    explore(post_against_poll);
}

static void post_and_wait_for_both(void) {
    post(0, run_once);
    wait_until(&ran[0], "it has run");
    wait_until(&ran[2], "both have run");
    quit();
}

static void run_in_loop(void) {
    expect(!event_loop_in_thread(&loop) && !event_loop_current(), "this thread has no loop");
    accepted[2] = event_loop_run_in_loop(&loop, run_once, &ran[2]);
}

static void post_against_post(void) {
    run_against(&poller_epoll, post_and_wait_for_both, "second", run_in_loop);
}

Test(interleave, post_against_post,
     SCENARIO(5, .did = "post a task from each of two threads, and wait for both")) {
    explore(post_against_post);
}

static void post_against_quit(void) {
    run_against(&poller_epoll, post_twice, "quitter", quit);
}

Test(interleave, post_against_quit,
     SCENARIO(5, .did = "post two tasks while another thread quits the loop")) {
    explore(post_against_quit);
}

/* The call that ends the run may not have returned yet when the loop is destroyed. */
static void destroy_after(const char *name, void (*ender)(void)) {
    expect(event_loop_init(&loop, &poller_epoll), "event_loop_init succeeds");
    spawn(name, ender);
    event_loop_run(&loop);
    event_loop_destroy(&loop);
}

static void quit_against_destroy(void) {
    destroy_after("quitter", quit);
}

Test(interleave, quit_against_destroy,
     SCENARIO(5,
              .did = "quit a loop from another thread, and destroy it once its run has returned")) {
    explore(quit_against_destroy);
}

static void quit_here(void *arg) {
    event_loop_quit(arg);
}

static void post_a_quit(void) {
    expect(event_loop_queue(&loop, quit_here, &loop), "a running loop accepts a task");
}

static void post_against_destroy(void) {
    destroy_after("poster", post_a_quit);
}

Test(interleave, post_against_destroy,
     SCENARIO(
         5, .did = "post a task that quits the loop, and destroy that once its run has returned")) {
    explore(post_against_destroy);
}

static int ends[2];

static void serve(void *arg, int fd, const struct address *peer) {
    run_once(arg);
    expect(fd == ends[0] && peer->any.sa_family == AF_INET, "the client arrives as it was sent");
    close(fd);
}

static void hand_over(void) {
    const struct address peer = {.any.sa_family = AF_INET};
    handoff_client(&loop, serve, &ran[0], ends[0], &peer);
}

static void handoff_against_quit(void) {
    expect(socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, ends) == 0, "there are sockets");
    expect(event_loop_init(&loop, &poller_epoll), "event_loop_init succeeds");
    spawn("acceptor", hand_over);
    spawn("quitter", quit);
    event_loop_run(&loop);
    join_spawned();
    event_loop_destroy(&loop);
    char byte;
    expect(recv(ends[1], &byte, 1, 0) == 0, "a client is served or closed");
}

Test(interleave, handoff_against_quit,
     SCENARIO(5, .did = "hand a client to a loop while another thread quits it")) {
    explore(handoff_against_quit);
}
