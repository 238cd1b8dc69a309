/* Reductions in normal form: calls such as kiln_reduce_add_f32(pointer, value), which stay until a
 * target lowers them. */
#ifndef KILN_JIT_IR_REDUCTIONS_H
#define KILN_JIT_IR_REDUCTIONS_H

#include <llvm-c/Core.h>
#include <stdbool.h>

#define KILN_REDUCTION_PREFIX "kiln_reduce_"

typedef struct {
    LLVMAtomicRMWBinOp operation;
    LLVMTypeRef type; /* of what the pointer points to */
} kiln_reduction;

/* Whether a function is a reduction, judging by its name up to any dot. reduction may be NULL. */
bool kiln_is_reduction(LLVMValueRef function, kiln_reduction *reduction);
bool kiln_calls_reduction(LLVMValueRef value, kiln_reduction *reduction);

/* The constant that leaves every other value as it is. */
LLVMValueRef kiln_reduction_identity(LLVMAtomicRMWBinOp operation, LLVMTypeRef type);
/* For scalars, or lane by lane. */
LLVMValueRef kiln_reduction_combine(LLVMBuilderRef builder, LLVMAtomicRMWBinOp operation,
                                    LLVMValueRef a, LLVMValueRef b);
/* The relaxed atomic update of one value, which gives the old one. */
LLVMValueRef kiln_reduction_commit(LLVMBuilderRef builder, LLVMAtomicRMWBinOp operation,
                                   LLVMValueRef pointer, LLVMValueRef value);
/* Replaces a call by that update. */
void kiln_reduction_make_atomic(LLVMBuilderRef builder, LLVMValueRef call);

#endif
