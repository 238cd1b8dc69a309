/* Each word remembers a write and a read. A new access is compared with both: by barriers and
 * atomics if they are this launch's, and by dependencies if they are other commands'. */
#include "lib/check/parts.h"

#include <string.h>

enum { SELF = 128 }; /* in a footprint's near */

/* An access, as it concerns one word. */
typedef struct {
    kiln_check_run *run;
    const kiln_check_access *access;
    kiln_touch_kind kind;
    uint32_t item; /* in the launch */
    uint64_t word;
    unsigned mask;
} touch;

/* Whether one work-item touched the whole word, as is usual. */
static bool is_whole(const kiln_footprint *print)
{
    static const uint8_t whole[KILN_WORD] = {SELF, SELF, SELF, SELF};
    return memcmp(print->near, whole, sizeof whole) == 0;
}

static unsigned mask_of(const kiln_footprint *print)
{
    if (is_whole(print))
        return 0xf;
    return (print->near[0] != 0) | (print->near[1] != 0) << 1 | (print->near[2] != 0) << 2 |
           (print->near[3] != 0) << 3;
}

static uint32_t toucher(const kiln_footprint *print, unsigned byte)
{
    return print->item + print->near[byte] - SELF;
}

static const kiln_visit *own_visit(const kiln_check_run *run, const kiln_footprint *print)
{
    return print->visit >= run->first_visit ? &run->checker->visits[print->visit] : NULL;
}

static bool is_unordered(const touch *t, uint32_t other, uint32_t time)
{
    return other != t->item && !kiln_check_precedes(t->run, other, time, t->access->item);
}

/* The bytes of this access that another work-item has touched, with nothing to order the two. */
static unsigned contested(const touch *t, const kiln_footprint *print)
{
    if (is_whole(print))
        return is_unordered(t, print->item, print->time) ? t->mask : 0;
    unsigned bytes = 0;
    for (unsigned byte = 0; byte < KILN_WORD; byte++)
        if (t->mask >> byte & 1 && print->near[byte])
            bytes |= (unsigned)is_unordered(t, toucher(print, byte), print->time) << byte;
    return bytes;
}

static const kiln_check_site *site_of(const kiln_check_run *run, const kiln_footprint *print)
{
    return print->site < UINT16_MAX ? &run->link->sites[print->site] : NULL;
}

/* Atomics of two groups exclude each other only if both have the scope for it. */
static bool scopes_fall_short(const touch *t, const kiln_footprint *print, kiln_touch_kind earlier)
{
    if (t->kind + earlier <= 2 * KILN_TOUCH_ATOMIC_READ ||
        print->item - t->run->first_item < t->run->group_size)
        return false;
    const kiln_check_site *site = site_of(t->run, print);
    return (t->access->site->flags | (site ? site->flags : 0)) & KILN_SITE_NARROW;
}

static void report_race(const touch *t, const kiln_footprint *print, kiln_touch_kind earlier,
                        unsigned bytes)
{
    kiln_check_run *run = t->run;
    char *text = kiln_check_find_access(run, KILN_FINDING_RACE, t->access);
    if (!text)
        return;
    static const char *const verbs[] = {"read", "written", "read atomically", "updated atomically"};
    const char *verb = verbs[earlier]; /* NOLINT(clang-analyzer-security.ArrayBound): two bits */
    uint32_t other = toucher(print, __builtin_ctz(bytes));
    const char *advice = "a barrier cannot order two groups: use atomics, or two launches";
    if (kiln_min(t->kind, earlier) >= KILN_TOUCH_ATOMIC_READ)
        advice = "an atomic's scope ends at its group: give it the device's";
    else if (other - run->first_item < run->group_size &&
             run->command->launch.program->info->uses & KILN_USES_GROUP)
        advice = "put a barrier between them, or use atomics";
    else if (other - run->first_item < run->group_size)
        advice = "give each work-item its own element, or use atomics";
    kiln_append(text, KILN_FINDING_BYTES, "\n  also %s by %s\n  %s", verb,
                kiln_check_who(run, other, site_of(run, print)).text, advice);
}

