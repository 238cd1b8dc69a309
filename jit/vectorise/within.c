/* Lays vectors within each work-item, where its own data is adjacent and its neighbours' is far
 * away. LLVM's vectorisers do that to a copy, which is kept if it is clearly the cheaper.
 *
 *   before:  for (j = 0; j < n; j++)      y[i * n + j] = x[i * n + j];
 *   after:   for (j = 0; j < n; j += 16)  y[i * n + j ...] = x[i * n + j ...]; */
#include "jit/ir/ir.h"
#include "jit/ir/shim.h"
#include "jit/vectorise/advance.h"
#include "jit/vectorise/bundles.h"
#include "jit/vectorise/cost.h"
#include "jit/vectorise/emit.h"
#include "jit/vectorise/shim.h"

#include <math.h>

/* The choice matters most where loops are long. */
static const double trips_per_loop = 64;
/* The copy may cost this share of the alternative. */
static const double clear_win = 0.7;

/* A loop's latch must be its exit, which splitting edges took away. */
static const char passes[] =
    "simplifycfg,loop(indvars),loop-vectorize,early-cse,simplifycfg,slp-vectorizer,"
    "instcombine<no-verify-fixpoint>,adce," KILN_VECTORISE_PREPARATION;

static double weight_of(const kiln_block *block)
{
    return pow(trips_per_loop, block->loop ? MIN(block->loop->depth, 8) : 0);
}

/* ---- Whether to try, which takes a few milliseconds */

/* A sum of floats keeps its order, unless the program has waived that. */
static bool carries_ordered_float(const kiln_loop *loop)
{
    KILN_EACH_PHI (phi, loop->header->ref) {
        LLVMValueRef next = kiln_loop_next_value(loop, phi);
        if (kiln_ir_is_real(LLVMTypeOf(phi)) && LLVMIsAInstruction(next) &&
            !LLVMIsALoadInst(next) && !LLVMIsAPHINode(next) &&
            !(LLVMCanValueUseFastMathFlags(next) &&
              LLVMGetFastMathFlags(next) & LLVMFastMathAllowReassoc))
            return true;
    }
    return false;
}

/* Whether the loop is an innermost one, in which most accesses go on to the next element. */
static bool walks_along_rows(const kiln_shapes *shapes, const kiln_loop *loop)
{
    int lead = 0;
    for (const kiln_block *block = loop->header; block <= loop->latch; block++)
        KILN_EACH_INSTRUCTION (instruction, block->ref) {
            bool is_access = kiln_is_plain_access(instruction);
            if (block->loop != loop || (!is_access && kiln_shim_touches_memory(instruction)))
                return false;
            if (is_access) {
                int64_t advance = kiln_advance_of(shapes, loop, kiln_access_address(instruction));
                lead += advance == kiln_access_bytes(shapes, instruction) ? 1 : -1;
            }
        }
    return lead > 0 && !carries_ordered_float(loop);
}

/* How many fields of one record the block stores, if they fill a bundle; otherwise 1. */
static unsigned fields_stored(const kiln_shapes *shapes, const kiln_block *block)
{
    unsigned most = 1;
    KILN_EACH_INSTRUCTION (store, block->ref) {
        const kiln_bundle *bundle = LLVMIsAStoreInst(store) ? kiln_bundle_of(shapes, store) : NULL;
        if (bundle && bundle->count * kiln_access_bytes(shapes, store) >= KILN_BUNDLE_BYTES)
            most = MAX(most, bundle->count);
    }
    return most;
}

typedef struct {
    double scalar, lane, at_best;
} outlook;

static outlook outlook_of(const kiln_shapes *shapes)
{
    const kiln_flow *flow = &shapes->flow;
    outlook total = {0};
    bool walks = false;
    for (const kiln_block *block = flow->blocks; block < flow->blocks + flow->count; block++) {
        if (block->loop && block->loop->header == block)
            walks = walks_along_rows(shapes, block->loop);
        kiln_costs costs = kiln_costs_of(shapes, block);
        total.scalar += weight_of(block) * costs.scalar;
        total.lane += weight_of(block) * costs.lane;
        total.at_best +=
            weight_of(block) * costs.scalar /
            (walks ? shapes->options.isa.register_bytes / 4 : fields_stored(shapes, block));
        walks &= block->loop && block != block->loop->latch;
    }
    return total;
}

