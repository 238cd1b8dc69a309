#include "jit/vectorise/pace.h"

#include "jit/vectorise/hints.h"
#include "jit/vectorise/shim.h"

enum { MAX_INSTRUCTIONS = 300 };

static LLVMValueRef branch_of(const kiln_block *block)
{
    return LLVMGetBasicBlockTerminator(block->ref);
}

static kiln_shape_kind condition_kind(const kiln_shapes *shapes, const kiln_block *block)
{
    return kiln_shape_of(shapes, LLVMGetCondition(branch_of(block))).kind;
}

/* The block whose branch decides on another trip, or NULL. The latch is only its split edge. */
static const kiln_block *last_test(const kiln_flow *flow, const kiln_loop *loop)
{
    LLVMBasicBlockRef latch = loop->latch->ref;
    LLVMUseRef way_in = LLVMGetFirstUse(LLVMBasicBlockAsValue(latch));
    if (LLVMGetFirstInstruction(latch) != branch_of(loop->latch) ||
        loop->latch->successor_count != 1 || LLVMGetNextUse(way_in))
        return NULL;
    const kiln_block *block = kiln_flow_block(flow, LLVMGetInstructionParent(LLVMGetUser(way_in)));
    return block->loop == loop && block->successor_count == 2 ? block : NULL;
}

bool kiln_sets_pace(const kiln_shapes *shapes, const kiln_block *block)
{
    int64_t unused;
    return block->loop && kiln_hint_get(branch_of(block), KILN_HINT_PACE, &unused) &&
           block == last_test(&shapes->flow, block->loop) &&
           condition_kind(shapes, block) != KILN_SHAPE_VARYING;
}

bool kiln_is_in_step(const kiln_shapes *shapes, const kiln_block *from, const kiln_block *to)
{
    const kiln_block *test = from >= to ? last_test(&shapes->flow, from->loop) : NULL;
    return test && kiln_sets_pace(shapes, test);
}

LLVMValueRef kiln_emit_pace(kiln_emitter *e, const kiln_block *block)
{
    const kiln_loop *loop = block->loop;
    LLVMValueRef condition = LLVMGetCondition(branch_of(block));
    LLVMValueRef stay = LLVMConstInt(e->i1, block->successors[0] == loop->latch, false);
    LLVMValueRef again =
        kiln_both(e, kiln_form_of(e, condition)->holds,
                  LLVMBuildICmp(e->builder, LLVMIntEQ, kiln_base(e, condition), stay, ""));
    KILN_EACH_PHI (phi, loop->header->ref) {
        LLVMValueRef next =
            LLVMGetIncomingValue(phi, LLVMGetIncomingBlock(phi, 0) != loop->latch->ref);
        if (kiln_shape_of(&e->shapes, phi).kind != KILN_SHAPE_VARYING)
            again = kiln_both(e, kiln_form_of(e, next)->holds, again);
    }
    return LLVMBuildICmp(e->builder, LLVMIntEQ, LLVMBuildFreeze(e->builder, again, ""), stay, "");
}

static bool deserves_copy(const kiln_shapes *shapes, const kiln_loop *loop, const kiln_block *test)
{
    unsigned size = 0, exits = 0;
    for (const kiln_block *block = loop->header; block <= loop->latch; block++) {
        KILN_EACH_INSTRUCTION (instruction, block->ref)
            size++;
        for (unsigned i = 0; i < block->successor_count; i++)
            exits += block->successors[i] > loop->latch;
    }
    return size <= MAX_INSTRUCTIONS && exits == 1 &&
           MAX(test->successors[0], test->successors[1]) > loop->latch &&
           condition_kind(shapes, test) == KILN_SHAPE_LIKELY;
}

static bool copy_loops(LLVMValueRef function, const kiln_vector_options *options)
{
    g_auto(kiln_shapes) shapes;
    kiln_shapes_init(&shapes, function, KILN_ACROSS_LANES, options);
    const kiln_loop *copied = NULL;
    /* Outer loops come first. */
    for (unsigned i = 0; i < shapes.flow.loops->len; i++) {
        const kiln_loop *loop = shapes.flow.loops->pdata[i];
        if (copied && kiln_loop_contains(copied, loop->header))
            continue;
        const kiln_block *test = last_test(&shapes.flow, loop);
        if (!test || !deserves_copy(&shapes, loop, test))
            continue;
        g_autoptr(GPtrArray) blocks = g_ptr_array_new();
        for (const kiln_block *block = loop->header; block <= loop->latch; block++)
            g_ptr_array_add(blocks, block->ref);
        kiln_hint_set(kiln_shim_precede_loop((LLVMBasicBlockRef *)blocks->pdata, blocks->len),
                      KILN_HINT_PACE, 1);
        copied = loop;
    }
    return copied;
}

kiln_status kiln_vectorise_pace_loops(kiln_unit *unit, LLVMValueRef function,
                                      const kiln_vector_options *options)
{
    return copy_loops(function, options)
               ? kiln_unit_run_on(unit, function, KILN_VECTORISE_PREPARATION)
               : KILN_OK;
}
