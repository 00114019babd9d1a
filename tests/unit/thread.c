#include "unit.h"

#if STEP >= 5
#include "thread.h"

#include <fcntl.h>
#include <stdio.h>

static pid_t real_tid;
static atomic_bool may_end;

static void record_tid(void *arg) {
    expect(arg == &real_tid);
    real_tid = gettid();
    expect_equal(thread_tid(), real_tid);
}

/* Holds the new thread back, so that a start which does not wait returns first. */
static void start_late_threads(int interruptions) {
    inject(inject_self, CALL_PTHREAD_CREATE, (struct fault){.delay_ms = 20});
    for (int round = 0; round < 5; round++) {
        if (interruptions > 0)
            inject(inject_self, CALL_SEM_WAIT,
                   (struct fault){.error = EINTR, .times = interruptions});
        struct thread thread;
        expect(thread_start(&thread, "late", record_tid, &real_tid));
        const pid_t tid_on_return = thread.tid;
        check(tid_on_return != 0, "the tid is set when thread_start returns", "it is still 0");
        thread_join(&thread);
        expect_equal(tid_on_return, real_tid);
    }
}

Test(thread, start_waits_for_the_tid,
     ONCE(5, .did = "started threads that are slow to begin, and read the tid at once")) {
    expect_equal(thread_tid(), getpid());
    start_late_threads(0);
}

Test(thread, start_waits_through_a_signal,
     ONCE(5,
          .did = "made sem_wait fail three times with EINTR, while the thread was slow to begin")) {
    start_late_threads(3);
}

static void note_name(void *unused) {
    (void)unused;
    await(may_end);
    note("%s", thread_name());
}

/* Notes the name that top -H would show while the thread runs, and then the thread's own. */
static void note_names(const char *name) {
    struct thread thread;
    may_end = false;
    expect(thread_start(&thread, name, note_name, NULL));
    char path[64], shown[32] = "";
    snprintf(path, sizeof path, "/proc/self/task/%d/comm", thread.tid);
    const int fd = open(path, O_RDONLY);
    expect(read(fd, shown, sizeof shown - 1) > 0);
    close(fd);
    note("%.*s", (int)strcspn(shown, "\n"), shown);
    may_end = true;
    thread_join(&thread);
}

Test(thread, has_a_name,
     ONCE(5, .did = "started threads without a name and with a long one, and asked the kernel")) {
    note_names(NULL);
    note_names(NULL);
    note_names("a-name-that-is-too-long");
    expect_notes("Thread1 Thread1 Thread2 Thread2 a-name-that-is- a-name-that-is-");
    expect_text(thread_name(), "main");
}

Test(thread, reports_a_failed_start, ONCE(5, .did = "made pthread_create fail with EAGAIN")) {
    struct thread thread;
    start_failing(CALL_PTHREAD_CREATE, EAGAIN);
    expect_error(!thread_start(&thread, "never", note_task, (void *)"ran"), EAGAIN);
    expect_notes("");
}
#endif
