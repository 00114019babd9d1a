/* The player starts the traced server, acts the clients of a scene, and writes out the events.
 * After each action it lets the server's threads run, one at a time, until all of them sleep. So
 * the same scene gives the same trace, however busy the machine is. */
#ifndef ONELOOP_PLAYER_H
#define ONELOOP_PLAYER_H

#include <string.h>

#include "../recording.h"

/* As scene.awk has checked and printed it. */
struct action {
    char verb[16];
    char client;    /* 'A' to 'Z', or '-' */
    int amount;     /* bytes, milliseconds or a signal */
    char *bytes;    /* for "sends" and "fills" */
    char line[201]; /* as it was written */
};

static inline bool is(const struct action *action, const char *verb) {
    return strcmp(action->verb, verb) == 0;
}

/* ---- process.c: the server ---- */

void process_start(char **argv, const char *log);
void process_signal(int number);

/* Runs the threads until all of them sleep, or the recording is over. */
void process_settle(void);

/* Whether a thread has woken, or its time has come. */
bool process_has_work(void);

/* Takes the threads out of their waits, so that what happens next reaches them all at once. */
void process_hold(void);

/* The first time at which a sleeping thread is due, or INT64_MAX. */
int64_t process_next_deadline(void);

/* Why nothing more can be recorded, as a sentence; NULL until then. */
const char *process_ending(void);

void process_kill(void);

/* ---- clients.c ---- */

void clients_act(const struct action *action);

/* Lets the clients send what they still have, and read. Returns whether anything happened. */
bool clients_move(void);

/* Whether bytes are on their way to a client that reads. */
bool clients_expect(void);

/* Records what the clients are still waiting for. */
void clients_note_left(void);

#endif
