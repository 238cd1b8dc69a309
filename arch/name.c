/* The names that other tools give to architectures. A name is known or refused, never guessed. */
#include "arch/name.h"

#include <stdlib.h>

#define EXAMPLES "write a name such as sm_86, gfx908, spirv64, cpu or native"

const kiln_processor *kiln_processor_named(span name)
{
    for (size_t i = 0; i < kiln_processor_count; i++)
        if (span_is(name, kiln_processors[i].name))
            return &kiln_processors[i];
    return NULL;
}

static bool means(kiln_arch_meaning *meaning, const kiln_processor *processor)
{
    meaning->archs[meaning->count++] = (kiln_arch){.processor = processor};
    return true;
}

/* A name cut short here is longer than any in the table, so it still matches none. */
static kiln_arch_name joined(const char *prefix, span first, span second)
{
    kiln_arch_name name;
    snprintf(name.text, sizeof name.text, "%s%.*s%.*s", prefix, SPAN_ARGS(first),
             SPAN_ARGS(second));
    return name;
}

static bool refuse_unknown(const char *cause, span name, kiln_arch_error *error)
{
    const char *suggestion = kiln_arch_suggest(name);
    if (suggestion)
        return refuse(error, "%s; did you mean %s?", cause, suggestion);
    return refuse(error, "%s; " EXAMPLES, cause);
}

static bool refuse_processor(const char *vendor, const char *name, kiln_arch_error *error)
{
    char cause[160];
    snprintf(cause, sizeof cause, "unknown %s architecture: %s is not in LLVM 22", vendor, name);
    return refuse_unknown(cause, span_of(name), error);
}

/* ---- NVIDIA */

/* PyTorch's meaning of each name, and the numbers that Kokkos may put after it. */
static const struct generation {
    const char *name;
    const char *members[4], *tegra;
    unsigned long first, last;
} generations[] = {
    {"kepler", {NULL}, NULL, 30, 37},
    {"maxwell", {"sm_50", "sm_52"}, "sm_53", 50, 53},
    {"pascal", {"sm_60", "sm_61"}, NULL, 60, 62},
    {"volta", {"sm_70"}, "sm_72", 70, 72},
    {"turing", {"sm_75"}, NULL, 75, 75},
    {"ampere", {"sm_80", "sm_86"}, "sm_87", 80, 88},
    {"ada", {"sm_89"}, NULL, 89, 89},
    {"hopper", {"sm_90"}, NULL, 90, 90},
    {"blackwell", {"sm_100", "sm_103", "sm_120", "sm_121"}, "sm_110", 100, 121},
};

static bool is_number(span s)
{
    return span_length(take_while(&s, DIGITS)) > 0 && s.at == s.end;
}

/* The number is major, then minor, which holds what follows a dot and any suffix. */
static bool read_sm(span major, span minor, kiln_arch_meaning *meaning, kiln_arch_error *error)
{
    kiln_arch_name name = joined("sm_", major, minor);
    span text = span_of(name.text);
    const kiln_processor *processor = kiln_processor_named(text);
    if (processor)
        return means(meaning, processor);
    if ((take_suffix(&text, "a") || take_suffix(&text, "f")) &&
        (processor = kiln_processor_named(text)))
        return refuse(error, "no such suffix for %s; write it without", processor->name);
    if ((processor = kiln_processor_named(span_of(joined("gfx", major, minor).text))))
        return refuse(error, "unknown NVIDIA architecture; did you mean %s?", processor->name);
    return refuse_processor("NVIDIA", name.text, error);
}

static bool read_generation(const struct generation *generation, span rest,
                            kiln_arch_meaning *meaning, kiln_arch_error *error)
{
    if (rest.at == rest.end && generation->members[0]) {
        for (size_t i = 0; i < COUNT_OF(generation->members) && generation->members[i]; i++)
            means(meaning, kiln_processor_find(generation->members[i]));
        return true;
    }
    if (span_is(rest, "+tegra") && generation->tegra)
        return means(meaning, kiln_processor_find(generation->tegra));
    unsigned long number = is_number(rest) ? strtoul(rest.at, NULL, 10) : 0;
    if (number >= generation->first && number <= generation->last)
        return read_sm(rest, span_of(""), meaning, error);
    return refuse(error,
                  "unknown NVIDIA architecture; write one of that generation, such as sm_%lu",
                  generation->first);
}

/* HSA_OVERRIDE_GFX_VERSION writes the last two hex digits of an AMD name in decimal. */
static bool refuse_three_parts(span version, kiln_arch_error *error)
{
    unsigned long parts[3];
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        span digits = take_while(&version, DIGITS);
        parts[i] = is_number(digits) ? strtoul(digits.at, NULL, 10) : 0;
        take_prefix(&version, ".");
    }
    kiln_arch_name name;
    snprintf(name.text, sizeof name.text, "gfx%lu%lx%lx", parts[0], parts[1], parts[2]);
    if (kiln_processor_find(name.text))
        return refuse(error, "this is an HSA_OVERRIDE_GFX_VERSION value; write %s", name.text);
    return refuse(error, "a version in three parts names no architecture; " EXAMPLES);
}

/* 86, 90a, 8.6 or 9.0a */
static bool read_number(span name, kiln_arch_meaning *meaning, kiln_arch_error *error)
{
    span rest = name, major = take_while(&rest, DIGITS);
    if (!take_prefix(&rest, ".")) {
        if (rest.at == rest.end && strtoul(major.at, NULL, 10) < 20)
            return refuse(error, "the minor version is missing; write it as in 8.0 or 12.0");
        return read_sm(major, rest, meaning, error);
    }
    span minor = rest;
    size_t minor_digits = span_length(take_while(&rest, DIGITS));
    if (take_prefix(&rest, "."))
        return refuse_three_parts(name, error);
    if (minor_digits != 1)
        return refuse(error,
                      "unknown NVIDIA architecture: the minor version is one digit, as in 8.6");
    return read_sm(major, minor, meaning, error);
}

