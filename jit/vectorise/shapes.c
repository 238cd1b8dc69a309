/* An optimistic fixed point: everything starts uniform and is lowered as evidence arrives. Shapes
 * decide which branches diverge, and the flow decides which phis merge lanes, so one sweep over the
 * blocks advances both. */
#include "jit/vectorise/shapes.h"

#include "jit/ir/ir.h"
#include "jit/vectorise/bundles.h"
#include "jit/vectorise/pace.h"
#include "jit/vectorise/rules.h"
#include "jit/vectorise/shim.h"
#include "jit/vectorise/subgroups.h"

static const kiln_shape uniform = {.kind = KILN_SHAPE_LINEAR, .wide = true};
static const kiln_shape varying = {.kind = KILN_SHAPE_VARYING};

kiln_shape kiln_shape_of(const kiln_shapes *shapes, LLVMValueRef value)
{
    if (shapes->extent == KILN_ACROSS_GROUP &&
        (value == shapes->options.private_memory || LLVMIsAAllocaInst(value)))
        return varying;
    if (!LLVMIsAInstruction(value))
        return uniform;
    const kiln_shape *known = g_hash_table_lookup(shapes->by_value, value);
    return known ? *known : (kiln_shape){.kind = KILN_SHAPE_UNSET};
}

bool kiln_is_uniform(const kiln_shapes *shapes, LLVMValueRef value)
{
    kiln_shape shape = kiln_shape_of(shapes, value);
    return shape.kind == KILN_SHAPE_LINEAR && shape.stride == 0;
}

kiln_block *kiln_block_of(const kiln_shapes *shapes, LLVMValueRef instruction)
{
    return kiln_flow_block(&shapes->flow, LLVMGetInstructionParent(instruction));
}

bool kiln_is_private(const kiln_shapes *shapes, LLVMValueRef address)
{
    while (LLVMIsAGetElementPtrInst(address))
        address = LLVMGetOperand(address, 0);
    return address == shapes->options.private_memory;
}

static kiln_shape meet(kiln_shape a, kiln_shape b)
{
    if (a.kind == KILN_SHAPE_UNSET || b.kind == KILN_SHAPE_UNSET)
        return a.kind == KILN_SHAPE_UNSET ? b : a;
    if (a.kind == KILN_SHAPE_VARYING || b.kind == KILN_SHAPE_VARYING || a.stride != b.stride)
        return varying;
    return (kiln_shape){.kind = MAX(a.kind, b.kind), .wide = a.wide && b.wide, .stride = a.stride};
}

static bool lower(kiln_shapes *shapes, LLVMValueRef value, kiln_shape shape)
{
    kiln_shape *known = g_hash_table_lookup(shapes->by_value, value);
    if (!known) {
        g_hash_table_insert(shapes->by_value, value, g_memdup2(&shape, sizeof shape));
        return true;
    }
    shape = meet(*known, shape);
    bool changed = shape.kind != known->kind || shape.wide != known->wide;
    *known = shape;
    return changed;
}

static kiln_shape phi_shape(const kiln_shapes *shapes, const kiln_block *block, LLVMValueRef phi)
{
    if (block->joins)
        return varying;
    kiln_shape shape = {.kind = KILN_SHAPE_UNSET};
    for (unsigned i = 0; i < LLVMCountIncoming(phi); i++) {
        kiln_shape incoming = kiln_shape_of(shapes, LLVMGetIncomingValue(phi, i));
        const kiln_block *from = kiln_flow_block(&shapes->flow, LLVMGetIncomingBlock(phi, i));
        if (incoming.kind == KILN_SHAPE_LIKELY && kiln_is_in_step(shapes, from, block))
            incoming.kind = KILN_SHAPE_LINEAR;
        shape = meet(shape, incoming);
    }
    return shape;
}

/* A rule's test is an assumption where the function can still bail out, and a guard elsewhere. */
static kiln_shape instruction_shape(const kiln_shapes *shapes, LLVMValueRef instruction,
                                    bool after_effect)
{
    kiln_shape shared = kiln_subgroup_shape(shapes, instruction);
    if (shared.kind != KILN_SHAPE_UNSET)
        return shared;
    kiln_rule rule = kiln_rule_for(shapes, instruction);
    if (rule.kind == KILN_RULE_NONE)
        return varying;
    bool likely = rule.tested && (after_effect || !shapes->options.optimistic);
    for (int i = 0; i < LLVMGetNumOperands(instruction) && rule.kind < KILN_RULE_HINT; i++)
        likely |= kiln_shape_of(shapes, LLVMGetOperand(instruction, i)).kind == KILN_SHAPE_LIKELY;
    return (kiln_shape){.kind = likely ? KILN_SHAPE_LIKELY : KILN_SHAPE_LINEAR,
                        .wide = rule.wide || rule.stride == 0,
                        .stride = rule.stride};
}

