/* LLVM's analyses and utilities that the vectoriser and the host target need and LLVM-C lacks. */
#ifndef KILN_JIT_VECTORISE_SHIM_H
#define KILN_JIT_VECTORISE_SHIM_H

#include <llvm-c/Core.h>
#include <stdbool.h>

LLVM_C_EXTERN_C_BEGIN

/* Lists the reachable blocks so that only back edges point backwards and each loop is one run. */
unsigned kiln_shim_order_blocks(LLVMValueRef function, LLVMBasicBlockRef *order);
/* Lists the natural loops, at most one for each block. A preheader may be NULL. */
typedef struct {
    LLVMBasicBlockRef preheader, header;
} kiln_shim_loop;
unsigned kiln_shim_find_loops(LLVMValueRef function, kiln_shim_loop *loops);
/* Adds phis wherever a definition no longer dominates a use; on the other paths it is poison. */
void kiln_shim_repair_ssa(LLVMValueRef function);
/* A variable that holds a value only on the way to one block, which empties it. */
typedef struct {
    LLVMValueRef variable, empty;
    LLVMBasicBlockRef reader;
} kiln_shim_mailbox;
/* Makes phis of them, looking only along that way: mem2reg would search the function for each. */
void kiln_shim_promote(LLVMValueRef function, const kiln_shim_mailbox *mailboxes, unsigned count);
/* Moves the instruction and all after it into a new block. */
LLVMBasicBlockRef kiln_shim_split_before(LLVMValueRef instruction);
/* Has the builder start a block that runs just before the instruction, if the condition holds. */
void kiln_shim_build_if(LLVMBuilderRef builder, LLVMValueRef condition, LLVMValueRef instruction);
/* Passes the value through a new alloca, which it returns. */
LLVMValueRef kiln_shim_demote(LLVMValueRef instruction);
/* Turns the constant expressions over a global into instructions, within one function. */
void kiln_shim_expand_constant_users(LLVMValueRef global, LLVMValueRef function);
/* Turns an atomicrmw or cmpxchg into a plain load and store. */
void kiln_shim_lower_atomic(LLVMValueRef instruction);
void kiln_shim_drop_metadata(LLVMValueRef instruction);
/* Whether it multiplies two 128-bit integers whose upper halves are 0. */
bool kiln_shim_is_double_product(LLVMValueRef instruction);
bool kiln_shim_has_effects(LLVMValueRef instruction);
bool kiln_shim_touches_memory(LLVMValueRef instruction);
/* Whether two loads or stores may reach the same object, whatever their offsets. */
bool kiln_shim_may_alias(LLVMValueRef a, LLVMValueRef b);
/* Gives the accesses through each of the pointers an alias scope apart from the others'. */
void kiln_shim_separate(LLVMValueRef function, LLVMValueRef *pointers, unsigned count);
/* What every lane of the vector is, or NULL. */
LLVMValueRef kiln_shim_splat_value(LLVMValueRef vector);
/* Puts a copy of a loop before it. The loop then goes on from where the copy stopped, if their test
 * says so. The header is first, and last is an empty latch after the one exiting branch, whose copy
 * is returned. */
LLVMValueRef kiln_shim_precede_loop(LLVMBasicBlockRef *blocks, unsigned count);
/* Replaces all hints on a loop with this one. */
void kiln_shim_hint_loop(LLVMBasicBlockRef latch, const char *name, unsigned value);
/* True as well of the scalar loop that follows the vector one. */
bool kiln_shim_was_vectorised(LLVMBasicBlockRef latch);

/* Whether the call's intrinsic also takes vectors, and which arguments then stay scalar. */
bool kiln_shim_is_lanewise(LLVMValueRef call);
bool kiln_shim_stays_scalar(LLVMValueRef call, unsigned argument);
/* Calls the same intrinsic as call does, overloaded for these types. */
LLVMValueRef kiln_shim_call_like(LLVMBuilderRef builder, LLVMValueRef call, LLVMTypeRef result,
                                 LLVMValueRef *args, unsigned count);

LLVM_C_EXTERN_C_END

#endif
