/* The checking device's allocations. Each has empty room around it, so that a stray pointer says
 * whose it was, and keeps its addresses long after it is freed. */
#include "lib/check/parts.h"

#include <inttypes.h>
#include <search.h>
#include <stdlib.h>
#include <sys/mman.h>

enum { PAGE = 4096, MARGIN = 64 << 10, MAX_QUARANTINED = 16384 };
static const uint64_t max_quarantined_bytes = UINT64_C(16) << 30; /* of addresses, not memory */

static void destroy(void *node)
{
    kiln_block *block = node;
    munmap(block->zone.base, block->zone.bytes);
    free(block->object.cells);
    free(block);
}

static kiln_block *create(const kiln_allocation *allocation)
{
    size_t bytes = allocation->bytes, length = kiln_round_up(bytes, PAGE) + 2 * MARGIN;
    kiln_block *block = bytes <= PTRDIFF_MAX / 16 ? malloc(sizeof *block) : NULL;
    unsigned char *zone =
        block ? mmap(NULL, length, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)
              : MAP_FAILED;
    if (zone == MAP_FAILED) {
        free(block);
        return NULL;
    }
    *block = (kiln_block){.zone = {.base = zone, .bytes = length},
                          .object = {.kind = KILN_OBJECT_BLOCK,
                                     .base = (uintptr_t)zone + MARGIN,
                                     .bytes = bytes,
                                     .data = zone + MARGIN,
                                     .cells = calloc(bytes / KILN_WORD + 1, sizeof(kiln_cell))},
                          .kind = allocation->kind};
    if (!block->object.cells) {
        destroy(block);
        return NULL;
    }
    if (allocation->kind == KILN_MEMORY_DEVICE)
        block->object.owner = allocation->device;
    kiln_check_poison(block->object.data, bytes);
    return block;
}

kiln_status kiln_check_allocate(kiln_allocation *allocation)
{
    kiln_checker *checker = allocation->device->context->checker;
    kiln_block *block = create(allocation);
    if (!block)
        return kiln_fail(KILN_ERROR_OUT_OF_MEMORY,
                         "the system is out of memory; checking takes ten times the data's size");
    pthread_mutex_lock(&checker->lock);
    block->object.number = ++checker->blocks_made;
    bool recorded = tsearch(block, &checker->blocks, kiln_allocation_compare) != NULL;
    pthread_mutex_unlock(&checker->lock);
    if (!recorded) {
        destroy(block);
        return kiln_no_memory("the record of an allocation");
    }
    allocation->base = block->object.data;
    return KILN_OK;
}

/* ---- Under the lock */

static kiln_block *find(kiln_checker *checker, uint64_t address)
{
    kiln_allocation key = {.base = (void *)address, .bytes = 1};
    kiln_block **node = (kiln_block **)tfind(&key, &checker->blocks, kiln_allocation_compare);
    return node ? *node : NULL;
}

static void reclaim(kiln_checker *checker)
{
    for (kiln_block *block; (block = STAILQ_FIRST(&checker->just_freed));) {
        STAILQ_REMOVE_HEAD(&checker->just_freed, in_freed);
        madvise(block->zone.base, block->zone.bytes, MADV_DONTNEED);
        free(block->object.cells);
        block->object.cells = NULL;
        STAILQ_INSERT_TAIL(&checker->quarantine, block, in_freed);
        checker->quarantined++;
        checker->quarantined_bytes += block->zone.bytes;
    }
    while (checker->quarantined > MAX_QUARANTINED ||
           checker->quarantined_bytes > max_quarantined_bytes) {
        kiln_block *oldest = STAILQ_FIRST(&checker->quarantine);
        STAILQ_REMOVE_HEAD(&checker->quarantine, in_freed);
        checker->quarantined--;
        checker->quarantined_bytes -= oldest->zone.bytes;
        tdelete(oldest, &checker->blocks, kiln_allocation_compare);
        destroy(oldest);
    }
}

static void add_user(kiln_block *block, const kiln_check_run *run)
{
    unsigned kept = 0;
    for (unsigned i = 0; i < block->user_count; i++)
        if (block->users[i].id != run->actor.id && !kiln_past_has(run->past, block->users[i].id))
            block->users[kept++] = block->users[i];
    kept -= kept == KILN_BLOCK_USERS;
    block->users[kept] = run->actor;
    block->user_count = kept + 1;
}

/* ---- These take it */

kiln_block *kiln_check_use_block(kiln_check_run *run, uint64_t address, bool *freed)
{
    pthread_mutex_lock(&run->checker->lock);
    kiln_block *block = find(run->checker, address);
    if (block)
        add_user(block, run);
    *freed = block && block->freed;
    pthread_mutex_unlock(&run->checker->lock);
    return block;
}

kiln_status kiln_check_free(kiln_event *event, const kiln_allocation *allocation)
{
    kiln_context *context = event->queue->context;
    kiln_status status = KILN_OK;
    pthread_mutex_lock(&context->checker->lock);
    kiln_block *block = find(context->checker, (uintptr_t)kiln_cpu_reveal(allocation->base));
    block->freed = true;
    for (const kiln_actor *user = block->users; user < block->users + block->user_count; user++)
        if (!kiln_past_has(event->past, user->id))
            status = kiln_fail(KILN_ERROR_KERNEL,
                               "kiln_free: use after free of allocation %" PRIu64 " (%zu bytes)\n"
                               "  %s uses it on another queue, with no dependency to make the free "
                               "wait; free it on that queue, or wait first",
                               block->object.number, allocation->bytes, user->name);
    pthread_mutex_unlock(&context->checker->lock);
    return status;
}

void kiln_check_deallocate(const kiln_allocation *allocation)
{
    kiln_checker *checker = allocation->device->context->checker;
    pthread_mutex_lock(&checker->lock);
    kiln_block *block = find(checker, (uintptr_t)allocation->base);
    block->freed = true;
    STAILQ_INSERT_TAIL(&checker->just_freed, block, in_freed);
    if (!checker->running)
        reclaim(checker);
    pthread_mutex_unlock(&checker->lock);
}

void kiln_check_set_running(kiln_checker *checker, bool running)
{
    pthread_mutex_lock(&checker->lock);
    checker->running = running;
    reclaim(checker);
    pthread_mutex_unlock(&checker->lock);
}

void kiln_check_destroy_blocks(kiln_checker *checker)
{
    tdestroy(checker->blocks, destroy);
}
