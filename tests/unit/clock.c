#include "unit.h"

#if STEP >= 3
#include "clock.h"

Test(clock, is_monotonic,
     ONCE(3, .did = "stopped CLOCK_MONOTONIC at a known time, and changed the date")) {
    inject_self->frozen_ns = 5000000000123;
    inject_self->date_shift_ns = 3600 * CLOCK_SECOND;
    expect_equal(clock_now(), 5000000000123);
}

Test(clock, add_saturates, ONCE(3, .did = "added delays that reach and pass INT64_MAX")) {
    expect_equal(clock_add(2, 3), 5);
    expect_equal(clock_add(INT64_MAX - 2, 1), INT64_MAX - 1);
    expect_equal(clock_add(INT64_MAX - 2, 3), INT64_MAX);
    expect_equal(clock_add(INT64_MAX, INT64_MAX), INT64_MAX);
}

Test(clock, parses_seconds, ONCE(3, .did = "parsed good and bad numbers of seconds")) {
    int64_t duration = -1;
    expect(clock_parse("0", &duration) && duration == 0);
    expect(clock_parse("0.5", &duration) && duration == CLOCK_SECOND / 2);
    expect(clock_parse("1e9", &duration) && duration == 1000000000 * CLOCK_SECOND);
    expect(clock_parse("1e-6", &duration));
    expect_range(duration, 999, 1000);
    const char *const bad[] = {"", "x", "1s", "-1", "nan", "inf", "1e10", "1e-7"};
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        check(!clock_parse(bad[i], &duration), "\"%s\" is refused", "success", bad[i]);
}
#endif
