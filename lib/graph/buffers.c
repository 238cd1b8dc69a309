/* Buffers in graphs. A node keeps its accesses, and each replay derives their order afresh, so it
 * is right whatever other commands, and whichever buffers, the replay meets. */
#include "lib/graph/graph.h"

#include <string.h>

/* A run of steps tends to use a few buffers over and over. */
enum { RECENT_ACCESSES = 32 };

kiln_status kiln_accesses_merge(kiln_accesses *run, const kiln_accesses *step)
{
    size_t earlier = run->count;
    for (const kiln_access *access = step->items; access < step->items + step->count; access++) {
        kiln_access *same = NULL;
        for (size_t i = earlier - kiln_min(earlier, RECENT_ACCESSES); i < earlier; i++)
            if (run->items[i].replica == access->replica && run->items[i].start == access->start &&
                run->items[i].end == access->end)
                same = &run->items[i];
        /* Only its first use decides whether the run needs the old data. */
        if (same)
            same->mode |= access->mode & KILN_ACCESS_OUT;
        else
            KILN_TRY(kiln_accesses_add(run, access));
    }
    return KILN_OK;
}

/* The argument may be a struct. */
static bool points_into(const kiln_arg *arg, const kiln_access *access)
{
    for (size_t at = 0; arg->value && at + sizeof(uintptr_t) <= arg->bytes; at++) {
        uintptr_t address;
        memcpy(&address, (const char *)arg->value + at, sizeof address);
        if (address - (uintptr_t)kiln_access_address(access) <= access->end - access->start)
            return true;
    }
    return false;
}

bool kiln_node_may_lose_accesses(const kiln_node *node)
{
    for (size_t n = 0; n < node->accesses.count; n++)
        for (size_t i = 0; i < node->recipe.count; i++)
            if (node->bindings[i].bound &&
                points_into(&node->recipe.args[i], &node->accesses.items[n]))
                return true;
    return false;
}

kiln_status kiln_node_accesses(const kiln_node *node, bool rebound, kiln_accesses *list)
{
    for (size_t n = 0; n < node->accesses.count; n++) {
        kiln_access access = node->accesses.items[n];
        bool replaced = false, kept = false;
        for (size_t i = 0; rebound && i < node->recipe.count; i++)
            if (points_into(&node->recipe.args[i], &access))
                *(node->bindings[i].bound ? &replaced : &kept) = true;
        /* It may be what the replay has replaced, so it must discard nothing. */
        if (replaced)
            access.mode |= KILN_ACCESS_IN;
        if (kept || !replaced)
            KILN_TRY(kiln_accesses_add(list, &access));
    }
    return KILN_OK;
}
