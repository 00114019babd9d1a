#include "unit.h"

#if STEP >= 6
#include "loop_fixture.h"
#include "loop_stats.h"

#include <dlfcn.h>
#include <link.h>
#include <stdio.h>

static void take_100_ms(void *unused) {
    (void)unused;
    inject_self->advanced_ns += LOOP_SLOW_CALLBACK;
}

static void take_a_little_less(void *unused) {
    (void)unused;
    inject_self->advanced_ns += LOOP_SLOW_CALLBACK - 1;
}

static void sleep_for_a_minute(void) {
    inject_self->advanced_ns += 60 * CLOCK_SECOND;
}

/* Takes one turn, after a long wait, and returns the log. */
static const char *run_with_callbacks(task_fn callback) {
    inject_self->frozen_ns = CLOCK_SECOND;
    inject_hook(CALL_WAIT, sleep_for_a_minute);
    loop_open();
    const struct io_handlers handlers = {.name = "sample", .on_write = callback};
    struct channel channel = {.loop = &loop, .fd = unix_pair_open().server, .handlers = &handlers};
    expect(channel_set_events(&channel, EVENT_WRITE));
    struct timer timer = {.callback = callback};
    expect(event_loop_run_after(&loop, &timer, 0));
    queue(callback, NULL);
    struct deferred node;
    event_loop_defer(&loop, &node, callback, NULL);
    capture_begin(STDERR_FILENO);
    loop_run_turns(1);
    return capture_end();
}

Test(slow_callback, is_named_in_a_warning,
     ONCE(6, .did = "had a handler, a timer, a task and a deferred task take 100 ms each")) {
    const char *text = run_with_callbacks(take_100_ms);
    expect_equal(warnings_in(text), 4);
    expect_contains(text, "sample");

    /* Only a position-independent program has been moved from where the linker put it. */
    Dl_info program;
    expect(dladdr(&loop, &program) != 0);
    const ElfW(Ehdr) *header = program.dli_fbase;
    const uintptr_t shift = header->e_type == ET_DYN ? (uintptr_t)program.dli_fbase : 0;
    char offset[32];
    snprintf(offset, sizeof offset, "0x%zx", (size_t)((uintptr_t)take_100_ms - shift));
    expect_contains(text, offset);
}

Test(slow_callback, spares_the_quick,
     ONCE(6, .did = "had four callbacks take just under 100 ms each, after a long wait")) {
    expect_equal(warnings_in(run_with_callbacks(take_a_little_less)), 0);
}
#endif
