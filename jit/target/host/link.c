/* Generates code and links it into a shared object, which gdb and perf understand. */
#include "jit/target/link.h"
#include "jit/target/emit.h"
#include "jit/target/host/host.h"

#include <dlfcn.h>
#include <link.h>
#include <llvm-c/Object.h>
#include <stdlib.h>

/* What code may call: vector math, and whatever LLVM leaves to a library. */
static const char *const libraries[] = {"libsleef.so.3", "libm.so.6", "libgcc_s.so.1", "libc.so.6"};

static bool has_undefined_symbols(LLVMMemoryBufferRef buffer)
{
    g_autoptr(kiln_message) error = NULL;
    LLVMBinaryRef object = LLVMCreateBinary(buffer, NULL, &error);
    LLVMSectionIteratorRef section = LLVMObjectFileCopySectionIterator(object);
    LLVMSymbolIteratorRef symbol = LLVMObjectFileCopySymbolIterator(object);
    bool found = false;
    for (; !LLVMObjectFileIsSymbolIteratorAtEnd(object, symbol); LLVMMoveToNextSymbol(symbol)) {
        LLVMMoveToContainingSection(section, symbol);
        found |= LLVMObjectFileIsSectionIteratorAtEnd(object, section);
    }
    LLVMDisposeSymbolIterator(symbol);
    LLVMDisposeSectionIterator(section);
    LLVMDisposeBinary(object);
    return found;
}

/* Asks the dynamic loader, since it is what will have to find the library later. */
static kiln_status find_library(const kiln_unit *unit, const char *name, const char **path)
{
    void *handle = dlopen(name, RTLD_LAZY | RTLD_NODELETE);
    struct link_map *map;
    if (!handle || dlinfo(handle, RTLD_DI_LINKMAP, (void *)&map))
        return kiln_fail(KILN_ERROR_COMPILE, "%s: code for the CPU needs %s: %s", unit->name, name,
                         dlerror());
    *path = map->l_name;
    dlclose(handle);
    return KILN_OK;
}

static kiln_status link_object(kiln_unit *unit, LLVMMemoryBufferRef object, kiln_bytes *code)
{
    const char *args[G_N_ELEMENTS(libraries) + 4] = {"--no-undefined", "-Bsymbolic", "--as-needed"};
    /* Reading the libraries' symbols takes longer than the rest of the link. */
    if (has_undefined_symbols(object))
        for (size_t i = 0; i < G_N_ELEMENTS(libraries); i++)
            KILN_TRY(find_library(unit, libraries[i], &args[3 + i]));
    return kiln_link_shared(unit, object, args, code);
}

kiln_status kiln_host_link(kiln_unit *unit, kiln_bytes *code)
{
    if (unit->variant.flags & KILN_VARIANT_ASSEMBLY)
        return kiln_target_emit(unit, LLVMAssemblyFile, code);
    /* The name would become a symbol with no section, like an undefined one. */
    LLVMSetSourceFileName(unit->module, "", 0);
    kiln_bytes bytes;
    KILN_TRY(kiln_target_emit(unit, LLVMObjectFile, &bytes));
    LLVMMemoryBufferRef object =
        LLVMCreateMemoryBufferWithMemoryRange(bytes.data, bytes.size, "", false);
    kiln_status status = link_object(unit, object, code);
    LLVMDisposeMemoryBuffer(object);
    free(bytes.data);
    return status;
}
