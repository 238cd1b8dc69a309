/* The clang plugin: splits a file into its host code and an embedded image for each kernel. */
#ifndef KILN_TOOLS_CC_PLUGIN_PLUGIN_H
#define KILN_TOOLS_CC_PLUGIN_PLUGIN_H

#include <glib.h>
#include <llvm-c/Core.h>
#include <stdbool.h>

/* ---- annotations.c */

typedef struct {
    GPtrArray *kernels; /* the definitions marked KILN_KERNEL */
    GHashTable *locals; /* the names of the variables marked KILN_LOCAL */
} kiln_marks;

/* Reads Kiln's annotations and removes them from the module, leaving any others. */
kiln_marks kiln_marks_take(LLVMModuleRef module);
void kiln_marks_clear(kiln_marks *marks);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(kiln_marks, kiln_marks_clear)

bool kiln_marks_is_local(const kiln_marks *marks, LLVMValueRef variable);
/* Annotates the copies of local variables in an extracted module. */
void kiln_marks_restore(const kiln_marks *marks, LLVMModuleRef module);

/* ---- device.c, instrumentation.c */

/* A new module in the Kiln dialect, with one kernel. */
LLVMModuleRef kiln_device_module(LLVMValueRef kernel, const kiln_marks *marks);
/* Gives whether there was any. What fed it is left for dead code elimination. */
bool kiln_strip_instrumentation(LLVMValueRef function);

/* ---- embed.c, precompile.c */

/* Adds the image of a kernel's device module to the kernel's own module, and gives that global. */
LLVMValueRef kiln_embed_image(LLVMValueRef kernel, LLVMModuleRef device, GError **error);
/* The image's precompiled part, which is empty without --arch. */
GBytes *kiln_precompile(const char *source, LLVMMemoryBufferRef bitcode, GError **error);

/* ---- lines.c, stub.c, host.c */

void kiln_keep_lines(const kiln_marks *marks);
void kiln_replace_with_stub(LLVMValueRef kernel, LLVMValueRef image);
void kiln_define_host_builtins(LLVMModuleRef module);
void kiln_keep_unoptimised(LLVMModuleRef module);

#endif
