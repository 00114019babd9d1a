#include "unit.h"

#if STEP >= 2
#include "array.h"

Test(array, keeps_old_items_and_zeroes_new_ones,
     ONCE(2, .did = "grew an array item by item, and then by a leap")) {
    size_t *items = NULL, capacity = 0;
    for (size_t needed = 1; needed <= 5000; needed = needed == 100 ? 5000 : needed + 1) {
        const size_t old_capacity = capacity;
        items = array_grow(items, &capacity, needed, sizeof *items);
        check(items != NULL && capacity >= needed, "room for %zu", "%zu", needed, capacity);
        for (size_t i = 0; i < capacity; i++) {
            const size_t wanted = i < old_capacity ? i + 1 : 0;
            check(items[i] == wanted, "item %zu is %zu", "%zu", i, wanted, items[i]);
            items[i] = i + 1;
        }
    }
    free(items);
}

Test(array, is_unchanged_without_memory,
     ONCE(2, .did = "grew an array past what size_t can count, and while realloc fails")) {
    size_t capacity = 0;
    int64_t *items = array_grow(NULL, &capacity, 1, sizeof *items);
    const size_t old_capacity = capacity;
    expect(array_grow(items, &capacity, SIZE_MAX / sizeof *items + 2, sizeof *items) == NULL);
    start_failing(CALL_ALLOC, ENOMEM);
    expect(array_grow(items, &capacity, capacity + 1, sizeof *items) == NULL);
    expect(capacity == old_capacity);
    expect(array_grow(items, &capacity, capacity, sizeof *items) == items);
    free(items);
}

Test(array, says_that_too_much_is_no_memory,
     ONCE(2, .did = "asked for more items than size_t can count the bytes of")) {
    size_t capacity = 0;
    expect_error(array_grow(NULL, &capacity, SIZE_MAX, sizeof(int)) == NULL, ENOMEM);
}
#endif
