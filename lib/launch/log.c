/* The line that KILN_LOG=info gives each launch: where it runs, and where its code came from. */
#include "lib/context/log.h"
#include "lib/context/context.h"
#include "lib/launch/grid.h"
#include "lib/module/program.h"

#include <string.h>

typedef struct {
    char text[256];
} phrase;

static kiln_size_text local_size_of(const kiln_variant *variant)
{
    const uint32_t *local = variant->local_size;
    if (!local[0])
        return (kiln_size_text){"any"};
    return kiln_size_print((uint64_t[]){local[0], local[1], local[2]},
                           local[2] > 1 ? 3 : 1 + (local[1] > 1));
}

static phrase difference(const kiln_variant *now, const kiln_variant *before)
{
    uint32_t changed = now->flags ^ before->flags;
    if (memcmp(now->local_size, before->local_size, sizeof now->local_size) != 0) {
        phrase why = {""};
        kiln_append(why.text, sizeof why.text, "the local size is %s, and was %s",
                    local_size_of(now).text, local_size_of(before).text);
        return why;
    }
    if (changed & (KILN_VARIANT_EXACT_GROUPS | KILN_VARIANT_PADDED_RANGE))
        return (phrase){"whole groups fill one of the two ranges, but not the other"};
    if (changed & KILN_VARIANT_DISJOINT)
        return (phrase){"each pointer has an allocation to itself in only one of the launches"};
    if (changed & KILN_VARIANT_STREAMING)
        return (phrase){"the data outgrows the processor's cache in only one of the launches"};
    if (changed & KILN_VARIANT_LONG)
        return (phrase){"other dimensions of the range are long enough for a vector"};
    if (changed & KILN_VARIANT_PROMISES)
        return now->flags & changed ? (phrase){"this range is small enough for faster code"}
                                    : (phrase){"the earlier code assumed a smaller range"};
    return (phrase){"a specialised argument has a new value"};
}

static phrase provenance(const kiln_cached_program *program)
{
    const kiln_settings *settings = &program->device->context->settings;
    const kiln_cached_program *before = program->next;
    while (before && before->device != program->device)
        before = before->next;

    const char *origin = before ? "cache miss, so recompiled" : "cache miss, so compiled";
    if (program->binary.origin != KILN_FROM_WORKER)
        origin = program->binary.origin == KILN_FROM_DISK ? "cache hit on disk"
                                                          : "compiled ahead of time";
    phrase said = {""};
    kiln_append(said.text, sizeof said.text, "%s", origin);
    if (before)
        kiln_append(said.text, sizeof said.text, ": %s",
                    difference(&program->program.variant, &before->program.variant).text);
    else if (program->binary.origin == KILN_FROM_WORKER)
        kiln_append(said.text, sizeof said.text, ": %s",
                    settings->dump_dir     ? "KILN_DUMP bypasses the disk cache"
                    : !settings->cache_dir ? "the disk cache is off"
                                           : "the disk cache has nothing for this IR, "
                                             "architecture, local size and version of Kiln");
    return said;
}

void kiln_program_log_launch(kiln_cached_program *program, const kiln_grid *grid)
{
    const kiln_device *device = program->device;
    bool first = !atomic_exchange(&program->launched, true);
    kiln_log(device->context, KILN_LOG_INFO, "launch of %s over %s on %s (%s%s): %s",
             program->program.info->name, kiln_size_print(grid->global, grid->dims).text,
             device->selector, device->info.rehearsal ? "rehearsal of " : "",
             device->arch_name.text, first ? provenance(program).text : "cache hit in memory");
}
