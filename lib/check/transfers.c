/* Copies and fills, which take part in the order among commands, and give memory its values. */
#include "lib/check/parts.h"

#include <string.h>

static const kiln_check_site reading = {.where = "", .flags = KILN_SITE_READS};
static const kiln_check_site writing = {.where = "", .flags = KILN_SITE_WRITES};

/* Ordinary memory has no shadow, so the latest uses of it are kept as ranges. */
static void touch_ordinary(kiln_check_run *run, const kiln_check_access *access)
{
    kiln_checker *checker = run->checker;
    kiln_host_use use = {.actor = run->actor,
                         .first = access->offset,
                         .end = access->offset + access->bytes,
                         .writes = access->site == &writing};
    for (uint64_t i = 0; i < kiln_min(checker->host_use_count, KILN_HOST_USES); i++) {
        const kiln_host_use *old = &checker->host_uses[i];
        if (old->first < use.end && use.first < old->end && (old->writes || use.writes) &&
            old->actor.id != run->actor.id && !kiln_past_has(run->past, old->actor.id))
            kiln_check_find_unordered(run, access, old->actor, old->writes);
    }
    checker->host_uses[checker->host_use_count++ % KILN_HOST_USES] = use;
}

/* Sets the object and offset, and says whether the access may go ahead. */
static bool admit(kiln_check_run *run, kiln_check_access *access, const void *pointer)
{
    static kiln_object ordinary = {.kind = KILN_OBJECT_MAPPING};
    bool freed = false;
    uint64_t address = (uintptr_t)pointer - kiln_check_tag((uintptr_t)pointer);
    kiln_block *block = kiln_check_use_block(run, address, &freed);
    access->object = block ? &block->object : &ordinary;
    access->offset = address - access->object->base;
    if (!block) {
        touch_ordinary(run, access);
        return true;
    }
    uint64_t room = block->object.bytes;
    if (freed || access->offset >= room || access->bytes > room - access->offset) {
        kiln_check_find_fault(run, freed ? KILN_FINDING_FREED : KILN_FINDING_BOUNDS, access);
        return false;
    }
    kiln_check_touch(run, access);
    return true;
}

static char *data_of(const kiln_check_access *access)
{
    return (char *)(access->object->base + access->offset);
}

static void copy(kiln_check_run *run, void *destination, const void *source, size_t bytes)
{
    kiln_check_access to = {.site = &writing, .bytes = bytes},
                      from = {.site = &reading, .bytes = bytes};
    if (!admit(run, &from, source) || !admit(run, &to, destination))
        return;
    kiln_check_copy_set(&to, &from);
    memcpy(data_of(&to), data_of(&from), bytes);
}

static void fill(kiln_check_run *run, const kiln_command *command)
{
    size_t size = command->fill.pattern_bytes;
    kiln_check_access to = {.site = &writing, .bytes = size * command->fill.count};
    if (!admit(run, &to, command->fill.to))
        return;
    kiln_check_mark_set(&to, 0);
    for (size_t done = 0; done < to.bytes; done += size)
        memcpy(data_of(&to) + done, command->fill.pattern, size);
}

void kiln_check_transfer(kiln_check_run *run)
{
    const kiln_command *command = run->command;
    const kiln_box *box = &command->box;
    if (command->kind == KILN_COMMAND_FILL)
        fill(run, command);
    else if (command->kind == KILN_COMMAND_COPY)
        copy(run, command->copy.to, command->copy.from, command->copy.bytes);
    else
        for (size_t row = 0; row < box->rows * box->slices; row++)
            copy(run, (char *)box->to + kiln_box_row_at(box, box->to_pitch, row),
                 (const char *)box->from + kiln_box_row_at(box, box->from_pitch, row), box->width);
}
