/* A server that speaks Redis's protocol. docs/09_final_project.md says what it must do. */
#include <malloc.h>
#include <oneloop/service.h>
#include <stdio.h>

#include "kv.h"

static const char *set_max_memory(void *arg, const char *value) {
    size_t *limit = arg;
    if (!options_parse_number(value, PTRDIFF_MAX, limit) || *limit == 0)
        return "a number of bytes, from 1";
    return NULL;
}

/* Runs on the loop that will serve, before any client. */
static bool init(struct event_loop *loop, void *arg) {
    struct kv *kv = arg;
    if (!store_init(&kv->store, loop))
        return false;
    return table_init(&kv->topics);
}

int main(int argc, char **argv) {
    struct kv kv = {.store.limit = 1024 * 1024 * 1024, .clients.store = &kv.store};
    struct tcp_server server = {
        .options = options_default(), .protocol = &kv_protocol, .context = &kv, .init = init};
    server.options.threads = 0;
    server.options.gather_writes = true;
    server.options.max_overrun = PTRDIFF_MAX; /* client.c has a limit for all clients together */

    const struct flag flags[] = {{"maxmemory", "BYTES",
                                  "room for keys, values and clients (1073741824)", set_max_memory,
                                  &kv.store.limit}};
    int status;
    if (!options_parse_with(&server.options, flags, 1, argc, argv, &status))
        return status;
    if (server.options.threads > 1) {
        fprintf(stderr, "%s: --threads takes 0 or 1, since one loop owns the keys\n", argv[0]);
        return 2;
    }
    /* glibc puts off merging small freed blocks, and then merges all of them in one call. After a
     * mass expiry that would stop the loop. */
    mallopt(M_MXFAST, 0);
    status = service_run(&server);

    store_free(&kv.store);
    table_free(&kv.topics);
    reply_free(&kv.reply);
    reply_free(&kv.message);
    reply_free(&kv.own_messages);
    return status;
}
