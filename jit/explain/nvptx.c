/* PTX has no limit on registers, so only NVIDIA's assembler can say how many a kernel takes. */
#include "jit/explain/explain.h"
#include "jit/ir/ir.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { WARP = 32, USUAL_GROUP = 256, KIB = 1024 };
/* A multiprocessor has four register files, and a warp takes whole units from one. */
enum { REGISTER_FILES = 4, REGISTERS_IN_FILE = 16384, REGISTER_UNIT = 256 };

/* What one multiprocessor holds, from this version on. */
typedef struct {
    unsigned version, warps, groups, local_kib;
} multiprocessor;

static const multiprocessor multiprocessors[] = {
    {50, 64, 32, 64},   {52, 64, 32, 96},   {53, 64, 32, 64},   {61, 64, 32, 96},
    {62, 64, 32, 64},   {70, 64, 32, 96},   {75, 32, 16, 64},   {80, 64, 32, 164},
    {86, 48, 16, 100},  {87, 48, 16, 164},  {88, 48, 16, 100},  {89, 48, 24, 100},
    {90, 64, 32, 228},  {101, 48, 24, 228}, {103, 64, 32, 228}, {110, 48, 24, 228},
    {120, 48, 24, 100},
};

static uint64_t round_up(uint64_t number, uint64_t unit)
{
    return (number + unit - 1) / unit * unit;
}

static unsigned group_size(const kiln_unit *unit, const kiln_entry *entry)
{
    static const char name[] = "nvvm.reqntid";
    LLVMAttributeRef required =
        LLVMGetStringAttributeAtIndex(LLVMGetNamedFunction(unit->module, entry->symbol),
                                      LLVMAttributeFunctionIndex, name, strlen(name));
    if (!required)
        return USUAL_GROUP;
    unsigned length, items = 1;
    const char *value = LLVMGetStringAttributeValue(required, &length);
    g_autofree char *text = g_strndup(value, length);
    g_auto(GStrv) sizes = g_strsplit(text, ",", -1);
    for (char **size = sizes; *size; size++)
        items *= g_ascii_strtoull(*size, NULL, 10);
    return items;
}

static void remark_on_occupancy(const kiln_unit *unit, const kiln_entry *entry, uint64_t registers)
{
    unsigned version = unit->arch.processor->version;
    const multiprocessor *sm = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(multiprocessors); i++)
        if (multiprocessors[i].version <= version)
            sm = &multiprocessors[i];
    if (!sm)
        return;
    unsigned items = group_size(unit, entry), warps = (items + WARP - 1) / WARP;
    /* From sm_80 on, the driver keeps some of each group's local memory for itself. */
    uint64_t local_bytes = version >= 80 ? round_up(entry->local_bytes + KIB, 128)
                                         : round_up(MAX(entry->local_bytes, 1), 256);
    const struct {
        const char *limit;
        unsigned groups;
    } limits[] = {
        {"", sm->warps / warps},
        {", limited by the number of groups", sm->groups},
        {", limited by registers", REGISTERS_IN_FILE /
                                       round_up(MAX(registers, 1) * WARP, REGISTER_UNIT) *
                                       REGISTER_FILES / warps},
        {", limited by local memory", (uint64_t)sm->local_kib * KIB / local_bytes},
    };
    size_t least = 0;
    for (size_t i = 1; i < G_N_ELEMENTS(limits); i++)
        if (limits[i].groups < limits[least].groups)
            least = i;
    unsigned resident = limits[least].groups * warps;
    kiln_remark(unit, entry->name, "occupancy: %u%% (%u of %u warps) in groups of %u%s",
                100 * resident / sm->warps, resident, sm->warps, items, limits[least].limit);
}

static uint64_t number_at(const GMatchInfo *match, int group)
{
    g_autofree char *digits = g_match_info_fetch(match, group);
    return g_ascii_strtoull(digits, NULL, 10);
}

static void read_report(const kiln_unit *unit, const kiln_entry *entry, const char *report)
{
    g_autofree char *symbol = g_regex_escape_string(entry->symbol, -1);
    g_autofree char *pattern = g_strdup_printf(
        "Function properties for %s\\s.*?(\\d+) bytes spill stores, (\\d+) bytes spill loads"
        ".*?Used (\\d+) registers",
        symbol);
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_DOTALL | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(regex, report, 0, &match)) {
        kiln_remark(unit, entry->name, "registers, spills and occupancy: unknown: %.*s",
                    (int)strcspn(report, "\n"), report);
        return;
    }
    kiln_remark(unit, entry->name, "registers: %" G_GUINT64_FORMAT ", as ptxas allots them",
                number_at(match, 3));
    kiln_remark(unit, entry->name,
                "spills: %" G_GUINT64_FORMAT " bytes stored, %" G_GUINT64_FORMAT " bytes loaded",
                number_at(match, 1), number_at(match, 2));
    remark_on_occupancy(unit, entry, number_at(match, 3));
}

/* What ptxas says of the code, or else why it cannot be asked. */
static char *run_ptxas(const kiln_unit *unit, kiln_bytes ptx)
{
    g_autofree char *program = g_find_program_in_path("ptxas");
    if (!program)
        program = g_find_program_in_path("/usr/local/cuda/bin/ptxas");
    if (!program)
        return g_strdup("put the CUDA toolkit's ptxas on PATH to see them");

    g_autoptr(GError) error = NULL;
    g_autofree char *path = NULL;
    int file = g_file_open_tmp("kiln-XXXXXX.ptx", &path, &error);
    if (file < 0)
        return g_strdup(error->message);
    close(file);
    const char *argv[] = {program, "-v",        "--gpu-name", unit->arch.processor->name,
                          "-o",    "/dev/null", path,         NULL};
    char *report = NULL;
    bool ran = g_file_set_contents_full(path, ptx.data, (gssize)ptx.size, G_FILE_SET_CONTENTS_NONE,
                                        0, &error) &&
               g_spawn_sync(NULL, (char **)argv, NULL, G_SPAWN_STDOUT_TO_DEV_NULL, NULL, NULL, NULL,
                            &report, NULL, &error);
    unlink(path);
    return ran ? report : g_strdup(error->message);
}

void kiln_explain_nvptx(const kiln_unit *unit, const kiln_binary *binary)
{
    g_autofree char *report = run_ptxas(unit, binary->code);
    for (uint32_t i = 0; i < binary->entry_count; i++)
        read_report(unit, &binary->entries[i], report);
}