/* ---- What LLVM made of it */

static unsigned lanes_of(LLVMValueRef instruction)
{
    LLVMTypeRef type =
        LLVMTypeOf(LLVMIsAStoreInst(instruction) ? LLVMGetOperand(instruction, 0) : instruction);
    return LLVMGetTypeKind(type) == LLVMVectorTypeKind ? LLVMGetVectorSize(type) : 1;
}

static unsigned widest_in(const kiln_loop *loop)
{
    unsigned lanes = 1;
    for (const kiln_block *block = loop->header; block <= loop->latch; block++)
        KILN_EACH_INSTRUCTION (instruction, block->ref)
            lanes = MAX(lanes, lanes_of(instruction));
    return lanes;
}

static double cost_of_block(const kiln_block *block)
{
    double cost = 0;
    KILN_EACH_INSTRUCTION (instruction, block->ref) {
        bool by_lane = kiln_ir_calls_intrinsic(instruction, "llvm.masked.gather") ||
                       kiln_ir_calls_intrinsic(instruction, "llvm.masked.scatter");
        cost += by_lane ? KILN_GATHER_COST * lanes_of(LLVMGetOperand(instruction, 0))
                        : kiln_scalar_cost(instruction);
    }
    return cost;
}

/* A vector loop is followed by narrower ones, which take only what it leaves over. */
static double cost_with(LLVMValueRef copy)
{
    g_auto(kiln_flow) flow;
    kiln_flow_init(&flow, copy);
    double cost = 0, share = 1;
    unsigned last_lanes = 1;
    for (const kiln_block *block = flow.blocks; block < flow.blocks + flow.count; block++) {
        const kiln_loop *loop = block->loop;
        bool vectorised = loop && kiln_shim_was_vectorised(loop->latch->ref);
        if (vectorised && loop->header == block) {
            unsigned lanes = widest_in(loop);
            share = lanes < last_lanes ? 0 : 1.0 / lanes;
            last_lanes = lanes;
        }
        cost += weight_of(block) * (vectorised ? share : 1) * cost_of_block(block);
    }
    return cost;
}

/* One vector a trip suits short loops too. Any hint that asks for vectors would let LLVM reorder
 * sums of floats. */
static LLVMValueRef copy_for_llvm(LLVMValueRef function, const kiln_vector_isa *isa)
{
    LLVMValueRef copy = kiln_ir_clone_function(function);
    g_autofree char *bits = g_strdup_printf("%u", 8 * isa->register_bytes);
    LLVMAddTargetDependentFunctionAttr(copy, "prefer-vector-width", bits);
    g_auto(kiln_flow) flow;
    kiln_flow_init(&flow, copy);
    for (unsigned i = 0; i < flow.loops->len; i++)
        kiln_shim_hint_loop(((kiln_loop *)flow.loops->pdata[i])->latch->ref,
                            "llvm.loop.interleave.count", 1);
    return copy;
}

kiln_status kiln_vectorise_within(kiln_unit *unit, LLVMValueRef function,
                                  const kiln_vector_options *options, bool across,
                                  LLVMValueRef *better)
{
    g_auto(kiln_shapes) shapes;
    kiln_shapes_init(&shapes, function, KILN_ACROSS_LANES, options);
    *better = NULL;
    outlook costs = outlook_of(&shapes);
    across = across && !kiln_vectorise_obstacle(&shapes);
    double to_beat = clear_win * (across ? fmin(costs.lane, costs.scalar) : costs.scalar);
    if (costs.at_best >= to_beat)
        return KILN_OK;
    LLVMValueRef copy = copy_for_llvm(function, &options->isa);
    KILN_TRY(kiln_unit_run_on(unit, copy, passes));
    if (cost_with(copy) < to_beat)
        *better = copy;
    else
        LLVMDeleteFunction(copy);
    return KILN_OK;
}
