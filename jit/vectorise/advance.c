#include "jit/vectorise/advance.h"

#include "jit/ir/ir.h"
#include "jit/vectorise/sums.h"

#include <stdlib.h>

/* What a trip adds to the value, or 0 if it is no counter of the loop. */
static int64_t step_of(const kiln_shapes *shapes, const kiln_loop *loop, LLVMValueRef value)
{
    if (!LLVMIsAPHINode(value) || LLVMGetInstructionParent(value) != loop->header->ref)
        return 0;
    LLVMValueRef next =
        LLVMGetIncomingValue(value, LLVMGetIncomingBlock(value, 0) != loop->latch->ref);
    if (LLVMIsAGetElementPtrInst(next)) {
        kiln_sum sum = kiln_sum_of(shapes->layout, next);
        return sum.pointer == value && sum.count == 0 ? sum.offset : 0;
    }
    bool counts = kiln_ir_is(next, LLVMAdd) && LLVMGetOperand(next, 0) == value &&
                  LLVMIsAConstantInt(LLVMGetOperand(next, 1));
    return counts ? CLAMP(LLVMConstIntGetSExtValue(LLVMGetOperand(next, 1)), -64, 64) : 0;
}

static bool is_inside(const kiln_shapes *shapes, const kiln_loop *loop, LLVMValueRef value)
{
    return LLVMIsAInstruction(value) && kiln_loop_contains(loop, kiln_block_of(shapes, value));
}

/* Hoisting part of an index out of a loop loses the promise that the rest does not wrap. */
static LLVMValueRef moving_part(const kiln_shapes *shapes, const kiln_loop *loop,
                                LLVMValueRef value)
{
    for (unsigned i = 0; i < 2 && kiln_ir_is(value, LLVMAdd); i++)
        if (!is_inside(shapes, loop, LLVMGetOperand(value, i)))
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
        if (!step && is_inside(shapes, loop, term.value))
            return 0;
        bytes += step * term.scale;
    }
    return llabs(bytes);
}
