/* Decides whether to vectorise a function, and how many registers' worth of lanes to interleave. */
#include "jit/ir/builtins.h"
#include "jit/ir/reductions.h"
#include "jit/vectorise/bundles.h"
#include "jit/vectorise/emit.h"
#include "jit/vectorise/shim.h"

#include <math.h>
#include <stdlib.h>

/* Costs are in simple instructions. */
static const double math_cost = 20, division_cost = 5;
static const double gather_cost = 2.5, strided_cost = 1, lane_loop_cost = 3; /* for each lane */
/* In a loop whose length depends on data, lanes idle until the slowest is done. */
static const double idle_factor = 2;

static bool is_element(LLVMTypeRef type)
{
    switch (LLVMGetTypeKind(type)) {
    case LLVMVoidTypeKind:
    case LLVMIntegerTypeKind:
    case LLVMPointerTypeKind:
    case LLVMHalfTypeKind:
    case LLVMFloatTypeKind:
    case LLVMDoubleTypeKind:
        return true;
    default:
        return false;
    }
}

/* A pair from an intrinsic such as sadd.with.overflow, which is only taken apart. */
static bool is_pair(const kiln_shapes *shapes, LLVMValueRef value)
{
    return LLVMIsACallInst(value) && kiln_is_vector_call(shapes, value) &&
           LLVMGetTypeKind(LLVMTypeOf(value)) == LLVMStructTypeKind;
}

static bool has_vector_form(const kiln_shapes *shapes, LLVMValueRef instruction)
{
    if (LLVMIsAExtractValueInst(instruction))
        return is_pair(shapes, LLVMGetOperand(instruction, 0));
    for (int i = 0; i < LLVMGetNumOperands(instruction); i++)
        if (!is_element(LLVMTypeOf(LLVMGetOperand(instruction, i))))
            return false;
    return is_element(LLVMTypeOf(instruction)) || is_pair(shapes, instruction);
}

/* A lane that spins on a lock would wait for ever for a lane that holds it and is masked off. */
static bool may_spin(const kiln_block *block, LLVMValueRef instruction)
{
    bool observes = LLVMIsAAtomicRMWInst(instruction)
                        ? LLVMGetAtomicRMWBinOp(instruction) == LLVMAtomicRMWBinOpXchg ||
                              (block->loop && block->loop->divergent)
                        : LLVMIsALoadInst(instruction) && LLVMIsAtomic(instruction);
    return block->loop && observes && LLVMGetFirstUse(instruction);
}

LLVMValueRef kiln_vectorise_obstacle(const kiln_shapes *shapes)
{
    for (unsigned i = 0; i < shapes->flow.count; i++) {
        const kiln_block *block = &shapes->flow.blocks[i];
        KILN_EACH_INSTRUCTION (instruction, block->ref)
            if (LLVMIsAAllocaInst(instruction) || /* the lanes would share it */
                (!LLVMIsATerminatorInst(instruction) && !kiln_is_uniform(shapes, instruction) &&
                 (!has_vector_form(shapes, instruction) || may_spin(block, instruction))))
                return instruction;
    }
    return NULL;
}

bool kiln_vectorise_possible(LLVMValueRef function, const kiln_vector_options *options)
{
    /* With no assumptions, the most values vary. */
    kiln_vector_options general = *options;
    general.optimistic = false;
    g_auto(kiln_shapes) shapes;
    kiln_shapes_init(&shapes, function, KILN_ACROSS_LANES, &general);
    return !kiln_vectorise_obstacle(&shapes);
}

/* How many registers a vector of the analysed width takes. */
static double registers(const kiln_shapes *shapes, LLVMTypeRef type)
{
    if (!LLVMTypeIsSized(type))
        return 1;
    double bytes = (double)LLVMABISizeOfType(shapes->layout, type) * shapes->options.width;
    return fmax(1, bytes / shapes->options.isa.register_bytes);
}

static double scalar_cost(LLVMValueRef instruction)
{
    if (LLVMIsAPHINode(instruction) || LLVMIsAGetElementPtrInst(instruction))
        return 0;
    if (kiln_math_called(instruction))
        return math_cost;
    if (kiln_is_division(instruction) || kiln_ir_is(instruction, LLVMFDiv) ||
        kiln_ir_calls_intrinsic(instruction, "llvm.sqrt") || LLVMIsAAtomicRMWInst(instruction))
        return division_cost;
    return 1;
}

static double access_cost(const kiln_shapes *shapes, const kiln_block *block, LLVMValueRef access)
{
    kiln_shape address = kiln_shape_of(shapes, kiln_access_address(access));
    LLVMTypeRef type = kiln_access_type(access);
    if (address.kind != KILN_SHAPE_VARYING &&
        (uint64_t)llabs(address.stride) <= LLVMABISizeOfType(shapes->layout, type))
        return registers(shapes, type);
    const kiln_bundle *bundle = kiln_bundle_of(shapes, access);
    if (bundle)
        return shapes->options.width * gather_cost / bundle->count;
    bool strided = address.kind != KILN_SHAPE_VARYING && !kiln_block_is_masked(block);
    return shapes->options.width * (strided ? strided_cost : gather_cost);
}

