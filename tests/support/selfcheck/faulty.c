/* Tests that must fail, each in its own way. run.sh checks that the harness says so. */
#include "support/test.h"

#include "socket.h"

#include <criterion/logging.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static volatile int number = 2;
static void *volatile block;

Test(faulty, check, FROM(1)) {
    check(number == 1, "1", "%d", number);
}

Test(faulty, hang, FROM(1), .timeout = 1) {
    pause();
}

Test(faulty, crash, FROM(1)) {
    abort();
}

Test(faulty, flood, FROM(1)) {
    for (;;)
        printf("%9999d\n", number);
}

Test(faulty, early_exit, FROM(1)) {
    exit(0);
}

Test(faulty, leak, FROM(1)) {
    for (int i = 0; i < 9; i++)
        block = malloc(9);
}

Test(faulty, glutton, FROM(1)) {
    for (int i = 0; i < 3 << 10; i++) {
        block = malloc(1 << 20);
        memset(block, 1, 1 << 20);
    }
}

Test(faulty, overflow, FROM(1)) {
    number += INT_MAX;
}

static void *increment(void *arg) {
    for (int i = 0; i < 100; i++) {
        number++;
        test_sleep(0.001);
    }
    return arg;
}

Test(faulty, race, FROM(1)) {
    pthread_t thread;
    cr_assert(pthread_create(&thread, NULL, increment, NULL) == 0);
    increment(NULL);
    pthread_join(thread, NULL);
}

Test(faulty, orphan, FROM(1)) {
    const pid_t child = fork();
    if (child == 0)
        pause();
    cr_assert_fail("left behind: %d", child);
}

Test(faulty, forged_pass, FROM(1)) {
    puts("passed\nThe test ran to its end.");
    exit(0);
}

Test(faulty, forged_skip, FROM(1)) {
    exit(77);
}

Test(faulty, text, FROM(1)) {
    cr_log_warn("a remark");
    cr_assert_str_eq("this", "that");
}

Test(faulty, disabled, FROM(1), .disabled = true) {
    abort();
}

Test(faulty, exit_code, FROM(1), .exit_code = 3) {
    number++;
}

/* It passes, until run.sh makes socket_send hang. */
Test(faulty, stuck_in_a_module, FROM(1), .timeout = 1) {
    socket_send(-1, "x", 1);
}
