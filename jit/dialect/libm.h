#ifndef KILN_JIT_DIALECT_LIBM_H
#define KILN_JIT_DIALECT_LIBM_H

#include <llvm-c/Core.h>

/* Builds a function that normal form has itself, such as "floor" or "sin", on scalars or vectors of
 * the same real type, with the fast-math flags and accuracy of like. NULL if there is no such one.
 */
LLVMValueRef kiln_libm_build(LLVMBuilderRef builder, const char *name, LLVMValueRef *args,
                             unsigned count, LLVMValueRef like);

#endif
