#include "jit/ir/where.h"

#include <glib.h>
#include <llvm-c/DebugInfo.h>

static void append_location(GString *text, LLVMMetadataRef location)
{
    LLVMMetadataRef file = LLVMDIScopeGetFile(LLVMDILocationGetScope(location));
    if (!file || !LLVMDILocationGetLine(location))
        return;
    unsigned length = 0;
    const char *name = LLVMDIFileGetFilename(file, &length);
    g_string_append_printf(text, "%s%.*s:%u:%u", text->len ? ", called from " : "", (int)length,
                           name, LLVMDILocationGetLine(location),
                           LLVMDILocationGetColumn(location));
}

char *kiln_ir_where(LLVMValueRef instruction)
{
    GString *text = g_string_new("");
    LLVMMetadataRef inner = LLVMInstructionGetDebugLoc(instruction), outer = inner;
    while (outer && LLVMDILocationGetInlinedAt(outer))
        outer = LLVMDILocationGetInlinedAt(outer);
    if (inner)
        append_location(text, inner);
    if (outer != inner)
        append_location(text, outer);
    return g_string_free(text, FALSE);
}
