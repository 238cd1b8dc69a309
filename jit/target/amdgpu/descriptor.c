#include "jit/target/amdgpu/descriptor.h"

#include <llvm-c/Object.h>
#include <string.h>

/* How a descriptor starts (AMDGPUUsage, "Kernel Descriptor"). */
typedef struct {
    uint32_t group_segment_fixed_size, private_segment_fixed_size;
} descriptor;

static void read_descriptor(LLVMBinaryRef file, LLVMSymbolIteratorRef symbol, kiln_entry *entry)
{
    LLVMSectionIteratorRef section = LLVMObjectFileCopySectionIterator(file);
    LLVMMoveToContainingSection(section, symbol);
    uint64_t offset = LLVMGetSymbolAddress(symbol) - LLVMGetSectionAddress(section);
    descriptor found;
    memcpy(&found, LLVMGetSectionContents(section) + offset, sizeof found);
    entry->local_bytes = found.group_segment_fixed_size;
    entry->private_bytes = found.private_segment_fixed_size;
    LLVMDisposeSectionIterator(section);
}

static void read_all(LLVMBinaryRef file, kiln_binary *binary)
{
    g_autoptr(GHashTable) entries = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (uint32_t i = 0; i < binary->entry_count; i++)
        g_hash_table_insert(entries, g_strconcat(binary->entries[i].symbol, ".kd", NULL),
                            &binary->entries[i]);

    LLVMSymbolIteratorRef symbol = LLVMObjectFileCopySymbolIterator(file);
    for (; !LLVMObjectFileIsSymbolIteratorAtEnd(file, symbol); LLVMMoveToNextSymbol(symbol)) {
        kiln_entry *entry = g_hash_table_lookup(entries, LLVMGetSymbolName(symbol));
        if (entry)
            read_descriptor(file, symbol, entry);
    }
    LLVMDisposeSymbolIterator(symbol);
}

kiln_status kiln_amdgpu_read_descriptors(const kiln_unit *unit, kiln_binary *binary)
{
    LLVMMemoryBufferRef buffer =
        LLVMCreateMemoryBufferWithMemoryRange(binary->code.data, binary->code.size, "", false);
    char *error = NULL;
    LLVMBinaryRef file = LLVMCreateBinary(buffer, unit->context, &error);
    if (file) {
        read_all(file, binary);
        LLVMDisposeBinary(file);
    } else {
        kiln_error_set("%s: internal error: cannot read the code object: %s", unit->name, error);
        LLVMDisposeMessage(error);
    }
    LLVMDisposeMemoryBuffer(buffer);
    return file ? KILN_OK : KILN_ERROR_COMPILE;
}
