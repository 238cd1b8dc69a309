/* Where the plugin's C meets its C++. */
#ifndef KILN_TOOLS_CC_PLUGIN_SHIM_H
#define KILN_TOOLS_CC_PLUGIN_SHIM_H

#include <llvm-c/ExternC.h>
#include <llvm-c/Types.h>
#include <stdbool.h>

LLVM_C_EXTERN_C_BEGIN

/* The pass, which clang runs before any other. */
void kiln_split_module(LLVMModuleRef module);

/* Copies a function, and every global that it reaches, into a new module of the same context. */
LLVMModuleRef kiln_extract(LLVMValueRef function);
/* Keeps the function's linkage, attributes and debug information. */
void kiln_erase_body(LLVMValueRef function);
/* Fails the compilation, pointing at the function's source. */
void kiln_report_error(LLVMValueRef function, const char *message);
void kiln_report_warning(LLVMValueRef function, const char *message);
/* Points at a debug location instead, if there is one. It may be of another context. */
void kiln_report_error_at(LLVMValueRef function, LLVMMetadataRef location, const char *message);
/* Whether the user asked for any. kiln-cc always has clang track locations. */
bool kiln_has_debug_info(LLVMModuleRef module);
/* Hides from the optimiser that it sees every use of these globals. */
void kiln_mark_used(LLVMModuleRef module, LLVMValueRef *globals, unsigned count);
/* Deletes the private definitions that nothing reaches. */
void kiln_remove_dead_globals(LLVMModuleRef module);

LLVM_C_EXTERN_C_END

#endif
