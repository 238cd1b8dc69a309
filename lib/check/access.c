/* The hooks that a kernel calls for each access. One that is out of place is reported, and goes to
 * a sink that reads as zeros. */
#include "lib/check/parts.h"

#include <inttypes.h>
#include <string.h>

/* A loop that searches for a value would never find it in the sink. */
enum { MAX_SUPPRESSED_IN_GROUP = 1 << 22 };
/* A copy of fewer unset bytes than this may be one of a struct's padding alone. */
enum { LARGER_THAN_PADDING = 8 };

static void count_suppressed(kiln_check_run *run)
{
    if (++run->suppressed == MAX_SUPPRESSED_IN_GROUP)
        longjmp(run->give_up, 1);
}

static kiln_object *variable_near(const kiln_check_run *run, uint64_t address)
{
    uint64_t index = (address - KILN_VARIABLES_START) >> KILN_VARIABLE_BITS;
    return index < run->link->variable_count ? &run->variables[index] : NULL;
}

/* Finds the object by origin if that lies in one, and otherwise by address. */
static kiln_site_cache look_up(kiln_check_run *run, uint64_t origin, uint64_t address, bool *freed)
{
    kiln_object *variable = variable_near(run, origin);
    if (variable)
        return (kiln_site_cache){variable, origin >> KILN_VARIABLE_BITS << KILN_VARIABLE_BITS,
                                 (UINT64_C(1) << KILN_VARIABLE_BITS) - 1, 0};
    if ((variable = variable_near(run, address)))
        return (kiln_site_cache){variable, origin, 0, 0};

    if (origin - run->report.base < run->report.bytes)
        return (kiln_site_cache){&run->report, run->report.base, run->report.bytes - 1, 0};

    uint64_t tag = kiln_check_tag(origin);
    kiln_block *block = kiln_check_use_block(run, origin - tag, freed);
    if (block && origin - tag - block->object.base <= block->object.bytes)
        return (kiln_site_cache){&block->object, block->object.base + tag, block->object.bytes,
                                 tag};
    tag = kiln_check_tag(address);
    block = kiln_check_use_block(run, address - tag, freed);
    return (kiln_site_cache){block ? &block->object : kiln_check_find_mapping(run, address), origin,
                             0, block ? tag : 0};
}

static bool fits(const kiln_check_access *access)
{
    uint64_t room = access->object->bytes;
    return access->offset < room && access->bytes <= room - access->offset;
}

/* A launch has its pointer arguments vetted, but not those inside structs or in memory. */
static bool is_reachable(const kiln_check_run *run, const kiln_object *object)
{
    if (!run->device->info.gpu || object == &run->report)
        return true;
    return object->kind != KILN_OBJECT_MAPPING && (!object->owner || object->owner == run->device);
}

static void aim(kiln_check_access *access, const kiln_site_cache *cache, uint64_t address)
{
    access->object = cache->object;
    access->offset = address - (cache->object ? cache->tag + cache->object->base : 0);
}

static bool refuse(kiln_check_run *run, kiln_finding_kind kind, const kiln_check_access *access)
{
    kiln_check_find_fault(run, kind, access);
    count_suppressed(run);
    return false;
}

/* A pointer that an accessor gave has only that accessor's rights. Where several could have given
 * it, the rights of any will do. */
static bool admit_to_buffer(kiln_check_run *run, const kiln_check_access *access, uint64_t origin,
                            uint64_t address)
{
    const kiln_span *spans = run->command->launch.spans;
    const kiln_span *violated = NULL;
    bool in_bounds = false;
    for (const kiln_span *span = spans; span < spans + run->command->launch.span_count; span++) {
        uint64_t offset = address - (uintptr_t)span->address;
        if (origin - (uintptr_t)span->address >= span->bytes)
            continue;
        bool inside = offset < span->bytes && access->bytes <= span->bytes - offset;
        if (inside && (span->writable || !(access->site->flags & KILN_SITE_WRITES)))
            return true;
        in_bounds |= inside;
        violated = span;
    }
    if (!violated)
        return true;
    char *text = kiln_check_find_access(
        run, in_bounds ? KILN_FINDING_READ_ONLY : KILN_FINDING_BOUNDS, access);
    if (text && in_bounds)
        kiln_append(text, KILN_FINDING_BYTES, "\n  its accessor is kiln_in; use kiln_inout");
    else if (text)
        kiln_append(text, KILN_FINDING_BYTES,
                    "\n  its accessor covers only the %zu bytes from offset %" PRIu64
                    "; widen that, or index from its start",
                    violated->bytes, access->offset - (address - (uintptr_t)violated->address));
    count_suppressed(run);
    return false;
}

/* Sets the object and offset, and says whether the access may go ahead. */
static bool admit(kiln_check_run *run, kiln_check_access *access, uint64_t origin, uint64_t address)
{
    kiln_site_cache *cache = &run->caches[access->site - run->link->sites];
    aim(access, cache, address);
    if (!cache->object || origin - cache->origin > cache->span || !fits(access)) {
        bool freed = false;
        *cache = look_up(run, origin, address, &freed);
        aim(access, cache, address);
        if (freed || (access->object && !is_reachable(run, access->object))) {
            cache->object = NULL;
            return refuse(run, freed ? KILN_FINDING_FREED : KILN_FINDING_UNREACHABLE, access);
        }
        if (!access->object || !fits(access))
            return refuse(run, KILN_FINDING_BOUNDS, access);
    }
    if (address & (access->site->align - 1))
        return refuse(run, KILN_FINDING_MISALIGNED, access);
    if (access->site->flags & KILN_SITE_WRITES && access->object->read_only)
        return refuse(run, KILN_FINDING_READ_ONLY, access);
    return admit_to_buffer(run, access, origin, address);
}

