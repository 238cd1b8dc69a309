/* Puts findings into words, and folds their repeats. */
#include "lib/check/parts.h"

#include <inttypes.h>
#include <string.h>

#define APPEND(phrase, ...) kiln_append((phrase).text, sizeof(phrase).text, __VA_ARGS__)

/* Unrolling and inlining make several sites of one place in the source. */
static bool is_same_place(const kiln_check_site *a, const kiln_check_site *b)
{
    return a == b || (*a->where && a->flags == b->flags && strcmp(a->where, b->where) == 0);
}

char *kiln_check_new_finding(kiln_check_run *run, kiln_finding_kind kind,
                             const kiln_check_site *site)
{
    kiln_finding *finding = run->findings;
    for (; finding < run->findings + run->finding_count; finding++)
        if (finding->kind == kind && is_same_place(finding->site, site)) {
            finding->repeats++;
            return NULL;
        }
    if (run->finding_count == KILN_MAX_FINDINGS) {
        run->findings_left_out++;
        return NULL;
    }
    run->finding_count++;
    *finding = (kiln_finding){.kind = kind, .site = site};
    return finding->text;
}

static void append_ids(kiln_phrase *phrase, const uint64_t ids[3], unsigned dims)
{
    for (unsigned dim = 0; dim < dims && dim < 3; dim++)
        APPEND(*phrase, "%s%" PRIu64, dim > 0 ? ", " : dims > 1 ? "(" : "", ids[dim]);
    APPEND(*phrase, "%s", dims > 1 ? ")" : "");
}

kiln_phrase kiln_check_who(const kiln_check_run *run, uint32_t item, const kiln_check_site *site)
{
    /* Items' numbers wrap, so count back from the end of the running group. */
    uint32_t behind = run->first_item + run->group_size - 1 - item;
    uint64_t number = (run->group + 1) * run->group_size - 1 - behind;
    uint64_t in_group = number % run->group_size, group = number / run->group_size;
    uint64_t global_id[3], local_id[3], group_id[3];
    for (unsigned dim = 0; dim < 3; dim++) {
        local_id[dim] = in_group % run->local[dim];
        group_id[dim] = group % run->group_count[dim];
        global_id[dim] = group_id[dim] * run->local[dim] + local_id[dim];
        in_group /= run->local[dim];
        group /= run->group_count[dim];
    }
    unsigned dims = run->command->launch.grid.dims;
    kiln_phrase who = {"work-item "};
    append_ids(&who, global_id, dims);
    if (run->command->launch.program->info->uses & KILN_USES_GROUP) {
        APPEND(who, ", which is ");
        append_ids(&who, local_id, dims);
        APPEND(who, " of group ");
        append_ids(&who, group_id, dims);
        APPEND(who, "%s", site && *site->where ? "," : "");
    }
    if (site && *site->where)
        APPEND(who, " at %s", site->where);
    return who;
}

static void append_argument(kiln_phrase *phrase, const kiln_command *command,
                            const kiln_object *block)
{
    const kiln_kernel_info *kernel = command->launch.program->info;
    for (uint32_t i = 0; i < kernel->param_count; i++) {
        const kiln_param *param = &kernel->params[i];
        uint64_t pointer = 0;
        if (param->kind == KILN_PARAM_POINTER)
            memcpy(&pointer, (const char *)command->launch.args + param->offset, sizeof pointer);
        if (pointer - kiln_check_tag(pointer) - block->base > block->bytes)
            continue;
        APPEND(*phrase, ", argument %u%s%s%s", i, *param->name ? " '" : "", param->name,
               *param->name ? "'" : "");
        return;
    }
}

/* One of the launch's accessors to the block, or NULL. */
static const kiln_span *accessor_of(const kiln_check_run *run, const kiln_object *block)
{
    for (size_t i = 0; run->link && i < run->command->launch.span_count; i++) {
        const kiln_span *span = &run->command->launch.spans[i];
        uint64_t address = (uintptr_t)span->address;
        if (address - kiln_check_tag(address) - block->base <= block->bytes)
            return span;
    }
    return NULL;
}

static kiln_phrase place_of(const kiln_check_run *run, const kiln_check_access *access)
{
    const kiln_object *object = access->object;
    kiln_phrase place = {""};
    if (!object || object->kind == KILN_OBJECT_MAPPING) {
        uint64_t address = access->offset + (object ? object->base : 0);
        APPEND(place, "address 0x%" PRIx64 ", %s", address,
               object           ? "in ordinary host memory"
               : address < 4096 ? "through a NULL pointer"
                                : "where there is no memory");
        return place;
    }
    APPEND(place, "offset %" PRId64 " of ", (int64_t)access->offset);
    if (object->kind == KILN_OBJECT_BLOCK) {
        static const char *const kinds[] = {"device", "host", "shared"};
        const kiln_span *accessor = accessor_of(run, object);
        if (accessor)
            APPEND(place, "%.100s (%" PRIu64 " bytes", accessor->label, object->bytes);
        else
            APPEND(place, "allocation %" PRIu64 " (%" PRIu64 " bytes of %s memory", object->number,
                   object->bytes, kinds[KILN_CONTAINER(object, const kiln_block, object)->kind]);
        if (run->link)
            append_argument(&place, run->command, object);
        APPEND(place, ")");
        return place;
    }
    static const char *const kinds[] = {"private", "local", "constant"};
    if (*object->name)
        APPEND(place, "'%s' (", object->name);
    else
        APPEND(place, "a variable (");
    APPEND(place, "%" PRIu64 " bytes of %s memory)", object->bytes, kinds[object->kind]);
    return place;
}

