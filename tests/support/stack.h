/* Says where a program crashed, and where each of its threads stands, with no debugger. It is
 * linked into the servers and the test programs, and acts only when the runner has started them.
 *
 * Each answer is a line on stderr: "@stack", what happened, the thread's name, the program and its
 * return addresses, between bars. explain.awk turns those into functions, files and lines. */
#ifndef SUPPORT_STACK_H
#define SUPPORT_STACK_H

#include <signal.h>

#define STACK_VARIABLE "TEST_STACKS"
#define STACK_MARK "@stack|"

/* A process that is sent this prints every thread's stack, and exits. */
#define STACK_SIGNAL (SIGRTMIN + 7)

/* Has each other thread print its stack. They stop there for good, so the process must then end. */
void stack_print_others(void);

/* Treats this signal too as a crash, unless it has a handler. */
void stack_catch(int number);

/* If set, these are called after the stack of a crash, and after those of a hang. */
extern void (*stack_after_crash)(void);
extern void (*stack_after_hang)(void);

#endif