static void compare(const touch *t, const kiln_footprint *print)
{
    const kiln_visit *own = own_visit(t->run, print);
    if (own &&
        (kiln_touch_rivals(t->kind) >> own->kind & 1 || scopes_fall_short(t, print, own->kind))) {
        /* Work-items that all raise one flag get the same result in any order. */
        bool harmless = t->access->changes_nothing && own->kind == KILN_TOUCH_WRITE;
        unsigned bytes = harmless ? 0 : contested(t, print);
        if (bytes)
            report_race(t, print, own->kind, bytes);
    }
    uint32_t list = own ? own->next : print->visit;
    const kiln_visit *head = &t->run->checker->visits[list];
    /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): visits is never empty */
    if (head->all_past == t->run->first_visit ||
        !(head->kinds_in_list & kiln_touch_rivals(t->kind)))
        return;
    const kiln_visit *rival = kiln_check_find_rival(t->run, t->kind, t->mask, list,
                                                    own ? own->next_mask : mask_of(print));
    if (!rival)
        return;
    kiln_check_access place = *t->access;
    if (!t->run->link) {
        uint64_t at = kiln_max(place.offset, t->word * KILN_WORD);
        place.bytes -= at - place.offset;
        place.offset = at;
    }
    kiln_check_find_unordered(t->run, &place, rival->actor, rival->kind % 2);
}

static void record(const touch *t, kiln_footprint *print)
{
    kiln_check_run *run = t->run;
    const kiln_visit *own = own_visit(run, print);
    /* Of two reads, the one that is not this work-item's is what its own next write would meet. */
    unsigned mask = t->mask & ~(own && t->kind != KILN_TOUCH_WRITE ? contested(t, print) : 0);
    if (!mask)
        return;
    print->site = run->link ? kiln_min(t->access->site - run->link->sites, UINT16_MAX) : 0;
    if (mask == 0xf && own && own->kind == t->kind && is_whole(print)) {
        print->item = t->item;
        print->time = run->now;
        return;
    }
    unsigned old_mask = mask_of(print);
    uint32_t near = t->item - print->item + SELF;
    if (!(old_mask & ~mask) || !own || own->kind != t->kind || print->time != run->now ||
        near - 1 >= UINT8_MAX) {
        print->item = t->item;
        print->time = run->now;
        memset(print->near, 0, sizeof print->near);
        near = SELF;
    }
    for (unsigned byte = 0; byte < KILN_WORD; byte++)
        if (mask >> byte & 1)
            print->near[byte] = near;
    print->visit = kiln_check_visit(run, t->kind, mask_of(print), own ? own->next : print->visit,
                                    own ? own->next_mask : old_mask);
}

/* An atomic must not hide the plain write that set its counter up: other groups race with that. */
static kiln_footprint *place_for(const touch *t, kiln_cell *cell)
{
    if (t->kind != KILN_TOUCH_ATOMIC_WRITE)
        return t->kind == KILN_TOUCH_WRITE ? &cell->write : &cell->read;
    const kiln_visit *own = own_visit(t->run, &cell->write);
    return own && own->kind == KILN_TOUCH_WRITE ? &cell->read : &cell->write;
}

void kiln_check_touch(kiln_check_run *run, const kiln_check_access *access)
{
    touch t = {.run = run,
               .access = access,
               .kind = kiln_site_kind(access->site),
               .item = run->first_item + access->item};
    kiln_cell *cells = access->object->cells;
    for (uint64_t at = access->offset, end = at + access->bytes; cells && at < end;) {
        unsigned skipped = at % KILN_WORD, bytes = kiln_min(KILN_WORD - skipped, end - at);
        t.word = at / KILN_WORD;
        t.mask = ((1U << bytes) - 1) << skipped;
        kiln_cell *cell = &cells[t.word];
        if (cell->write.visit)
            compare(&t, &cell->write);
        if (cell->read.visit)
            compare(&t, &cell->read);
        record(&t, place_for(&t, cell));
        at += bytes;
    }
}
