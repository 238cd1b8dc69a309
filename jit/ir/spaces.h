/* Moves pointers between address spaces, which LLVM-C cannot do: it cannot change a type. */
#ifndef KILN_JIT_IR_SPACES_H
#define KILN_JIT_IR_SPACES_H

#include <llvm-c/Core.h>

LLVM_C_EXTERN_C_BEGIN

/* Rewrites the whole module, so that what was in space s, for s below count, is in spaces[s].
 * Allocas go to alloca_space, and are cast from there if that differs. Casts that no longer change
 * anything go. OpenCL's events become plain pointers. Functions and globals may be replaced by new
 * ones of the same name. */
void kiln_ir_remap_spaces(LLVMModuleRef module, const unsigned *spaces, unsigned count,
                          unsigned alloca_space);

/* Replaces a global by one in another space, which its users reach through a cast. */
LLVMValueRef kiln_ir_move_global(LLVMValueRef global, unsigned space);

LLVM_C_EXTERN_C_END

#endif