static void check_set(kiln_check_run *run, const kiln_check_access *access)
{
    const kiln_check_site *site = access->site;
    uint64_t unset = kiln_check_unset_bytes(access);
    run->link->unset = unset;
    if (unset & site->used ||
        (unset && site->flags & KILN_SITE_STORED && kiln_check_is_all_unset(access)))
        kiln_check_find_fault(run, KILN_FINDING_UNSET, access);
}

static void shadow(kiln_check_run *run, const kiln_check_access *access, uint64_t carried)
{
    uint32_t flags = access->site->flags;
    if (flags & KILN_SITE_READS)
        check_set(run, access);
    if (flags & KILN_SITE_WRITES)
        kiln_check_mark_set(access, carried);
    if (flags & KILN_SITE_ATOMIC)
        kiln_check_acquire(run, access);
    kiln_check_touch(run, access);
    if (flags & KILN_SITE_ATOMIC)
        kiln_check_release(run, access);
}

/* The exact sum is kept for as long as the float in memory is still its rounding. */
static void add_to_sum(kiln_check_run *run, const kiln_check_access *access, uint64_t bits)
{
    float *sum = (float *)(void *)kiln_check_data(access), term;
    double *exact = &run->sums[kiln_check_place(access)];
    memcpy(&term, &bits, sizeof term);
    *exact = ((float)*exact == *sum && *sum != 0 ? *exact : *sum) + term;
    *sum = (float)*exact;
}

static void *hook_access(kiln_check_run *run, uint32_t site_number, uint32_t item, uint64_t origin,
                         uint64_t address, uint64_t value)
{
    const kiln_check_site *site = &run->link->sites[site_number];
    kiln_check_access access = {.site = site, .item = item, .bytes = site->bytes};
    uint64_t carried = site->flags & KILN_SITE_CARRIES ? run->link->unset : 0;
    bool doomed = run->items[item].suppress_next;
    run->items[item].suppress_next = false;
    run->link->unset = 0;
    if (doomed || !admit(run, &access, origin, address))
        return memset(run->sink, 0, site->bytes);
    unsigned char *data = kiln_check_data(&access);
    if (access.object->cells) {
        access.changes_nothing =
            site->flags & KILN_SITE_HAS_VALUE && memcmp(data, &value, site->bytes) == 0;
        shadow(run, &access, carried);
    }
    if (site->flags & KILN_SITE_SUMS)
        add_to_sum(run, &access, value);
    return data;
}

static void hook_set(kiln_check_run *run, uint32_t site, uint32_t item, uint64_t origin,
                     uint64_t address, uint64_t value, uint64_t bytes)
{
    kiln_check_access access = {.site = &run->link->sites[site], .item = item, .bytes = bytes};
    if (bytes == 0 || !admit(run, &access, origin, address))
        return;
    kiln_check_mark_set(&access, 0);
    kiln_check_touch(run, &access);
    memset(kiln_check_data(&access), (int)value, bytes);
}

static void hook_move(kiln_check_run *run, uint32_t site, uint32_t item, uint64_t to_origin,
                      uint64_t to_address, uint64_t from_origin, uint64_t from_address,
                      uint64_t bytes)
{
    if (bytes == 0)
        return;
    kiln_object argument = {.kind = KILN_OBJECT_CONSTANT, .data = (unsigned char *)from_address};
    kiln_check_access to = {.site = &run->link->sites[site], .item = item, .bytes = bytes};
    kiln_check_access from = {
        .site = to.site + 1, .item = item, .object = &argument, .bytes = bytes};
    if (!(from.site->flags & KILN_SITE_TRUSTED) && !admit(run, &from, from_origin, from_address)) {
        hook_set(run, site, item, to_origin, to_address, 0, bytes);
        return;
    }
    kiln_check_touch(run, &from);
    if (!admit(run, &to, to_origin, to_address))
        return;
    if (bytes >= LARGER_THAN_PADDING && !(from.site->flags & KILN_SITE_PIECE) &&
        kiln_check_is_all_unset(&from))
        kiln_check_find_fault(run, KILN_FINDING_UNSET, &from);
    to.changes_nothing = memcmp(kiln_check_data(&to), kiln_check_data(&from), bytes) == 0;
    kiln_check_copy_set(&to, &from);
    kiln_check_touch(run, &to);
    memmove(kiln_check_data(&to), kiln_check_data(&from), bytes);
}

static void hook_index(kiln_check_run *run, uint32_t site_number, uint32_t item, int64_t index)
{
    const kiln_check_site *site = &run->link->sites[site_number];
    if ((uint64_t)index < site->bytes)
        return;
    char *text = kiln_check_new_finding(run, KILN_FINDING_BOUNDS, site);
    if (text)
        kiln_append(text, KILN_FINDING_BYTES,
                    "out-of-bounds %s at index %" PRId64
                    " of a struct's array of %u elements\n  by %s",
                    site->flags & KILN_SITE_WRITES ? "write" : "read", index, site->bytes,
                    kiln_check_who(run, run->first_item + item, site).text);
    run->items[item].suppress_next = true;
    count_suppressed(run);
}

void kiln_check_install_hooks(kiln_check_link *link)
{
    link->access = hook_access;
    link->move = hook_move;
    link->set = hook_set;
    link->index = hook_index;
    link->synchronise = kiln_check_synchronise;
}
