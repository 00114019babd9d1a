/* The memory of the code under test. Each thread has a region, with its stack at the bottom and its
 * heap above, so an address says whose it is and does not depend on the schedule. No block is used
 * twice in a run, and so any later touch of a freed one is seen. */
#include "scheduler.h"

#include <err.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { REGION_SIZE = 8 << 20, GRAIN = 16, MAX_ACCESSES = 10000000 };

extern char __start_statics[], __stop_statics[]; /* see statics.ld */

static char *regions, *first_statics;
static bool freed[MAX_ACTORS * (REGION_SIZE / GRAIN)];
static size_t used[MAX_ACTORS];
static long access_count;

void memory_reset(void) {
    const size_t size = (size_t)(__stop_statics - __start_statics);
    if (!regions) {
        regions = mmap(NULL, MAX_ACTORS * REGION_SIZE + size, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (regions == MAP_FAILED)
            err(2, "mmap");
        first_statics = memcpy(regions + MAX_ACTORS * REGION_SIZE, __start_statics, size);
    }
    memcpy(__start_statics, first_statics, size);
    for (size_t i = 0; i < MAX_ACTORS; i++) {
        memset(&freed[(i * REGION_SIZE + STACK_SIZE) / GRAIN], false, used[i] / GRAIN);
        used[i] = 0;
    }
    access_count = 0;
}

char *memory_stack(const struct actor *actor) {
    return regions + (actor - actors) * REGION_SIZE;
}

/* The offset into the regions; past their end for any other address. */
static size_t offset_of(const void *address) {
    return (uintptr_t)address - (uintptr_t)regions;
}

bool is_freed(const void *block) {
    return offset_of(block) < MAX_ACTORS * REGION_SIZE && freed[offset_of(block) / GRAIN];
}

static size_t size_of(const void *block) {
    return *(const size_t *)((const char *)block - GRAIN);
}

void memory_check(const void *address, size_t size) {
    const size_t offset = offset_of(address);
    if (offset >= MAX_ACTORS * REGION_SIZE || size == 0)
        return;
    const struct actor *owner = &actors[offset / REGION_SIZE];
    if (is_freed(address)) {
        const char *block = regions + offset / GRAIN * GRAIN;
        while (is_freed(block - GRAIN))
            block -= GRAIN;
        fail(block, "use of memory that has been freed");
    }
    if (offset % REGION_SIZE < STACK_SIZE && owner != self &&
        (owner->ended || (const char *)address < owner->frame))
        fail(NULL, "use of a dead stack: %s has left the function that had this variable",
             owner->name);
}

void memory_access(const void *address, size_t size, bool reading) {
    /* What a thread does right after an unlock or a post is what most often comes too late. */
    if (self->published)
        take_step((struct step){0});
    if (++access_count == MAX_ACCESSES)
        cannot_model("a loop that spins on a variable which is not atomic");
    memory_check(address, size);
    if (reading && size <= sizeof(uint64_t)) { /* more would take in the padding of structs */
        uint64_t value = 0;
        memcpy(&value, address, size);
        observe(value);
    }
}

void run_out_of_memory(bool yes) {
    self->out_of_memory = yes;
}

/* A block follows a grain that holds its size, and is never marked as freed. */
static void *allocate(size_t size, int filling) {
    if (self->out_of_memory) {
        errno = ENOMEM;
        return NULL;
    }
    size_t *mine = &used[self - actors];
    if (size > REGION_SIZE || *mine + size + 2 * GRAIN > REGION_SIZE - STACK_SIZE)
        cannot_model("a thread that allocates more than 7 MiB");
    char *block = memory_stack(self) + STACK_SIZE + *mine + GRAIN;
    *mine += GRAIN + (size / GRAIN + 1) * GRAIN;
    memcpy(block - GRAIN, &size, sizeof size);
    return memset(block, filling, size);
}

static void release(void *block) {
    if (!block || offset_of(block) >= MAX_ACTORS * REGION_SIZE) {
        free(block); /* libc's own, as from strdup */
        return;
    }
    memory_access(block, 1, false);
    record(FREE, self, "frees the memory", block);
    memset(&freed[offset_of(block) / GRAIN], true, size_of(block) / GRAIN + 1);
}

static void *resize(void *old, size_t size) {
    if (old && offset_of(old) >= MAX_ACTORS * REGION_SIZE)
        return realloc(old, size);
    void *block = allocate(size, 0xa5);
    if (!block)
        return NULL;
    if (old)
        memcpy(block, old, size < size_of(old) ? size : size_of(old));
    release(old);
    return block;
}

WRAP(void *, malloc, size_t size) {
    return allocate(size, 0xa5);
}

WRAP(void *, calloc, size_t count, size_t size) {
    return allocate(count * size, 0);
}

WRAP(void *, aligned_alloc, size_t alignment, size_t size) {
    const uintptr_t next = (uintptr_t)memory_stack(self) + STACK_SIZE + used[self - actors] + GRAIN;
    used[self - actors] += -next % alignment;
    return allocate(size, 0xa5);
}

WRAP(int, posix_memalign, void **block, size_t alignment, size_t size) {
    *block = __wrap_aligned_alloc(alignment, size);
    return *block ? 0 : ENOMEM;
}

WRAP(void *, realloc, void *old, size_t size) {
    HERE();
    return resize(old, size);
}

WRAP(void *, reallocarray, void *old, size_t count, size_t size) {
    HERE();
    return resize(old, count * size);
}

WRAP(void, free, void *block) {
    HERE();
    release(block);
}
