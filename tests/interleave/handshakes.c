/* Starting and stopping a thread, and a thread with a loop. */
#include "interleave/scenario.h"

#include <errno.h>
#include <string.h>

#include "loop_thread.h"

static bool start_returned, ran;
static pid_t seen_tid;

static void look_at_self(void *arg) {
    (void)arg;
    wait_until(&start_returned, "it is started");
    seen_tid = thread_tid();
}

static void thread_handshake(void) {
    struct thread thread;
    expect(thread_start(&thread, "child", look_at_self, NULL), "thread_start succeeds");
    const pid_t tid = thread.tid;
    expect(tid != 0, "the tid is set when thread_start returns");
    start_returned = true;
    thread_join(&thread);
    expect(seen_tid != 0, "the task has ended when thread_join returns");
    expect(seen_tid == tid && tid != thread_tid(), "the tid is the new thread's");
}

Test(interleave, thread_handshake,
     SCENARIO(5, .did = "start a thread, read its tid, and join it")) {
    explore(thread_handshake);
}

static struct thread unnamed[2];

static void do_nothing(void *arg) {
    (void)arg;
}

static void start_unnamed(struct thread *thread) {
    expect(thread_start(thread, NULL, do_nothing, NULL), "thread_start succeeds");
    thread_join(thread);
}

static void start_second(void) {
    start_unnamed(&unnamed[1]);
}

static void default_names(void) {
    spawn("starter", start_second);
    start_unnamed(&unnamed[0]);
    join_spawned();
    expect(strcmp(unnamed[0].name, unnamed[1].name) != 0, "two threads get two names");
}

Test(interleave, default_names,
     SCENARIO(5, .did = "start a thread without a name from each of two threads")) {
    explore(default_names);
}

static struct event_loop *initialised;

static bool note_loop(struct event_loop *loop, void *arg) {
    (void)arg;
    initialised = loop;
    return true;
}

static void note_run(void *arg) {
    (void)arg;
    ran = true;
}

static void loop_handshake(void) {
    struct loop_thread thread = {.poller = &poller_epoll, .init = note_loop};
    struct event_loop *loop = loop_thread_start(&thread, "loop");
    expect(loop != NULL, "loop_thread_start returns the loop");
    expect(loop == initialised, "init has run when loop_thread_start returns");
    expect(!event_loop_in_thread(loop), "the loop is the new thread's");
    loop_thread_stop(&thread);
}

Test(interleave, loop_handshake, SCENARIO(5, .did = "start a loop thread, and stop it at once")) {
    explore(loop_handshake);
}

static bool refuse(struct event_loop *loop, void *arg) {
    (void)loop, (void)arg;
    errno = ENOSPC;
    return false;
}

static void failed_start(void) {
    struct loop_thread thread = {.poller = &poller_epoll, .init = refuse};
    expect(loop_thread_start(&thread, "loop") == NULL, "a failed init fails the start");
    expect(errno == ENOSPC, "the start leaves init's errno");
    loop_thread_stop(&thread);
}

Test(interleave, failed_start, SCENARIO(5, .did = "start a loop thread whose init fails")) {
    explore(failed_start);
}

static bool quit_at_once(struct event_loop *loop, void *arg) {
    (void)arg;
    event_loop_quit(loop);
    return true;
}

static void post_and_stop(loop_init_fn init) {
    struct loop_thread thread = {.poller = &poller_epoll, .init = init};
    struct event_loop *loop = loop_thread_start(&thread, "loop");
    expect(loop != NULL, "loop_thread_start returns the loop");
    const bool accepted = event_loop_queue(loop, note_run, NULL);
    expect(accepted || init != NULL, "a running loop accepts a task");
    loop_thread_stop(&thread);
    expect(ran == accepted, "a task runs if it was accepted, and only then");
}

static void post_against_stop(void) {
    post_and_stop(NULL);
}

Test(interleave, post_against_stop,
     SCENARIO(5, .did = "post a task to a loop thread, and stop it at once")) {
    explore(post_against_stop);
}

static void loop_quits_by_itself(void) {
    post_and_stop(quit_at_once);
}

Test(interleave, loop_quits_by_itself,
     SCENARIO(5, .did = "post to a loop thread that quits by itself, and then stop it")) {
    explore(loop_quits_by_itself);
}
