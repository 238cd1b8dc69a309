#include "tests/doubles/hsa/runtime/processors.h"

#include "tests/doubles/common/report.h"

#include <glib.h>
#include <string.h>

enum { GFX9 = 0x51, GFX10_1 = 0x52, GFX10_3 = 0x53, GFX11 = 0x54, GFX12 = 0x59, GFX9_4 = 0x5f };
enum { LDS = 64 * 1024 };

/* The numbers are those of "ELF Code Object" in LLVM's AMDGPUUsage. */
#define GCN(name, machine, generic, sramecc, runs) \
    {name, machine, generic, 64, LDS, 5, sramecc, FEATURE_OFF, runs}
#define RDNA(name, machine, generic, version, xnack) \
    {name, machine, generic, 32, LDS, version, FEATURE_ABSENT, xnack, false}

static const processor processors[] = {
    GCN("gfx900", 0x2c, GFX9, FEATURE_ABSENT, false),
    GCN("gfx902", 0x2d, GFX9, FEATURE_ABSENT, false),
    GCN("gfx904", 0x2e, GFX9, FEATURE_ABSENT, false),
    GCN("gfx906", 0x2f, GFX9, FEATURE_ON, true),
    GCN("gfx908", 0x30, 0, FEATURE_ON, true),
    GCN("gfx909", 0x31, GFX9, FEATURE_ABSENT, false),
    GCN("gfx90a", 0x3f, 0, FEATURE_ON, false),
    GCN("gfx90c", 0x32, GFX9, FEATURE_ABSENT, false),
    GCN("gfx942", 0x4c, GFX9_4, FEATURE_ON, false),
    {"gfx950", 0x4f, GFX9_4, 64, 160 * 1024, 6, FEATURE_ON, FEATURE_OFF, false},
    RDNA("gfx1010", 0x33, GFX10_1, 5, FEATURE_OFF),
    RDNA("gfx1011", 0x34, GFX10_1, 5, FEATURE_OFF),
    RDNA("gfx1012", 0x35, GFX10_1, 5, FEATURE_OFF),
    RDNA("gfx1013", 0x42, GFX10_1, 5, FEATURE_OFF),
    RDNA("gfx1030", 0x36, GFX10_3, 5, FEATURE_ABSENT),
    RDNA("gfx1031", 0x37, GFX10_3, 5, FEATURE_ABSENT),
    RDNA("gfx1032", 0x38, GFX10_3, 5, FEATURE_ABSENT),
    RDNA("gfx1033", 0x39, GFX10_3, 5, FEATURE_ABSENT),
    RDNA("gfx1034", 0x3e, GFX10_3, 5, FEATURE_ABSENT),
    RDNA("gfx1035", 0x3d, GFX10_3, 5, FEATURE_ABSENT),
    RDNA("gfx1036", 0x45, GFX10_3, 5, FEATURE_ABSENT),
    RDNA("gfx1100", 0x41, GFX11, 5, FEATURE_ABSENT),
    RDNA("gfx1101", 0x46, GFX11, 5, FEATURE_ABSENT),
    RDNA("gfx1102", 0x47, GFX11, 5, FEATURE_ABSENT),
    RDNA("gfx1103", 0x44, GFX11, 5, FEATURE_ABSENT),
    RDNA("gfx1150", 0x43, GFX11, 6, FEATURE_ABSENT),
    RDNA("gfx1151", 0x4a, GFX11, 6, FEATURE_ABSENT),
    RDNA("gfx1152", 0x55, GFX11, 6, FEATURE_ABSENT),
    RDNA("gfx1153", 0x58, GFX11, 6, FEATURE_ABSENT),
    RDNA("gfx1200", 0x48, GFX12, 6, FEATURE_ABSENT),
    RDNA("gfx1201", 0x4e, GFX12, 6, FEATURE_ABSENT),
};

static bool set_feature(feature_state *state, const char *name, const char *text)
{
    if (!g_str_has_prefix(text, name) || *state == FEATURE_ABSENT)
        return false;
    const char *sign = text + strlen(name);
    *state = *sign == '+' ? FEATURE_ON : FEATURE_OFF;
    return g_str_equal(sign, "+") || g_str_equal(sign, "-");
}

processor processor_from_name(const char *target)
{
    if (!g_str_has_prefix(target, "gfx"))
        fake_unsupported("FAKE_GPU_HSA: \"%s\" is not a card's name, such as gfx908", target);
    g_auto(GStrv) parts = g_strsplit(target, ":", -1);
    processor found = RDNA("", 0, 0, 6, FEATURE_ABSENT);
    g_strlcpy(found.name, parts[0], sizeof found.name);
    for (size_t i = 0; i < G_N_ELEMENTS(processors); i++)
        if (g_str_equal(processors[i].name, parts[0]))
            found = processors[i];
    for (char **part = parts + 1; *part; part++)
        if (!set_feature(&found.sramecc, "sramecc", *part) &&
            !set_feature(&found.xnack, "xnack", *part))
            fake_unsupported("FAKE_GPU_HSA: %s has no feature \"%s\"", found.name, *part);
    return found;
}

bool processor_machine_is_known(unsigned machine)
{
    for (size_t i = 0; machine && i < G_N_ELEMENTS(processors); i++)
        if (processors[i].machine == machine || processors[i].generic_machine == machine)
            return true;
    return false;
}
