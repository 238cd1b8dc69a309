/* What LLVM-C lacks. */
#ifndef KILN_JIT_IR_SHIM_H
#define KILN_JIT_IR_SHIM_H

#include <llvm-c/Core.h>

LLVM_C_EXTERN_C_BEGIN

/* The data layout of this machine, with no target initialised. Free with LLVMDisposeMessage. */
char *kiln_ir_host_layout(void);

/* Parses text, which a NUL must follow, under the host's layout unless it has its own.
 * On failure gives NULL and an error with line and column, for LLVMDisposeMessage. */
LLVMModuleRef kiln_ir_parse(LLVMContextRef context, const char *name, const char *text, size_t size,
                            char **error);

LLVMValueRef kiln_ir_clone_function(LLVMValueRef function);

/* Puts a direct call of callee beside an indirect one, to run when the pointer equals it. */
void kiln_ir_promote_call(LLVMValueRef call, LLVMValueRef callee);

/* Unlike LLVMSetFastMathFlags, which can only add flags. */
void kiln_ir_forbid_contraction(LLVMValueRef instruction);

/* Gives the function's name, place, body, metadata and function attributes to a new one of another
 * type. The caller replaces the uses of the old parameters, then deletes the old function. */
LLVMValueRef kiln_ir_move_body(LLVMValueRef function, LLVMTypeRef type);

/* For a function or a call. Those of its parameters and result stay. */
void kiln_ir_clear_function_attributes(LLVMValueRef value);
/* Drops its personality, prefix, prologue and all metadata but debug info and group size. */
void kiln_ir_strip_function(LLVMValueRef function);
/* Drops all module flags and named metadata but those of debug info. */
void kiln_ir_strip_module(LLVMModuleRef module);

/* Turns the constant expressions that instructions have as operands into instructions. */
void kiln_ir_unfold_constants(LLVMModuleRef module);

/* What a load at that offset in a constant gives, or NULL if LLVM cannot tell. */
LLVMValueRef kiln_ir_read_constant(LLVMModuleRef module, LLVMValueRef constant, uint64_t offset,
                                   LLVMTypeRef type);

/* Puts the blocks, which must all be reachable, in reverse post-order. */
void kiln_ir_order_blocks(LLVMValueRef function);

/* The constant string that a pointer leads to, for LLVMDisposeMessage; or NULL. */
char *kiln_ir_constant_string(LLVMValueRef pointer);

/* The name in the source of the function that holds a debug location, for LLVMDisposeMessage. */
char *kiln_ir_function_at(LLVMMetadataRef location);

/* Has the context's pipelines, the back ends' too, leave out the passes with those names. The list
 * ends with NULL, and replaces any earlier one in the process. */
void kiln_ir_skip_passes(LLVMContextRef context, const char *const *names);

LLVM_C_EXTERN_C_END

#endif