/* Whether running the function again from the start would repeat something visible. */
static bool is_effect(const kiln_shapes *shapes, LLVMValueRef instruction)
{
    if (LLVMIsAStoreInst(instruction) && shapes->options.private_is_scratch)
        return !kiln_is_private(shapes, LLVMGetOperand(instruction, 1));
    return kiln_shim_has_effects(instruction);
}

static bool sweep_block(kiln_shapes *shapes, kiln_block *block)
{
    bool changed = false, has_effect = false;
    LLVMValueRef terminator = LLVMGetBasicBlockTerminator(block->ref);
    KILN_EACH_INSTRUCTION (instruction, block->ref) {
        if (LLVMIsAPHINode(instruction))
            changed |= lower(shapes, instruction, phi_shape(shapes, block, instruction));
        else if (instruction != terminator)
            changed |=
                lower(shapes, instruction,
                      instruction_shape(shapes, instruction, block->after_effect || has_effect));
        has_effect |= is_effect(shapes, instruction);
    }
    if (block->successor_count == 2)
        block->divergent = !kiln_is_uniform(shapes, LLVMGetCondition(terminator)) &&
                           !kiln_sets_pace(shapes, block);
    return kiln_flow_advance(block, has_effect) || changed;
}

int64_t kiln_access_bytes(const kiln_shapes *shapes, LLVMValueRef access)
{
    return (int64_t)LLVMABISizeOfType(shapes->layout, kiln_access_type(access));
}

static bool branches_on_data(const kiln_shapes *shapes, const kiln_block *block)
{
    return block->divergent &&
           kiln_shape_of(shapes, LLVMGetCondition(LLVMGetBasicBlockTerminator(block->ref))).kind ==
               KILN_SHAPE_VARYING;
}

static bool may_leave(const kiln_block *block, const kiln_loop *loop)
{
    return loop && MAX(block->successors[0], block->successors[1]) > loop->latch;
}

static bool ends_on_data(const kiln_shapes *shapes, const kiln_loop *loop)
{
    for (const kiln_block *block = loop->header; block <= loop->latch; block++)
        if (branches_on_data(shapes, block) && may_leave(block, loop))
            return true;
    return false;
}

static bool is_empty(const kiln_block *block)
{
    return block->successor_count == 1 &&
           LLVMIsATerminatorInst(LLVMGetFirstInstruction(block->ref));
}

/* Data sends half of the lanes each way, where both have work. A guard mostly lets them through. */
static void guess_shares(const kiln_shapes *shapes)
{
    const kiln_flow *flow = &shapes->flow;
    flow->blocks->share = 1;
    for (const kiln_block *block = flow->blocks; block < flow->blocks + flow->count; block++) {
        bool splits = branches_on_data(shapes, block) && !may_leave(block, block->loop) &&
                      !is_empty(block->successors[0]) && !is_empty(block->successors[1]);
        for (unsigned i = 0; i < block->successor_count; i++) {
            kiln_block *next = block->successors[i];
            if (next > block)
                next->share = MIN(1, next->share + block->share / (splits ? 2 : 1));
        }
    }
}

static void find_uneven_loops(const kiln_shapes *shapes)
{
    const kiln_flow *flow = &shapes->flow;
    for (const kiln_block *block = flow->blocks; block < flow->blocks + flow->count; block++) {
        kiln_loop *loop = block->loop;
        if (loop && loop->header == block)
            loop->uneven = (loop->parent && loop->parent->uneven) || ends_on_data(shapes, loop);
    }
}

void kiln_shapes_init(kiln_shapes *shapes, LLVMValueRef function, kiln_extent extent,
                      const kiln_vector_options *options)
{
    shapes->options = *options;
    shapes->extent = extent;
    shapes->layout = LLVMGetModuleDataLayout(LLVMGetGlobalParent(function));
    shapes->by_value = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    kiln_flow_init(&shapes->flow, function);
    for (bool changed = true; changed;) {
        changed = false;
        for (unsigned i = 0; i < shapes->flow.count; i++)
            changed |= sweep_block(shapes, &shapes->flow.blocks[i]);
    }
    find_uneven_loops(shapes);
    guess_shares(shapes);
    shapes->bundles = g_hash_table_new_full(NULL, NULL, NULL, g_rc_box_release);
    if (extent == KILN_ACROSS_LANES)
        kiln_find_bundles(shapes);
}

void kiln_shapes_clear(kiln_shapes *shapes)
{
    kiln_flow_clear(&shapes->flow);
    g_hash_table_unref(shapes->by_value);
    g_hash_table_unref(shapes->bundles);
}
