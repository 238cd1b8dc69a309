/* Decides whether to vectorise a function, and how many registers' worth of lanes to interleave. */
#include "jit/vectorise/cost.h"

#include "jit/ir/builtins.h"
#include "jit/ir/reductions.h"
#include "jit/vectorise/bundles.h"
#include "jit/vectorise/emit.h"
#include "jit/vectorise/shim.h"

#include <math.h>
#include <stdlib.h>

static const double math_cost = 20, division_cost = 5, double_product_cost = 18;
/* For each lane. No x86 gathers or scatters anything narrower than 32 bits. */
static const double strided_cost = 1, lane_loop_cost = 3, scatter_cost = 4, narrow_cost = 4.5;
/* In a loop whose length depends on data, lanes idle until the slowest is done. */
static const double idle_factor = 2;
/* A processor runs more scalar instructions at once than vector ones. */
static const double scalar_discount = 0.8;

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

double kiln_scalar_cost(LLVMValueRef instruction)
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
        return shapes->options.width * KILN_GATHER_COST / bundle->count;
    if (address.kind != KILN_SHAPE_VARYING && !kiln_block_is_masked(block))
        return shapes->options.width * strided_cost;
    if (LLVMABISizeOfType(shapes->layout, type) < 4)
        return shapes->options.width * narrow_cost;
    return shapes->options.width * (LLVMIsAStoreInst(access) ? scatter_cost : KILN_GATHER_COST);
}

/* Carries pass between the halves of such integers one lane at a time. */
static bool is_wide_arithmetic(LLVMValueRef instruction)
{
    LLVMTypeRef type = LLVMTypeOf(instruction);
    return LLVMGetTypeKind(type) == LLVMIntegerTypeKind && LLVMGetIntTypeWidth(type) > 64 &&
           (kiln_ir_is(instruction, LLVMAdd) || kiln_ir_is(instruction, LLVMSub) ||
            kiln_ir_is(instruction, LLVMMul) || kiln_is_division(instruction));
}

static double vector_cost(const kiln_shapes *shapes, const kiln_block *block,
                          LLVMValueRef instruction)
{
    if (LLVMIsATerminatorInst(instruction))
        return block->divergent ? 4 : 1;
    if (kiln_shape_of(shapes, instruction).kind == KILN_SHAPE_LINEAR)
        return kiln_scalar_cost(instruction);
    if (kiln_is_plain_access(instruction))
        return access_cost(shapes, block, instruction);
    if (LLVMIsAPHINode(instruction))
        return block->joins ? registers(shapes, LLVMTypeOf(instruction)) : 0;
    if (kiln_calls_reduction(instruction, NULL) &&
        kiln_shape_of(shapes, LLVMGetOperand(instruction, 0)).stride == 0)
        return 2 * registers(shapes, LLVMTypeOf(LLVMGetOperand(instruction, 1)));
    if (kiln_is_combined_atomic(shapes, instruction))
        return 2 * kiln_scalar_cost(instruction);
    if (kiln_shim_is_double_product(instruction))
        return double_product_cost * registers(shapes, LLVMTypeOf(instruction)) / 2;
    if (is_wide_arithmetic(instruction))
        return shapes->options.width * (lane_loop_cost + kiln_scalar_cost(instruction));
    if (LLVMIsACallInst(instruction) ? !kiln_is_vector_call(shapes, instruction)
                                     : kiln_shim_has_effects(instruction))
        return shapes->options.width * fmax(lane_loop_cost, kiln_scalar_cost(instruction));
    return kiln_scalar_cost(instruction) * registers(shapes, LLVMTypeOf(instruction));
}

kiln_costs kiln_costs_of(const kiln_shapes *shapes, const kiln_block *block)
{
    kiln_costs costs = {0};
    KILN_EACH_INSTRUCTION (instruction, block->ref) {
        costs.scalar += kiln_scalar_cost(instruction);
        costs.lane += vector_cost(shapes, block, instruction) / shapes->options.width;
    }
    /* A vector runs the block if any lane does. */
    costs.scalar *= block->share;
    costs.lane *= fmin(1, block->share * shapes->options.width);
    costs.lane *= block->loop && block->loop->uneven ? idle_factor : 1;
    return costs;
}

static bool vector_wins(const kiln_shapes *shapes)
{
    double gain = 0;
    for (unsigned i = 0; i < shapes->flow.count; i++) {
        kiln_costs costs = kiln_costs_of(shapes, &shapes->flow.blocks[i]);
        gain += kiln_block_frequency(&shapes->flow.blocks[i]) *
                (scalar_discount * costs.scalar - costs.lane);
    }
    return gain > 0;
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
static unsigned best_width(const kiln_shapes *shapes)
{
    unsigned width = shapes->options.width;
    double size = 0, of_doubles = 0, held = 1;
    for (unsigned i = 0; i < shapes->flow.count; i++) {
        const kiln_block *block = &shapes->flow.blocks[i];
        bool is_cold = kiln_block_is_cold(block);
        KILN_EACH_INSTRUCTION (instruction, block->ref) {
            if (kiln_shape_of(shapes, instruction).kind == KILN_SHAPE_LINEAR || is_cold)
                continue;
            double cost = vector_cost(shapes, block, instruction);
            size += cost;
            of_doubles += LLVMGetTypeKind(LLVMTypeOf(instruction)) == LLVMDoubleTypeKind ? cost : 0;
        }
    }
    for (unsigned i = 0; i < shapes->flow.loops->len; i++)
        held = fmax(held, held_registers(shapes, shapes->flow.loops->pdata[i]));

    double available = shapes->options.isa.mask_registers ? 32 : 16;
    bool loops = shapes->flow.loops->len;
    /* Sixteen doubles take two registers, and many such would be spilled. Fewer than eight lanes
     * lose more than they save. */
    if (width == 16 && of_doubles > size / 2 && (loops ? held > available : size > 150))
        return width / 2;
    /* Straight code has little uniform work to share, but a second vector still fills stalls. */
    if (4 * held <= available && size <= (loops ? 150 : 40))
        return 4 * width;
    return 2 * held <= available && size <= 300 ? 2 * width : width;
}

unsigned kiln_vectorise_width(LLVMValueRef function, const kiln_vector_options *options)
{
    g_auto(kiln_shapes) shapes;
    kiln_shapes_init(&shapes, function, KILN_ACROSS_LANES, options);
    return vector_wins(&shapes) ? best_width(&shapes) : 1;
}
