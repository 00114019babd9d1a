#include "unit.h"

#if STEP >= 7
#include "free_list.h"

enum { SIZE = 200 };
static struct free_list list;

Test(free_list, hands_out_what_was_put_last,
     ONCE(7, .did = "put two blocks, and took three while malloc fails")) {
    void *first = free_list_take(&list, SIZE), *second = free_list_take(&list, SIZE);
    free_list_put(&list, first, SIZE);
    free_list_put(&list, second, SIZE);
    start_failing(CALL_ALLOC, ENOMEM);
    expect(free_list_take(&list, SIZE) == second);
    expect(free_list_take(&list, SIZE) == first);
    expect(free_list_take(&list, SIZE) == NULL);
    free(memset(first, 1, SIZE));
    free(memset(second, 1, SIZE));
}

Test(free_list, keeps_no_more_than_its_cap,
     ONCE(7, .did = "put twice as many blocks as the cap, and cleared the list")) {
    const struct resources before = resources_in_use();
    void *blocks[2 * FREE_LIST_CAP];
    for (size_t i = 0; i < COUNT_OF(blocks); i++)
        blocks[i] = free_list_take(&list, SIZE);
    for (size_t i = 0; i < COUNT_OF(blocks); i++)
        free_list_put(&list, blocks[i], SIZE);

    start_failing(CALL_ALLOC, ENOMEM);
    size_t kept = 0;
    while (kept < COUNT_OF(blocks) && (blocks[kept] = free_list_take(&list, SIZE)) != NULL)
        kept++;
    expect_equal(kept, FREE_LIST_CAP);
    for (size_t i = 0; i < kept; i++)
        free_list_put(&list, blocks[i], SIZE);
    free_list_clear(&list);
    expect(free_list_take(&list, SIZE) == NULL);
    expect_no_leak(before);
}

/* Only AddressSanitizer can see this, so no other build has the test. */
#if defined(__SANITIZE_ADDRESS__)
#define HAS_ADDRESS_SANITIZER
#elif defined(__has_feature)
#if __has_feature(address_sanitizer)
#define HAS_ADDRESS_SANITIZER
#endif
#endif

#ifdef HAS_ADDRESS_SANITIZER
static void use_after_put(void) {
    char *block = free_list_take(&list, SIZE);
    free_list_put(&list, block, SIZE);
    ((volatile char *)block)[SIZE / 2] = 1;
}

Test(free_list, does_not_hide_a_use_after_free,
     ONCE(7, .did = "wrote to a block that was on the list, under AddressSanitizer")) {
    check(is_fatal(use_after_put), "AddressSanitizer reports the write", "it went unnoticed");
}
#endif
#endif