/* ---- AMD */

static bool read_feature(span text, kiln_arch *arch, kiln_arch_error *error)
{
    const kiln_processor *processor = arch->processor;
    bool on = take_suffix(&text, "+");
    bool has_sign = on || take_suffix(&text, "-");
    bool xnack = span_is(text, "xnack");
    if (!xnack && !span_is(text, "sramecc"))
        return refuse(error, "unknown feature; a target id has only sramecc and xnack");
    const char *name = xnack ? "xnack" : "sramecc";
    kiln_feature *setting = xnack ? &arch->xnack : &arch->sramecc;
    if (!(xnack ? processor->has_xnack : processor->has_sramecc))
        return refuse(error, "%s has no %s; leave it out", processor->name, name);
    if (!has_sign)
        return refuse(error, "the feature needs + or -: write %s+ or %s-, or leave it out for both",
                      name, name);
    if (*setting != KILN_FEATURE_ANY)
        return refuse(error, "the feature %s is given twice; list one target id for each", name);
    *setting = on ? KILN_FEATURE_ON : KILN_FEATURE_OFF;
    return true;
}

/* What follows "gfx". gfx000, which tools list for the CPU, means nothing. */
static bool read_target_id(span rest, kiln_arch_meaning *meaning, kiln_arch_error *error)
{
    if (span_is(rest, "000"))
        return true;
    kiln_arch_name name = joined("gfx", take_until(&rest, ":"), span_of(""));
    const kiln_processor *processor = kiln_processor_named(span_of(name.text));
    if (!processor)
        return refuse_processor("AMD", name.text, error);
    means(meaning, processor);
    while (take_prefix(&rest, ":"))
        if (!read_feature(take_until(&rest, ":"), &meaning->archs[0], error))
            return false;
    return true;
}

static bool starts_with(span s, const char *prefix)
{
    return take_prefix(&s, prefix);
}

static bool take_amd_prefix(span *name)
{
    if (take_prefix(name, "amd_gfx")) {
        take_suffix(name, "_apu");
        return true;
    }
    return take_prefix(name, "gfx") || (starts_with(*name, "vega9") && take_prefix(name, "vega")) ||
           (starts_with(*name, "navi1") && take_prefix(name, "navi"));
}

/* ---- Words */

/* A pattern that ends in * needs one or more further characters. */
static bool matches(span name, const char *pattern)
{
    for (; *pattern && *pattern != '*'; pattern++, name.at++)
        if (name.at == name.end || ascii_lower(*name.at) != *pattern)
            return false;
    return (*pattern == '*') == (name.at < name.end);
}

#define TOOLKIT "its meaning depends on the CUDA toolkit; list the architectures, or write native"
#define TRIPLE "a triple names no architecture; write the processor, such as sm_86 or gfx908"
#define SELECTOR "this names no architecture but a kind of device, as KILN_DEVICE does; " EXAMPLES

static const struct {
    const char *pattern;
    const char *processor; /* NULL: native */
} aliases[] = {
    {"native", NULL},
    {"generic", NULL},
    {"omp", "cpu"},
    {"omp.*", "cpu"},
    {"native_cpu", "cpu"},
    {"spir64", "spirv64"},
    {"spir64-unknown-unknown", "spirv64"},
    {"spirv64-unknown-unknown", "spirv64"},
    {"intel_*", "spirv64"},
};

static const struct {
    const char *pattern, *cause;
} refusals[] = {
    {"all", TOOLKIT},     {"all-major", TOOLKIT}, {"nvptx*", TRIPLE},   {"amdgcn", TRIPLE},
    {"amdgcn-*", TRIPLE}, {"gpu", SELECTOR},      {"cuda", SELECTOR},   {"hip", SELECTOR},
    {"hsa", SELECTOR},    {"hsa:*", SELECTOR},    {"opencl", SELECTOR}, {"opencl:*", SELECTOR},
};

bool kiln_arch_read_name(span name, kiln_arch_meaning *meaning, kiln_arch_error *error)
{
    *meaning = (kiln_arch_meaning){0};
    const kiln_processor *processor = kiln_processor_named(name);
    if (processor)
        return means(meaning, processor);
    for (size_t i = 0; i < COUNT_OF(aliases); i++)
        if (matches(name, aliases[i].pattern))
            return means(meaning,
                         aliases[i].processor ? kiln_processor_find(aliases[i].processor) : NULL);
    for (size_t i = 0; i < COUNT_OF(refusals); i++)
        if (matches(name, refusals[i].pattern))
            return refuse(error, "%s", refusals[i].cause);

    span rest = name;
    if (take_amd_prefix(&rest))
        return read_target_id(rest, meaning, error);

    /* NVIDIA always gets PTX, so how it is to be stored makes no difference. */
    if (!take_suffix(&rest, "+ptx") && !take_suffix(&rest, "-real"))
        take_suffix(&rest, "-virtual");
    for (size_t i = 0; i < COUNT_OF(generations); i++)
        if (take_prefix(&rest, generations[i].name))
            return read_generation(&generations[i], rest, meaning, error);
    if (rest.at < rest.end && is_one_of(*rest.at, DIGITS))
        return read_number(rest, meaning, error);
    if (take_prefix(&rest, "sm") || take_prefix(&rest, "compute")) {
        take_prefix(&rest, "_");
        if (rest.at < rest.end && is_one_of(*rest.at, DIGITS))
            return read_sm(rest, span_of(""), meaning, error);
    }
    return refuse_unknown("unknown architecture", name, error);
}
