/* Records a replay, and shows it when it fails: on the terminal, cut down to the steps that matter,
 * and whole, in a file for the tracer's page. */
#include "scheduler.h"

#include <err.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* The runner keeps 6,000 bytes of a test's output. */
enum { MAX_EVENTS = 50000, MAX_ROWS = 36, COLUMN = 18, WIDEST_TEXT = 24, NEIGHBOURS = 3 };

static struct event {
    enum event_kind kind;
    bool shown;
    const struct actor *actor;
    const char *text, *pc, *object;
    char *function, *line;
} events[MAX_EVENTS + MAX_ACTORS];
static int count;

void record(enum event_kind kind, const struct actor *actor, const char *text, const void *object) {
    if (replaying && (count < MAX_EVENTS || kind == FAILURE))
        events[count++] = (struct event){
            .kind = kind, .actor = actor, .text = strdup(text), .pc = actor->pc, .object = object};
}

static char *read_line(FILE *file) {
    char line[1000];
    if (!fgets(line, sizeof line, file))
        strcpy(line, "?");
    line[strcspn(line, "\n")] = '\0';
    char *rest = strstr(line, " (discriminator");
    if (rest)
        *rest = '\0';
    rest = strstr(line, "tests/interleave/");
    for (rest = rest ? rest : line; strncmp(rest, "./", 2) == 0;)
        rest += 2;
    return strdup(rest);
}

/* Gives each event its function and line. An address is that after a call, hence the - 1. */
static void find_places(void) {
    const int addresses = memfd_create("addresses", 0);
    for (const struct event *event = events; event < events + count; event++)
        dprintf(addresses, "%zx\n%zx\n",
                (size_t)(event->kind == ENTER ? event->object : event->pc) - 1,
                (size_t)event->pc - 1);
    char command[100];
    snprintf(command, sizeof command, "addr2line -f -e /proc/%d/exe </proc/self/fd/%d", getpid(),
             addresses);
    FILE *answers = popen(command, "r"); // NOLINT(cert-env33-c): the command holds two numbers
    if (!answers)
        err(2, "addr2line");
    for (struct event *event = events; event < events + count; event++) {
        event->function = read_line(answers);
        free(read_line(answers));
        free(read_line(answers));
        event->line = read_line(answers);
    }
    pclose(answers);
}

static const char *short_line(const struct event *event) {
    const char *slash = strrchr(event->line, '/');
    return slash ? slash + 1 : event->line;
}

const char *report_place(const char *pc) {
    static char text[300];
    if (!pc)
        return "";
    events[0] = (struct event){.pc = pc};
    count = 1;
    find_places();
    snprintf(text, sizeof text, ", near %s in %s", short_line(events), events->function);
    return text;
}

static bool is_row(const struct event *event) {
    return event->kind != ENTER && event->kind != EXIT && (event->kind != FREE || event->shown);
}

/* Shows the same thread's next few rows, forward or back. */
static void show_neighbours(int from, int direction) {
    int left = NEIGHBOURS;
    for (int i = from + direction; i >= 0 && i < count && left > 0; i += direction) {
        if (events[i].actor == events[from].actor && is_row(&events[i])) {
            events[i].shown = true;
            left--;
        }
    }
}

/* What matters: the steps around a preemption and before the end, what freed the culprit, and from
 * the first of those on, whatever sleeps, wakes or closes. Returns how many rows that makes. */
static int choose_rows(const void *culprit) {
    bool preempted = false;
    for (int i = 0; i < count; i++) {
        const enum event_kind kind = events[i].kind;
        events[i].shown |= kind == SWITCH || kind == FAILURE;
        events[i].shown |= kind == FREE && events[i].object == culprit;
        preempted |= kind == SWITCH;
        if (kind == SWITCH || kind == FAILURE)
            show_neighbours(i, -1);
        if (kind == SWITCH)
            show_neighbours(i, +1);
    }
    int rows = 0;
    for (struct event *event = events; event < events + count; event++) {
        if (event->kind == NOTABLE || event->kind == SLEEP)
            event->shown |= rows > 0 || !preempted;
        rows += event->shown;
    }
    return rows;
}

static void print_rows(int rows) {
    printf("schedule: %s\n  | ", search_schedule());
    for (int i = 0; i < actor_count; i++)
        printf("%-*.*s", i + 1 < actor_count ? COLUMN : 0, COLUMN - 1, actors[i].name);
    printf("\n");
    int row = 0;
    for (const struct event *event = events; event < events + count; event++) {
        if (!event->shown)
            continue;
        if (++row == MAX_ROWS / 2 && rows > MAX_ROWS)
            printf("  | (%d more steps)\n", rows - MAX_ROWS + 1);
        if (row >= MAX_ROWS / 2 && row <= rows - MAX_ROWS / 2 && rows > MAX_ROWS)
            continue;
        printf("  | ");
        int width = 0;
        for (const struct actor *actor = actors; actor < actors + actor_count; actor++) {
            const int gap = (int)(actor - actors) * COLUMN - width;
            if (actor == event->actor || gap > 0 || width == 0)
                width += printf("%*s%s", gap, "", actor == event->actor ? event->text : ":");
        }
        const int gap = (actor_count - 1) * COLUMN + WIDEST_TEXT - width;
        printf("%*s %s, %s\n", gap > 0 ? gap : 0, "", event->function, short_line(event));
    }
}

static void write_events(const char *message, bool stuck) {
    static const char *const kinds[FAILURE + 1] = {
        [SLEEP] = "sleep", [ENTER] = "enter", [EXIT] = "exit"};
    char path[4200];
    snprintf(path, sizeof path, "%s-%s.tsv", program_invocation_name, scenario_name);
    FILE *file = fopen(path, "w");
    if (!file)
        return;
    for (const struct event *event = events; event < events + count; event++) {
        if ((event->kind == FREE && !event->shown) || (event->kind == FAILURE && stuck))
            continue;
        const char *text = event->text;
        if (event->kind == SLEEP) /* the page wants only the call */
            text = strstr(text, "sleeps in ") ? strrchr(text, ' ') + 1 : "wait_until";
        fprintf(file, "%s\t%s\t%s\t%s\t%s\n", event->actor->name,
                kinds[event->kind] ? kinds[event->kind] : "step", event->function,
                strchr(event->line, '?') ? "-" : event->line, text);
    }
    fprintf(file, "-\tend\t-\t-\t%s\n", message);
    const char *from_top = strstr(path, "build/test/");
    if (fclose(file) == 0)
        printf("watch:    tests/interleave/watch.sh %s\n", from_top ? from_top : path);
}

void report_failure(const char *message, const void *culprit) {
    const bool stuck = culprit == actors;
    for (const struct actor *actor = actors; actor < actors + actor_count; actor++)
        if (stuck ? !actor->ended : actor == self)
            record(FAILURE, actor, stuck ? "IS STUCK" : "FAILS HERE", NULL);
    find_places();
    printf("expected: the same good end under every schedule\ncame:     %s\n", message);
    print_rows(choose_rows(culprit));
    write_events(message, stuck);
    fflush(stdout);
}
