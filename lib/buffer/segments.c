#include "lib/buffer/segments.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

enum {
    FEW_READERS = 8, /* are searched one by one; more would make a submission's cost grow */
    FIRST_SWEEP = 64,
};

bool kiln_event_matters(const kiln_event *event)
{
    if (!event)
        return false;
    if (!atomic_load_explicit(&event->finished, memory_order_acquire))
        return true;
    kiln_past_observe(event); /* in place of the edge that it will not get */
    return event->outcome.status != KILN_OK && event->serial > atomic_load(&event->queue->waited);
}

/* ---- Lists of uses */

static kiln_use retained(kiln_use use)
{
    kiln_event_retain(use.event);
    return use;
}

static kiln_status make_room(kiln_uses *uses, size_t wanted)
{
    if (wanted <= uses->capacity)
        return KILN_OK;
    kiln_use *items = reallocarray(uses->items, wanted, sizeof *items);
    if (!items)
        return kiln_no_memory("the record of a buffer's commands");
    uses->items = items;
    uses->capacity = wanted;
    return KILN_OK;
}

static kiln_status duplicate(kiln_uses *to, const kiln_uses *from)
{
    KILN_TRY(make_room(to, from->count));
    for (; to->count < from->count; to->count++)
        to->items[to->count] = retained(from->items[to->count]);
    return KILN_OK;
}

static void empty(kiln_uses *uses)
{
    while (uses->count > 0)
        kiln_event_release(uses->items[--uses->count].event);
}

static bool same_use(kiln_use a, kiln_use b)
{
    return a.replica == b.replica && a.event == b.event;
}

static bool same_uses(const kiln_uses *a, const kiln_uses *b)
{
    bool same = a->count == b->count;
    for (size_t i = 0; same && i < a->count; i++)
        same = same_use(a->items[i], b->items[i]);
    return same;
}

static void drop_spent(kiln_uses *readers)
{
    size_t kept = 0;
    for (size_t i = 0; i < readers->count; i++) {
        if (kiln_event_matters(readers->items[i].event))
            readers->items[kept++] = readers->items[i];
        else
            kiln_event_release(readers->items[i].event);
    }
    readers->count = kept;
}

/* ---- One segment */

static bool has_finished(const kiln_event *event)
{
    return !event || atomic_load_explicit(&event->finished, memory_order_acquire);
}

static bool has_failed(const kiln_event *event)
{
    return has_finished(event) && event->outcome.status != KILN_OK;
}

