/* Collects remarks by kernel, and prints them. */
#include "jit/explain/explain.h"

#include <inttypes.h>
#include <llvm-c/DebugInfo.h>
#include <string.h>

typedef struct {
    char *file; /* NULL if the IR has no lines */
    unsigned line, column;
    char *text;
} placed;

typedef struct {
    GString *general;
    GArray *placed;
} kernel_remarks;

struct kiln_remarks {
    GHashTable *by_kernel;
};

static void clear_placed(void *remark)
{
    g_free(((placed *)remark)->file);
    g_free(((placed *)remark)->text);
}

static void free_kernel(void *data)
{
    kernel_remarks *kernel = data;
    g_string_free(kernel->general, true);
    g_array_unref(kernel->placed);
    g_free(kernel);
}

kiln_remarks *kiln_remarks_new(void)
{
    kiln_remarks *remarks = g_new(kiln_remarks, 1);
    remarks->by_kernel = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_kernel);
    return remarks;
}

void kiln_remarks_free(kiln_remarks *remarks)
{
    g_hash_table_unref(remarks->by_kernel);
    g_free(remarks);
}

static kernel_remarks *remarks_on(const kiln_unit *unit, const char *name)
{
    kernel_remarks *kernel = g_hash_table_lookup(unit->remarks->by_kernel, name);
    if (kernel)
        return kernel;
    kernel = g_new(kernel_remarks, 1);
    *kernel = (kernel_remarks){g_string_new(""), g_array_new(false, false, sizeof(placed))};
    g_array_set_clear_func(kernel->placed, clear_placed);
    g_hash_table_insert(unit->remarks->by_kernel, g_strdup(name), kernel);
    return kernel;
}

void kiln_remark(const kiln_unit *unit, const char *kernel, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_string_append_printf(remarks_on(unit, kernel)->general, "  %s\n", text);
}

static char *file_of(LLVMMetadataRef location)
{
    LLVMMetadataRef file = LLVMDIScopeGetFile(LLVMDILocationGetScope(location));
    unsigned length = 0;
    const char *name = file ? LLVMDIFileGetFilename(file, &length) : "";
    return g_strndup(length ? name : "", length);
}

/* Line 0 is what the optimiser leaves where it merges code from several. */
static bool is_users_line(LLVMMetadataRef location)
{
    g_autofree char *file = file_of(location);
    return LLVMDILocationGetLine(location) && !g_pattern_match_simple("*include/kiln/*.h", file);
}

static LLVMMetadataRef users_line(LLVMValueRef instruction)
{
    LLVMMetadataRef location = LLVMInstructionGetDebugLoc(instruction);
    while (location && !is_users_line(location))
        location = LLVMDILocationGetInlinedAt(location);
    return location;
}

/* An instruction that has lost its line is placed where its first operand with one was computed. */
static LLVMMetadataRef nearest_line(LLVMValueRef instruction, unsigned depth)
{
    LLVMMetadataRef location = users_line(instruction);
    for (int i = 0; !location && depth > 0 && i < LLVMGetNumOperands(instruction); i++)
        if (LLVMIsAInstruction(LLVMGetOperand(instruction, i)))
            location = nearest_line(LLVMGetOperand(instruction, i), depth - 1);
    return location;
}

void kiln_remark_at(const kiln_unit *unit, const char *kernel, LLVMValueRef instruction,
                    const char *text)
{
    enum { DEPTH = 4 };
    LLVMMetadataRef location = nearest_line(instruction, DEPTH);
    placed remark = {.text = g_strdup(text)};
    if (location)
        remark = (placed){file_of(location), LLVMDILocationGetLine(location),
                          LLVMDILocationGetColumn(location), remark.text};
    g_array_append_val(remarks_on(unit, kernel)->placed, remark);
}

static int compare_lines(const placed *a, const placed *b)
{
    int files = g_strcmp0(a->file, b->file);
    if (files || a->line != b->line)
        return files ? files : (a->line > b->line) - (a->line < b->line);
    return strcmp(a->text, b->text);
}

static int compare_places(const void *left, const void *right)
{
    const placed *a = left, *b = right;
    int lines = compare_lines(a, b);
    return lines ? lines : (a->column > b->column) - (a->column < b->column);
}

static void print_placed(GString *text, GArray *remarks)
{
    g_array_sort(remarks, compare_places);
    for (unsigned i = 0; i < remarks->len; i++) {
        const placed *remark = &g_array_index(remarks, placed, i);
        if (i > 0 && compare_lines(remark - 1, remark) == 0)
            continue;
        if (remark->file)
            g_string_append_printf(text, "  %s:%u:%u: %s\n", remark->file, remark->line,
                                   remark->column, remark->text);
        else
            g_string_append_printf(text, "  line unknown (IR has lines only if made with -g): %s\n",
                                   remark->text);
    }
}

static void remark_on_memory(const kiln_unit *unit, const kiln_entry *entry)
{
    if (unit->arch.processor->family == KILN_FAMILY_SPIRV)
        kiln_remark(unit, entry->name,
                    "registers and occupancy: unknown until a device's own compiler has the code");
    kiln_remark(unit, entry->name, "local memory: %" PRIu64 " bytes for each group",
                entry->local_bytes);
    if (unit->arch.processor->family != KILN_FAMILY_SPIRV)
        kiln_remark(unit, entry->name, "private memory: %" PRIu64 " bytes for each work-item",
                    entry->private_bytes / MAX(entry->vector_width, 1));
}

void kiln_remarks_print(const kiln_unit *unit, kiln_binary *binary)
{
    GString *text = g_string_new("");
    for (uint32_t i = 0; i < binary->entry_count; i++) {
        const kiln_entry *entry = &binary->entries[i];
        remark_on_memory(unit, entry);
        const kernel_remarks *kernel = remarks_on(unit, entry->name);
        g_string_append_printf(text, "%skernel %s, for %s:\n%s", i ? "\n" : "", entry->name,
                               kiln_arch_print(&unit->arch).text, kernel->general->str);
        print_placed(text, kernel->placed);
    }
    g_free(binary->code.data);
    binary->code.size = text->len;
    binary->code.data = g_string_free(text, false);
}