static double vector_cost(const kiln_shapes *shapes, const kiln_block *block,
                          LLVMValueRef instruction)
{
    if (LLVMIsATerminatorInst(instruction))
        return block->divergent ? 4 : 1;
    if (kiln_shape_of(shapes, instruction).kind == KILN_SHAPE_LINEAR)
        return scalar_cost(instruction);
    if (kiln_is_plain_access(instruction))
        return access_cost(shapes, block, instruction);
    if (LLVMIsAPHINode(instruction))
        return block->joins ? registers(shapes, LLVMTypeOf(instruction)) : 0;
    if (kiln_calls_reduction(instruction, NULL) &&
        kiln_shape_of(shapes, LLVMGetOperand(instruction, 0)).stride == 0)
        return 2 * registers(shapes, LLVMTypeOf(LLVMGetOperand(instruction, 1)));
    if (kiln_is_combined_atomic(shapes, instruction))
        return 2 * scalar_cost(instruction);
    if (LLVMIsACallInst(instruction) ? !kiln_is_vector_call(shapes, instruction)
                                     : kiln_shim_has_effects(instruction))
        return shapes->options.width * fmax(lane_loop_cost, scalar_cost(instruction));
    return scalar_cost(instruction) * registers(shapes, LLVMTypeOf(instruction));
}

static bool ends_on_data(const kiln_shapes *shapes, const kiln_loop *loop)
{
    for (const kiln_block *block = loop->header; block <= loop->latch; block++) {
        if (!block->divergent || MAX(block->successors[0], block->successors[1]) <= loop->latch)
            continue;
        LLVMValueRef condition = LLVMGetCondition(LLVMGetBasicBlockTerminator(block->ref));
        if (kiln_shape_of(shapes, condition).kind == KILN_SHAPE_VARYING)
            return true;
    }
    return false;
}

static bool vector_wins(const kiln_shapes *shapes)
{
    g_autoptr(GHashTable) uneven = g_hash_table_new(NULL, NULL);
    double scalar = 0, vector = 0;
    for (unsigned i = 0; i < shapes->flow.count; i++) {
        const kiln_block *block = &shapes->flow.blocks[i];
        kiln_loop *loop = block->loop;
        if (loop && loop->header == block &&
            (g_hash_table_contains(uneven, loop->parent) || ends_on_data(shapes, loop)))
            g_hash_table_add(uneven, loop);
        double idling = g_hash_table_contains(uneven, loop) ? idle_factor : 1;
        KILN_EACH_INSTRUCTION (instruction, block->ref) {
            scalar +=
                kiln_block_frequency(block) * scalar_cost(instruction) * shapes->options.width;
            vector +=
                kiln_block_frequency(block) * vector_cost(shapes, block, instruction) * idling;
        }
    }
    return vector < scalar;
}

static double vector_registers(const kiln_shapes *shapes, LLVMValueRef value)
{
    if (!LLVMIsAInstruction(value) || kiln_shape_of(shapes, value).kind != KILN_SHAPE_VARYING)
        return 0;
    return registers(shapes, LLVMTypeOf(value));
}

/* The registers that stay occupied all round a loop: its phis, and what it reads from outside. */
static double held_registers(const kiln_shapes *shapes, const kiln_loop *loop)
{
    g_autoptr(GHashTable) counted = g_hash_table_new(NULL, NULL);
    double held = loop->divergent ? 2 : 0;
    KILN_EACH_PHI (phi, loop->header->ref)
        held += vector_registers(shapes, phi);
    for (const kiln_block *block = loop->header; block <= loop->latch; block++)
        KILN_EACH_INSTRUCTION (instruction, block->ref)
            for (int i = 0; i < LLVMGetNumOperands(instruction) && !LLVMIsAPHINode(instruction);
                 i++) {
                LLVMValueRef operand = LLVMGetOperand(instruction, i);
                double size = vector_registers(shapes, operand);
                if (size > 0 && !kiln_loop_contains(loop, kiln_block_of(shapes, operand)) &&
                    g_hash_table_add(counted, operand))
                    held += size;
            }
    return held;
}

/* Several vectors at once hide latency and share uniform work, but take registers, and time to
 * compile. */
static unsigned interleaving(const kiln_shapes *shapes)
{
    double size = 0, held = 1;
    for (unsigned i = 0; i < shapes->flow.count; i++) {
        const kiln_block *block = &shapes->flow.blocks[i];
        bool is_cold = kiln_block_is_cold(block);
        KILN_EACH_INSTRUCTION (instruction, block->ref)
            if (kiln_shape_of(shapes, instruction).kind != KILN_SHAPE_LINEAR && !is_cold)
                size += vector_cost(shapes, block, instruction);
    }
    for (unsigned i = 0; i < shapes->flow.loops->len; i++)
        held = fmax(held, held_registers(shapes, shapes->flow.loops->pdata[i]));

    double available = shapes->options.isa.mask_registers ? 32 : 16;
    /* Straight code has little uniform work to share, but a second vector still fills its stalls.
     */
    if (4 * held <= available && size <= (shapes->flow.loops->len ? 150 : 40))
        return 4;
    return 2 * held <= available && size <= 300 ? 2 : 1;
}

unsigned kiln_vectorise_width(LLVMValueRef function, const kiln_vector_options *options)
{
    g_auto(kiln_shapes) shapes;
    kiln_shapes_init(&shapes, function, KILN_ACROSS_LANES, options);
    return vector_wins(&shapes) ? options->width * interleaving(&shapes) : 1;
}
