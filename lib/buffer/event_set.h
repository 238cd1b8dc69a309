/* Gathers the events for a command to follow. All zeros is an empty set. */
#ifndef KILN_LIB_BUFFER_EVENT_SET_H
#define KILN_LIB_BUFFER_EVENT_SET_H

#include "lib/support/base.h"

#include <stdlib.h>

typedef struct {
    kiln_event **items; /* borrowed */
    size_t count, capacity;
} kiln_event_set;

/* Ignores NULL. A repeat does no harm, so only the likeliest is caught. */
static inline kiln_status kiln_event_set_add(kiln_event_set *set, kiln_event *event)
{
    if (!event || (set->count > 0 && set->items[set->count - 1] == event))
        return KILN_OK;
    if (set->count == set->capacity) {
        size_t capacity = 2 * set->capacity + 8;
        void *items = reallocarray((void *)set->items, capacity, sizeof(kiln_event *));
        if (!items)
            return kiln_no_memory("a command's dependencies");
        *set = (kiln_event_set){(kiln_event **)items, set->count, capacity};
    }
    set->items[set->count++] = event;
    return KILN_OK;
}

static inline kiln_events kiln_event_set_list(const kiln_event_set *set)
{
    return (kiln_events){set->items, set->count};
}

static inline void kiln_event_set_clear(kiln_event_set *set)
{
    free((void *)set->items);
    *set = (kiln_event_set){0};
}

#endif