/* Each follows the one before, so those that have arrived come first. */
static size_t count_arrived(const kiln_uses *grounds)
{
    size_t low = 0;
    for (size_t high = grounds->count; low < high;) {
        size_t middle = (low + high) / 2;
        const kiln_event *transfer = grounds->items[middle].event;
        if (has_finished(transfer) && transfer->outcome.status == KILN_OK)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void settle_grounds(kiln_segment *segment)
{
    kiln_uses *grounds = &segment->grounds;
    size_t arrived = count_arrived(grounds);
    if (arrived < grounds->count && has_failed(grounds->items[arrived].event)) {
        segment->writer.replica = grounds->items[arrived].replica;
        empty(grounds);
    } else if (arrived > 0 && 2 * arrived >= grounds->count) {
        for (size_t i = 0; i < arrived; i++)
            kiln_event_release(grounds->items[i].event);
        grounds->count -= arrived;
        memmove(grounds->items, grounds->items + arrived, grounds->count * sizeof(kiln_use));
    }
}

void kiln_segment_forget_grounds(kiln_segment *segment)
{
    empty(&segment->grounds);
}

void kiln_segment_tidy(kiln_segment *segment)
{
    if (!kiln_event_matters(segment->writer.event)) {
        kiln_event_release(segment->writer.event);
        segment->writer.event = NULL;
    }
    settle_grounds(segment);
    kiln_uses *copies = &segment->copies;
    for (size_t i = copies->count; i-- > 0;) {
        kiln_event *transfer = copies->items[i].event;
        if (!transfer || !has_finished(transfer))
            continue;
        kiln_past_observe(transfer);
        copies->items[i].event = NULL;
        if (transfer->outcome.status != KILN_OK)
            copies->items[i] = copies->items[--copies->count];
        kiln_event_release(transfer);
    }
}

bool kiln_segment_is_on(const kiln_segment *segment, const kiln_replica *replica)
{
    for (size_t i = 0; i < segment->copies.count; i++)
        if (segment->copies.items[i].replica == replica)
            return true;
    return segment->writer.replica == replica;
}

kiln_status kiln_segment_reserve_copy(kiln_segment *segment)
{
    return make_room(&segment->copies, segment->copies.count + 1);
}

/* Each look at the whole list leaves it half empty, so a reader costs constant time on average. */
kiln_status kiln_segment_reserve_reader(kiln_segment *segment)
{
    kiln_uses *readers = &segment->readers;
    if (readers->count < readers->capacity)
        return KILN_OK;
    drop_spent(readers);
    return make_room(readers, 2 * readers->count + 2);
}

kiln_status kiln_segment_reserve_writer(kiln_segment *segment)
{
    kiln_uses *grounds = &segment->grounds;
    if (segment->copies.count == 0 || grounds->count < grounds->capacity)
        return KILN_OK;
    return make_room(grounds, 2 * grounds->count + 1);
}

void kiln_segment_add_copy(kiln_segment *segment, kiln_use transfer)
{
    segment->copies.items[segment->copies.count++] = retained(transfer);
}

/* A command of an in-order queue stands for the earlier ones. */
static bool supersedes(const kiln_event *later, const kiln_event *earlier)
{
    return later == earlier || (later->queue == earlier->queue && !later->queue->out_of_order);
}

void kiln_segment_add_reader(kiln_segment *segment, kiln_use reader)
{
    kiln_uses *readers = &segment->readers;
    kiln_event_retain(reader.event);
    for (size_t back = 1; back <= kiln_min(readers->count, FEW_READERS); back++) {
        kiln_use *earlier = &readers->items[readers->count - back];
        if (supersedes(reader.event, earlier->event)) {
            kiln_event_release(earlier->event);
            *earlier = reader;
            return;
        }
    }
    readers->items[readers->count++] = reader;
}

void kiln_segment_set_writer(kiln_segment *segment, kiln_use writer)
{
    for (size_t i = 0; i < segment->copies.count; i++) {
        kiln_use copy = segment->copies.items[i];
        if (copy.replica == writer.replica && copy.event)
            segment->grounds.items[segment->grounds.count++] =
                retained((kiln_use){segment->writer.replica, copy.event});
    }
    kiln_event *previous = segment->writer.event;
    segment->writer = retained(writer);
    kiln_event_release(previous);
    empty(&segment->copies);
    empty(&segment->readers);
}

static void destroy(void *data)
{
    kiln_segment *segment = data;
    kiln_event_release(segment->writer.event);
    empty(&segment->copies);
    empty(&segment->readers);
    empty(&segment->grounds);
    free(segment->grounds.items);
    free(segment->copies.items);
    free(segment->readers.items);
    free(segment);
}

/* ---- All of them */

/* Those that overlap are equal. */
static int compare(const void *left, const void *right)
{
    const kiln_segment *a = left, *b = right;
    return (a->start >= b->end) - (a->end <= b->start);
}

/* Adds a segment in the state of another, where there is none yet. */
static kiln_segment *insert(kiln_segments *all, size_t start, size_t end, const kiln_segment *model)
{
    kiln_segment *made = malloc(sizeof *made);
    if (!made)
        return NULL;
    *made = (kiln_segment){start, end, retained(model->writer), .next = model->next};
    if (duplicate(&made->copies, &model->copies) != KILN_OK ||
        duplicate(&made->readers, &model->readers) != KILN_OK ||
        duplicate(&made->grounds, &model->grounds) != KILN_OK ||
        !tsearch(made, &all->tree, compare)) {
        destroy(made);
        return NULL;
    }
    all->count++;
    return made;
}

kiln_status kiln_segments_init(kiln_segments *all, size_t bytes, kiln_replica *holder)
{
    *all = (kiln_segments){.sweep_at = FIRST_SWEEP};
    if (bytes == 0)
        return KILN_OK;
    all->first = insert(all, 0, bytes, &(kiln_segment){.writer.replica = holder});
    return all->first ? KILN_OK : kiln_no_memory("a buffer");
}

void kiln_segments_clear(kiln_segments *all)
{
    tdestroy(all->tree, destroy);
    *all = (kiln_segments){0};
}

static kiln_event *last_unfinished(kiln_uses *uses)
{
    while (uses->count > 0 && has_finished(uses->items[uses->count - 1].event))
        kiln_event_release(uses->items[--uses->count].event);
    return uses->count > 0 ? uses->items[uses->count - 1].event : NULL;
}

kiln_event *kiln_segments_next_user(kiln_segments *all)
{
    for (; all->first; all->first = all->first->next) {
        kiln_segment *segment = all->first;
        kiln_event *user = last_unfinished(&segment->readers);
        if (!user)
            user = last_unfinished(&segment->copies);
        if (user || !has_finished(segment->writer.event))
            return user ? user : segment->writer.event;
    }
    return NULL;
}

kiln_segment *kiln_segment_at(const kiln_segments *all, size_t offset)
{
    if (offset == 0)
        return all->first;
    kiln_segment key = {.start = offset, .end = offset + 1};
    kiln_segment **node = (kiln_segment **)tfind(&key, &all->tree, compare);
    return node ? *node : NULL;
}

kiln_status kiln_segments_cut(kiln_segments *all, size_t offset)
{
    kiln_segment *head = kiln_segment_at(all, offset);
    if (!head || head->start == offset)
        return KILN_OK;
    drop_spent(&head->readers);
    size_t end = head->end;
    head->end = offset;
    kiln_segment *tail = insert(all, offset, end, head);
    if (!tail) {
        head->end = end;
        return kiln_no_memory("the record of a buffer's ranges");
    }
    head->next = tail;
    return KILN_OK;
}

static bool alike(kiln_segment *a, kiln_segment *b)
{
    if (a->readers.count > FEW_READERS || b->readers.count > FEW_READERS)
        return false;
    kiln_segment_tidy(a);
    kiln_segment_tidy(b);
    drop_spent(&a->readers);
    drop_spent(&b->readers);
    return same_use(a->writer, b->writer) && same_uses(&a->copies, &b->copies) &&
           same_uses(&a->readers, &b->readers) && same_uses(&a->grounds, &b->grounds);
}

static void join(kiln_segments *all, size_t start, size_t end)
{
    KILN_EACH_SEGMENT(segment, all, start, end)
    {
        while (segment->end < end && segment->next && alike(segment, segment->next)) {
            kiln_segment *gone = segment->next;
            tdelete(gone, &all->tree, compare);
            segment->end = gone->end;
            segment->next = gone->next;
            all->count--;
            destroy(gone);
        }
    }
}

void kiln_segments_mend(kiln_segments *all, size_t start, size_t end)
{
    join(all, start, end);
    if (all->count < all->sweep_at)
        return;
    join(all, 0, SIZE_MAX);
    all->sweep_at = 2 * all->count + FIRST_SWEEP;
}
