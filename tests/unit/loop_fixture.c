#include "unit.h"

#if STEP >= 3
#include "loop_fixture.h"

#include "support/stack.h"

#include <pthread.h>
#include <signal.h>
#include <sys/epoll.h>

struct event_loop loop;

static bool (*turn_callback)(int turn);
static task_fn after_last_turn;
static bool finished;

#if STEP >= 4
const struct poller_ops *mode_poller(void) {
    return test_mode()->bit == MODE_POLL ? &poller_poll : &poller_epoll;
}
#endif

bool loop_init(struct event_loop *any_loop) {
#if STEP >= 4
    return event_loop_init(any_loop, mode_poller());
#else
    return event_loop_init(any_loop);
#endif
}

static void give_up(int signal_number) {
    (void)signal_number;
    static const char message[] = "expected: the loop does its work, and quits\n"
                                  "came:     it went on sleeping or spinning\n";
    if (write(STDOUT_FILENO, message, sizeof message - 1) > 0 && getenv(STACK_VARIABLE))
        sigqueue(getpid(), STACK_SIGNAL, (union sigval){0}); /* its handler exits */
    else
        _exit(EXIT_FAILURE);
}

void loop_open(void) {
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = give_up}, NULL);
    alarm((unsigned)test_patience() + 1);
    finished = false;
    expect(loop_init(&loop));
}

void loop_run(void) {
    expect(event_loop_run(&loop));
    event_loop_destroy(&loop);
}

long waits(void) {
    return inject_calls(inject_self, CALL_WAIT);
}

void queue(task_fn task, const void *arg) {
    inject_exempt = inject_self->kinds[CALL_ALLOC].armed;
    const bool queued = event_loop_queue(&loop, task, (void *)arg);
    inject_exempt = false;
    expect(queued);
}

void quit_task(void *unused) {
    (void)unused;
    finished = true;
    event_loop_quit(&loop);
}

void quit_on_read(struct probe *probe) {
    quit_task(probe);
}

void empty_task(void *unused) {
    (void)unused;
}

#if STEP >= 5
static void *run_action(void *action) {
    (*(void (**)(void))action)();
    return NULL;
}

void on_another_thread(void (*action)(void)) {
    pthread_t thread;
    expect(pthread_create(&thread, NULL, run_action, &action) == 0);
    pthread_join(thread, NULL);
}
#endif

static void end_turn(void *arg) {
    int *turn = arg;
    if (turn_callback(++*turn))
        queue(end_turn, turn);
    else
        after_last_turn(NULL);
}

static void run_turns(bool (*after_turn)(int turn), task_fn finish) {
    int turn = 0;
    turn_callback = after_turn;
    after_last_turn = finish;
    queue(end_turn, &turn);
    loop_run();
}

void loop_run_while(bool (*after_turn)(int turn)) {
    run_turns(after_turn, quit_task);
}

static void quit_in_the_end(struct probe *probe) {
    if (probe->reads == ENOUGH_TURNS)
        quit_task(NULL);
}

/* A readable socket keeps the turns going without changing their timeout, as a task would. */
static void come_to_rest(void *unused) {
    (void)unused;
    static struct probe probe;
    probe = (struct probe){.on_read = quit_in_the_end};
    probe_open_readable(&probe);
}

int loop_run_and_rest(bool (*after_turn)(int turn)) {
    run_turns(after_turn, come_to_rest);
    return inject_self->last_wait_ms;
}

static int turns_wanted;

static bool has_turns_left(int turn) {
    return turn < turns_wanted;
}

void loop_run_turns(int count) {
    turns_wanted = count;
    loop_run_while(has_turns_left);
}

static void note_event(const struct probe *probe, const char *event) {
    if (probe->name != NULL && !finished)
        note("%s:%s", probe->name, event);
}

static void handle_read(void *arg) {
    struct probe *probe = arg;
    probe->reads++;
    note_event(probe, "read");
    if (probe->on_read != NULL)
        probe->on_read(probe);
}

static void handle_write(void *arg) {
    note_event(arg, "write");
}

static void handle_close(void *arg) {
    note_event(arg, "close");
    probe_close(arg);
}

static const struct io_handlers handlers = {
    .on_read = handle_read, .on_write = handle_write, .on_close = handle_close};

void probe_open(struct probe *probe, unsigned events) {
    const struct pair pair = unix_pair_open();
    probe->fd = pair.server;
    probe->peer = pair.client;
#if STEP >= 4
    probe->channel = (struct channel){.loop = &loop, .handlers = &handlers, .owner = probe};
    probe->channel.fd = probe->fd;
    probe->channel.edge_triggered = probe->edge_triggered;
#endif
    if (events != 0)
        expect(probe_watch(probe, events));
}

void probe_open_readable(struct probe *probe) {
    probe_open(probe, POLLIN);
    client_send(probe->peer, "x");
}

bool probe_watch(struct probe *probe, unsigned events) {
#if STEP >= 4
    return channel_set_events(&probe->channel, events);
#else
    events |= probe->edge_triggered ? EPOLLET : 0;
    return event_loop_watch(&loop, probe->fd, events, &handlers, probe);
#endif
}

void probe_close(struct probe *probe) {
#if STEP >= 4
    channel_close(&probe->channel, NULL);
#else
    event_loop_unwatch(&loop, probe->fd);
    close(probe->fd);
#endif
    if (probe->peer >= 0)
        close(probe->peer);
    probe->peer = -1;
}
#endif
