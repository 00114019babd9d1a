#include "connection_table.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "array.h"

/* Runs the tasks that the list has now. Those that they add stay in it. */
static void run_list(struct task_list *list) {
    size_t count = list->count;
    if (count == 0)
        return;
    for (size_t i = 0; i < count; i++)
        list->tasks[i].run(list->tasks[i].arg);
    list->count -= count;
    memmove(list->tasks, list->tasks + count, list->count * sizeof *list->tasks);
}

/* The protocol may answer a report with a send, so the writes have a second go. Their reports wait
 * for the next turn, or a stream could keep the loop here for ever. */
static void end_turn(void *arg) {
    struct connection_table *table = arg;
    run_list(&table->writes);
    run_list(&table->reports);
    run_list(&table->writes);
    table->has_work = table->reports.count > 0;
    if (table->has_work)
        event_loop_before_wait(table->loop, &table->turn_end, end_turn, table);
}

bool connection_table_queue(struct connection_table *table, struct task_list *list, task_fn task,
                            void *arg) {
    if (!task_list_push(list, task, arg))
        return false;
    if (!table->has_work)
        event_loop_before_wait(table->loop, &table->turn_end, end_turn, table);
    table->has_work = true;
    return true;
}

void connection_table_free(struct connection_table *table) {
    assert(table->count == 0);
    buffer_free(&table->scratch);
    free_list_clear(&table->free_list);
    free_list_clear(&table->blocks);
    free(table->writes.tasks);
    free(table->reports.tasks);
}