char *kiln_check_find_access(kiln_check_run *run, kiln_finding_kind kind,
                             const kiln_check_access *access)
{
    static const char *const titles[] = {
        [KILN_FINDING_BOUNDS] = "out-of-bounds ",
        [KILN_FINDING_FREED] = "use after free: ",
        [KILN_FINDING_UNREACHABLE] = "unreachable memory: ",
        [KILN_FINDING_MISALIGNED] = "misaligned ",
        [KILN_FINDING_READ_ONLY] = "read-only memory: ",
        [KILN_FINDING_UNSET] = "uninitialised ",
        [KILN_FINDING_RACE] = "data race: ",
        [KILN_FINDING_UNORDERED] = "missing dependency: ",
    };
    static const char *const nouns[] = {"read", "write", "atomic read", "atomic update"};
    char *text = kiln_check_new_finding(run, kind, access->site);
    if (!text)
        return NULL;
    kiln_append(text, KILN_FINDING_BYTES, "%s%s of %" PRIu64 " byte%s at %s", titles[kind],
                nouns[kiln_site_kind(access->site)], access->bytes, access->bytes == 1 ? "" : "s",
                place_of(run, access).text);
    if (run->link)
        kiln_append(text, KILN_FINDING_BYTES, "\n  by %s",
                    kiln_check_who(run, run->first_item + access->item, access->site).text);
    return text;
}

static const char *advice_on_bounds(const kiln_object *object)
{
    if (!object)
        return "point it at memory from kiln_malloc_device or its kin";
    if (object->kind == KILN_OBJECT_BLOCK)
        return "keep the index in range, or allocate more; sizes are in bytes";
    return "keep the index in range, or make the array larger";
}

static const char *advice_on_unset(const kiln_check_run *run, const kiln_object *object)
{
    if (object->kind == KILN_OBJECT_LOCAL)
        return "local memory starts unset in every group: write it first, before a barrier";
    if (accessor_of(run, object))
        return "kiln_out discards what a buffer held: use kiln_inout to keep it";
    return "new memory is not zeroed: write it first, or use kiln_fill";
}

static const char *advice_on(const kiln_check_run *run, kiln_finding_kind kind,
                             const kiln_object *object)
{
    switch (kind) {
    case KILN_FINDING_FREED:
        return "call kiln_free after submitting the memory's last user";
    case KILN_FINDING_UNREACHABLE:
        return object->kind == KILN_OBJECT_BLOCK
                   ? "that is another GPU's; move it with kiln_copy, or use kiln_malloc_shared"
                   : "a GPU cannot follow this pointer; use kiln_malloc_device or its kin";
    case KILN_FINDING_READ_ONLY:
        return "write to a copy of the constant";
    case KILN_FINDING_UNSET:
        return advice_on_unset(run, object);
    default:
        return advice_on_bounds(object);
    }
}

void kiln_check_find_fault(kiln_check_run *run, kiln_finding_kind kind,
                           const kiln_check_access *access)
{
    char *text = kiln_check_find_access(run, kind, access);
    if (text && kind == KILN_FINDING_MISALIGNED)
        kiln_append(text, KILN_FINDING_BYTES,
                    "\n  its type needs an address that is a multiple of %u; use memcpy",
                    access->site->align);
    else if (text)
        kiln_append(text, KILN_FINDING_BYTES, "\n  %s", advice_on(run, kind, access->object));
}

void kiln_check_find_unordered(kiln_check_run *run, const kiln_check_access *access,
                               kiln_actor rival, bool rival_writes)
{
    char *text = kiln_check_find_access(run, KILN_FINDING_UNORDERED, access);
    bool same_queue = rival.id >> KILN_SERIAL_BITS == run->actor.id >> KILN_SERIAL_BITS;
    if (text)
        kiln_append(text, KILN_FINDING_BYTES,
                    "\n  also %s by %s on %s queue, and either could run first\n  put the event of "
                    "one in the other's after, or wait in between",
                    rival_writes ? "written" : "read", rival.name,
                    same_queue ? "this out-of-order" : "another");
}

kiln_status kiln_check_report(const kiln_check_run *run)
{
    if (run->starved)
        return kiln_fail(KILN_ERROR_OUT_OF_MEMORY, "%s: no memory to check it; use a smaller range",
                         run->actor.name);
    if (run->finding_count == 0)
        return KILN_OK;
    enum { ROOM_FOR_ENDING = 512 };
    struct {
        char text[KILN_ERROR_BYTES];
    } all = {""};
    uint64_t left_out = run->findings_left_out;
    bool has_lines = !run->link;
    for (const kiln_finding *f = run->findings; f < run->findings + run->finding_count; f++) {
        has_lines |= *f->site->where != '\0';
        if (strlen(all.text) + strlen(f->text) + ROOM_FOR_ENDING > sizeof all.text) {
            left_out += 1 + f->repeats;
            continue;
        }
        APPEND(all, "%s%s: %s", f > run->findings ? "\n" : "", run->actor.name, f->text);
        if (f->repeats > 0 && run->link)
            APPEND(all, "\n  and %" PRIu64 " more like it", f->repeats);
    }
    if (left_out > 0)
        APPEND(all, "\nThere were %" PRIu64 " more in other places.", left_out);
    if (!has_lines)
        APPEND(all, "\nBuild with -g to see files and lines.");
    return kiln_fail(KILN_ERROR_KERNEL, "%s", all.text);
}
