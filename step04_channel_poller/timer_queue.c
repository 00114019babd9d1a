#include "timer_queue.h"

#include <limits.h>
#include <stdlib.h>

#include "array.h"
#include "clock.h"

/* Whether a runs before b. It compares: a difference, cut down to an int, can change its sign. */
static bool earlier(const struct timer *a, const struct timer *b) {
    return a->deadline != b->deadline ? a->deadline < b->deadline : a->sequence < b->sequence;
}

static void place(struct timer_queue *queue, struct timer *timer, size_t position) {
    queue->heap[position] = timer;
    timer->position = position;
}

/* Fills a hole in the heap with timer. The hole first moves up past later parents, or down past
 * earlier children, until the timer fits in it. */
static void fill(struct timer_queue *queue, size_t hole, struct timer *timer) {
    for (; hole > 1 && earlier(timer, queue->heap[hole / 2]); hole /= 2)
        place(queue, queue->heap[hole / 2], hole);
    for (size_t child = 2 * hole; child <= queue->count; child = 2 * hole) {
        if (child < queue->count && earlier(queue->heap[child + 1], queue->heap[child]))
            child++;
        if (earlier(timer, queue->heap[child]))
            break;
        place(queue, queue->heap[child], hole);
        hole = child;
    }
    place(queue, timer, hole);
}

bool timer_queue_add(struct timer_queue *queue, struct timer *timer, int64_t deadline) {
    timer_queue_cancel(queue, timer);
    /* One more for the timer, and one for heap[0], which is not used. */
    struct timer **heap = array_grow(queue->heap, &queue->capacity, queue->count + 2, sizeof *heap);
    if (heap == NULL)
        return false;
    queue->heap = heap;
    timer->deadline = deadline;
    timer->sequence = queue->next_sequence;
    queue->next_sequence++;
    queue->count++;
    fill(queue, queue->count, timer);
    return true;
}

void timer_queue_cancel(struct timer_queue *queue, struct timer *timer) {
    if (timer->position == 0)
        return;
    struct timer *last = queue->heap[queue->count];
    queue->count--;
    if (last != timer)
        fill(queue, timer->position, last);
    timer->position = 0;
}

struct timer *timer_queue_pop(struct timer_queue *queue, int64_t now) {
    if (queue->count == 0 || queue->heap[1]->deadline > now)
        return NULL;
    struct timer *timer = queue->heap[1];
    timer_queue_cancel(queue, timer);
    if (timer->interval > 0) {
        int64_t last_beat = now - (now - timer->deadline) % timer->interval;
        /* This cannot fail: the timer has just left its place free. */
        timer_queue_add(queue, timer, clock_add(last_beat, timer->interval));
    }
    return timer;
}

int timer_queue_wait_ms(const struct timer_queue *queue, int64_t now) {
    if (queue->count == 0)
        return -1;
    /* Rounded down, the last part of a millisecond would be a wait of 0, again and again. */
    int64_t left = queue->heap[1]->deadline - now;
    int64_t ms = left <= 0 ? 0 : (left - 1) / CLOCK_MILLISECOND + 1;
    return ms > INT_MAX ? INT_MAX : (int)ms;
}

void timer_queue_free(struct timer_queue *queue) {
    free(queue->heap);
}
