/* Which code runs on which device, and what to make of a device that the table lacks. */
#include "arch/name.h"

#include <stdlib.h>

static uint32_t host_level(void)
{
    if (__builtin_cpu_supports("x86-64-v4"))
        return 4;
    if (__builtin_cpu_supports("x86-64-v3"))
        return 3;
    return __builtin_cpu_supports("x86-64-v2") ? 2 : 1;
}

static bool cpu_runs_on(const kiln_processor *code, const kiln_processor *device)
{
    if (code->version == 0)
        return device->version == 0;
    return code->version <= (device->version ? device->version : host_level());
}

/* A family is a major version, but for sm_101, which CUDA 13 renamed to sm_110. */
static uint32_t nvidia_family(const kiln_processor *processor)
{
    return processor->version == 101 ? 11 : processor->version / 10;
}

static bool ptx_runs_on(const kiln_processor *code, const kiln_arch *device)
{
    if (code->suffix == 'a')
        return code->version == device->processor->version && !device->stand_in;
    /* A stand-in may belong to an earlier family than the device itself. */
    if (code->suffix == 'f' &&
        (device->stand_in || nvidia_family(code) != nvidia_family(device->processor)))
        return false;
    return code->version <= device->processor->version;
}

static bool feature_suits(kiln_feature code, kiln_feature device)
{
    return code == KILN_FEATURE_ANY || code == device;
}

static bool hsaco_runs_on(const kiln_arch *code, const kiln_arch *device)
{
    const char *generic = device->processor->generic;
    bool same_isa = code->processor == device->processor ||
                    (generic && strcmp(code->processor->name, generic) == 0);
    return same_isa && feature_suits(code->sramecc, device->sramecc) &&
           feature_suits(code->xnack, device->xnack);
}

bool kiln_arch_runs_on(const kiln_arch *code, const kiln_arch *device)
{
    if (!code->processor)
        return true;
    if (code->processor->family != device->processor->family)
        return false;
    switch (code->processor->family) {
    case KILN_FAMILY_CPU:
        return cpu_runs_on(code->processor, device->processor);
    case KILN_FAMILY_NVIDIA:
        return ptx_runs_on(code->processor, device);
    case KILN_FAMILY_AMD:
        return hsaco_runs_on(code, device);
    case KILN_FAMILY_SPIRV:
        break;
    }
    return true;
}

/* The driver compiles plain PTX for any later GPU, so the newest one not above the device. */
static const kiln_processor *nvidia_relative(unsigned long version)
{
    const kiln_processor *best = NULL;
    for (size_t i = 0; i < kiln_processor_count; i++) {
        const kiln_processor *row = &kiln_processors[i];
        if (row->family == KILN_FAMILY_NVIDIA && !row->suffix && row->version <= version)
            best = row;
    }
    return best;
}

/* The last two hex digits are the minor version and the stepping. Encodings change with the major
 * version, so a relative shares that, and if possible the minor version too. */
static const kiln_processor *amd_relative(unsigned long version)
{
    const kiln_processor *best = NULL;
    for (size_t i = 0; i < kiln_processor_count; i++) {
        const kiln_processor *row = &kiln_processors[i];
        if (row->family != KILN_FAMILY_AMD || !row->version || row->version >> 8 != version >> 8)
            continue;
        bool first_of_its_minor =
            row->version >> 4 == version >> 4 && (!best || best->version >> 4 != version >> 4);
        if (row->version <= version || first_of_its_minor)
            best = row;
    }
    return best;
}

static const kiln_processor *nearest_relative(span name)
{
    char *end = NULL;
    const kiln_processor *relative = NULL;
    if (take_prefix(&name, "sm_"))
        relative = nvidia_relative(strtoul(name.at, &end, 10));
    else if (take_prefix(&name, "gfx"))
        relative = amd_relative(strtoul(name.at, &end, 16));
    return end == name.end ? relative : NULL;
}

/* A relative may lack a feature that the device has. */
static kiln_feature reported_feature(bool known, const char *reported, const char *feature)
{
    const char *found = known ? strstr(reported, feature) : NULL;
    if (!found)
        return KILN_FEATURE_ANY;
    return found[strlen(feature)] == '+' ? KILN_FEATURE_ON : KILN_FEATURE_OFF;
}

bool kiln_arch_identify(const char *reported, kiln_arch *arch, kiln_arch_error *error)
{
    span rest = span_of(reported);
    take_prefix(&rest, "amdgcn-amd-amdhsa--");
    span name = take_until(&rest, ":");
    const kiln_processor *known = kiln_processor_named(name);
    const kiln_processor *processor = known ? known : nearest_relative(name);
    if (!processor)
        return refuse(error, "%.*s is unknown to LLVM 22, and so are its relatives",
                      SPAN_ARGS(name));
    *arch = (kiln_arch){
        .processor = processor,
        .sramecc = reported_feature(processor->has_sramecc, rest.at, ":sramecc"),
        .xnack = reported_feature(processor->has_xnack, rest.at, ":xnack"),
        .stand_in = !known,
    };
    return true;
}
