/* The clang plugin: splits a file into its host code and an embedded image for each kernel. */
#ifndef KILN_TOOLS_CC_PLUGIN_PLUGIN_H
#define KILN_TOOLS_CC_PLUGIN_PLUGIN_H

#include <glib.h>
#include <llvm-c/Core.h>
#include <stdbool.h>

/* ---- annotations.c */

typedef struct {
    GPtrArray *kernels;  /* the definitions marked KILN_KERNEL */
    GPtrArray *exports;  /* those marked KILN_EXTERNAL that other files can see */
    GHashTable *imports; /* the names of the functions so marked that are only declared */
    GHashTable *locals;  /* the names of the variables marked KILN_LOCAL */
} kiln_marks;

/* Reads Kiln's annotations and removes them from the module, leaving any others. */
kiln_marks kiln_marks_take(LLVMModuleRef module);
void kiln_marks_clear(kiln_marks *marks);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(kiln_marks, kiln_marks_clear)

bool kiln_marks_is_local(const kiln_marks *marks, LLVMValueRef variable);
/* Annotates the copies of local variables in an extracted module. */
void kiln_marks_restore(const kiln_marks *marks, LLVMModuleRef module);

/* ---- device.c, instrumentation.c */

/* A new module in the Kiln dialect, with one kernel or one exported function. */
LLVMModuleRef kiln_device_module(LLVMValueRef root, bool kernel, const kiln_marks *marks);
/* Gives whether there was any. What fed it is left for dead code elimination. */
bool kiln_strip_instrumentation(LLVMValueRef function);

/* ---- check.c, external.c */

/* Gives false, having failed the compilation, if no device could run it. */
bool kiln_check_device_module(LLVMValueRef root, LLVMModuleRef device, const GPtrArray *imports);
/* The names of the KILN_EXTERNAL functions that it needs from other files. */
GPtrArray *kiln_imports_of(LLVMModuleRef device, const kiln_marks *marks);
/* Gives the kiln_image_root of a kernel with imports. */
LLVMValueRef kiln_add_image_root(LLVMValueRef image, const GPtrArray *imports);
void kiln_export_image(LLVMValueRef function, LLVMValueRef image, const GPtrArray *imports);

/* ---- embed.c, precompile.c */

/* Adds the image of a kernel's device module to the kernel's own module, and gives that global. */
LLVMValueRef kiln_embed_image(LLVMValueRef kernel, LLVMModuleRef device, bool precompile,
                              GError **error);
/* The image's precompiled part, for --arch. */
GBytes *kiln_precompile(const char *source, LLVMMemoryBufferRef bitcode, GError **error);

/* ---- lines.c, stub.c, host.c, groups.c */

void kiln_keep_lines(const kiln_marks *marks);
/* image is a constant kiln_image, or a kiln_image_root. */
void kiln_replace_with_stub(LLVMValueRef kernel, LLVMValueRef image);
/* Starts a private body for the function of that name. Gives NULL unless it is merely declared. */
LLVMValueRef kiln_begin_definition(LLVMBuilderRef builder, LLVMModuleRef module, const char *name);
void kiln_define_host_builtins(LLVMModuleRef module);
void kiln_define_host_groups(LLVMBuilderRef builder, LLVMModuleRef module);
void kiln_keep_unoptimised(LLVMModuleRef module);

#endif
