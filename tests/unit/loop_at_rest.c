/* What step 3's loop does without taking a turn, so that it can be tested before it can run. */
#include "unit.h"

#if STEP == 3
#include "loop_fixture.h"

#include <sys/epoll.h>

static void queue_another(void *word) {
    note_task(word);
    expect_error(!event_loop_queue(&loop, note_task, (char[]){"late"}), ESHUTDOWN);
}

Test(tasks, run_when_an_unused_loop_is_destroyed,
     ONCE(3, .last = 3,
          .did = "deferred a task, queued two, and destroyed the loop without a turn")) {
    const struct resources before = resources_in_use();
    loop_open();
    struct deferred node;
    static char words[][9] = {"first", "second", "deferred"};
    event_loop_defer(&loop, &node, note_task, words[2]);
    expect(event_loop_queue(&loop, note_task, words[0]));
    expect(event_loop_queue(&loop, queue_another, words[1]));
    expect_notes("");
    event_loop_destroy(&loop);
    expect_notes("first second deferred");
    expect_no_leak(before);
}

static void expect_watched(int for_input, int for_room) {
    expect_equal(proc_registrations(getpid(), EPOLLIN), for_input);
    expect_equal(proc_registrations(getpid(), EPOLLOUT), for_room);
}

Test(event_loop, tells_epoll_what_it_watches,
     ONCE(3, .last = 3, .did = "watched a socket for input, then for room, then not, then again")) {
    static const struct io_handlers no_handlers;
    loop_open();
    const int own = proc_registrations(getpid(), EPOLLIN);
    const int fd = unix_pair_open().server;
    expect(event_loop_watch(&loop, fd, EPOLLIN, &no_handlers, NULL));
    expect_watched(own + 1, 0);
    expect(event_loop_watch(&loop, fd, EPOLLOUT, &no_handlers, NULL));
    expect_watched(own, 1);
    event_loop_unwatch(&loop, fd);
    expect_watched(own, 0);
    for (int unknown = fd; unknown < 5000; unknown++)
        event_loop_unwatch(&loop, unknown);
    expect(event_loop_watch(&loop, fd, EPOLLOUT, &no_handlers, NULL));
    expect_watched(own, 1);
}
#endif
