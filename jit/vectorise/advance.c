#include "jit/vectorise/advance.h"

#include "jit/ir/ir.h"
#include "jit/vectorise/sums.h"

#include <stdlib.h>

/* What a trip adds to the value, or 0 if it is no counter of the loop. */
static int64_t step_of(const kiln_shapes *shapes, const kiln_loop *loop, LLVMValueRef value)
{
    if (!LLVMIsAPHINode(value) || LLVMGetInstructionParent(value) != loop->header->ref)
        return 0;
    LLVMValueRef next = kiln_loop_next_value(loop, value);
    if (LLVMIsAGetElementPtrInst(next)) {
        kiln_sum sum = kiln_sum_of(shapes->layout, next);
        return sum.pointer == value && sum.count == 0 ? sum.offset : 0;
    }
    bool counts = kiln_ir_is(next, LLVMAdd) && LLVMGetOperand(next, 0) == value &&
                  LLVMIsAConstantInt(LLVMGetOperand(next, 1));
    return counts ? CLAMP(LLVMConstIntGetSExtValue(LLVMGetOperand(next, 1)), -64, 64) : 0;
}

/* Hoisting part of an index out of a loop loses the promise that the rest does not wrap. */
static LLVMValueRef moving_part(const kiln_shapes *shapes, const kiln_loop *loop,
                                LLVMValueRef value)
{
    for (unsigned i = 0; i < 2 && kiln_ir_is(value, LLVMAdd); i++)
        if (!kiln_loop_defines(&shapes->flow, loop, LLVMGetOperand(value, i)))
            return LLVMGetOperand(value, !i);
    return value;
}

int64_t kiln_advance_of(const kiln_shapes *shapes, const kiln_loop *loop, LLVMValueRef address)
{
    kiln_sum sum = kiln_sum_of(shapes->layout, address);
    int64_t bytes = 0;
    for (unsigned i = 0; i <= sum.count; i++) {
        kiln_term term = i < sum.count ? sum.terms[i] : (kiln_term){sum.pointer, true, 1};
        int64_t step = step_of(shapes, loop, moving_part(shapes, loop, term.value));
        if (!step && kiln_loop_defines(&shapes->flow, loop, term.value))
            return 0;
        bytes += step * term.scale;
    }
    return llabs(bytes);
}
