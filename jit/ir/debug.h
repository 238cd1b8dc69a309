/* Debug information, which LLVM-C can build but not edit. */
#ifndef KILN_JIT_IR_DEBUG_H
#define KILN_JIT_IR_DEBUG_H

#include <llvm-c/Core.h>
#include <stdbool.h>

LLVM_C_EXTERN_C_BEGIN

/* On a kernel that is to be stepped through in a debugger, whatever that costs. */
#define KILN_STEPPED_ATTRIBUTE "kiln-stepped"

bool kiln_debug_is_stepped(LLVMValueRef function);
/* Does nothing for a function whose variables are not described, as with no -g. */
void kiln_debug_set_stepped(LLVMValueRef function);

/* Gives each variable that lives in registers a copy in memory, which no pass can remove and
 * nothing reads. Local arrays get a pointer there. */
void kiln_debug_mirror_variables(LLVMValueRef function);

/* Says that the variable in an alloca has moved to base + offset. */
void kiln_debug_move_variable(LLVMValueRef alloca, LLVMValueRef base, uint64_t offset);

/* Takes the variables that lie at fixed offsets from a parameter of one function, and describes
 * them throughout another, in which that parameter has another number. */
void kiln_debug_copy_variables(LLVMValueRef from, unsigned from_param, LLVMValueRef to,
                               unsigned to_param);

/* Adds to the end of a function's one block a no-op for each line of another, with the variables in
 * scope there, which have no values. */
void kiln_debug_copy_lines(LLVMValueRef from, LLVMValueRef to);

/* A function put together from pieces of others has their lines, but no description of its own.
 * This gives it one, in which they count as inlined. */
void kiln_debug_adopt_lines(LLVMValueRef function);

LLVM_C_EXTERN_C_END

#endif
