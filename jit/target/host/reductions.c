/* Holds reductions back until a thread has run its chunk of groups.
 *
 * A destination that follows from the arguments alone has a register of lanes, which the loops over
 * work-items carry, and a total in memory for the code that runs outside them. The others share a
 * cache for each kind (partials/library.c). A sum of floats is a double there, and its lanes are
 * emptied into doubles before they grow enough to lose much.
 *
 *   before:  call @kiln_reduce_add_i32.v32(ptr %sum, <32 x i32> %x)
 *   after:   %lanes += %x[0:16] + %x[16:32]
 *            and after the last group:  atomicrmw add ptr %sum, (%total + the sum of %lanes) */
#include "jit/ir/reductions.h"
#include "common/cpu_abi.h"
#include "jit/target/host/host.h"
#include "jit/target/partials/library.h"
#include "jit/target/partials/partials.h"
#include "jit/vectorise/shim.h"

#include <llvm-c/DebugInfo.h>
#include <stdlib.h>
#include <string.h>

/* How far a destination is followed back towards the arguments. */
enum { MAX_DEPTH = 8 };
/* How many additions a lane of floats takes. Converting each would slow a dot product by a fifth.
 */
enum { FLOAT_TURNS = 64 };
/* A holder's parts in the block of lanes, in registers. The last two are for sums of floats. */
typedef enum { HELD = 0, RECENT = 2, TURNS = 3, PARTS = 4 } part;
/* LLVM's encoding of memory(inaccessiblemem: readwrite). */
enum { HIDDEN_MEMORY = 0xc };

typedef struct {
    kiln_reduction reduction;
    LLVMValueRef destination; /* in the item function; NULL for a cache */
    uint64_t lanes_offset, totals_offset;
} holder;

struct kiln_host_reductions {
    uint64_t lanes_bytes, totals_bytes;
    LLVMValueRef flush; /* void (args, lanes, totals, range) */
    unsigned count, sums_taken;
    holder holders[];
};

static LLVMTypeRef held_as(const kiln_host_kernel *k, const holder *h)
{
    bool rounds = h->reduction.operation == LLVMAtomicRMWBinOpFAdd;
    return rounds ? LLVMDoubleTypeInContext(k->unit->context) : h->reduction.type;
}

static unsigned lane_count(const kiln_host_kernel *k, const holder *h)
{
    return k->isa.register_bytes / LLVMABISizeOfType(k->layout, h->reduction.type);
}

static LLVMTypeRef lanes_type(const kiln_host_kernel *k, const holder *h)
{
    return LLVMVectorType(held_as(k, h), lane_count(k, h));
}

static LLVMValueRef kind_of(const kiln_host_kernel *k, const holder *h)
{
    return kiln_partials_kind(h->reduction, held_as(k, h));
}

/* Combines the halves of a vector until that many lanes are left. One lane is a scalar. */
static LLVMValueRef fold(const kiln_host_kernel *k, const holder *h, LLVMValueRef values,
                         unsigned lanes)
{
    LLVMBuilderRef builder = k->unit->builder;
    for (unsigned half = kiln_ir_lanes(LLVMTypeOf(values)) / 2; half >= lanes; half /= 2) {
        LLVMValueRef low = kiln_ir_slice(builder, values, NULL, 0, half);
        LLVMValueRef high = kiln_ir_slice(builder, values, NULL, half, half);
        values = kiln_reduction_combine(builder, h->reduction.operation, low, high);
    }
    return lanes == 1 ? kiln_ir_lane(builder, values, 0) : values;
}

static LLVMValueRef convert(const kiln_host_kernel *k, LLVMValueRef value, LLVMTypeRef type)
{
    return LLVMTypeOf(value) == type ? value : LLVMBuildFPCast(k->unit->builder, value, type, "");
}

static bool is_widened(const kiln_host_kernel *k, const holder *h)
{
    return held_as(k, h) != h->reduction.type;
}

static LLVMValueRef part_of(const kiln_host_kernel *k, const holder *h, LLVMValueRef lanes,
                            part which)
{
    return kiln_host_offset(k, lanes, h->lanes_offset + (uint64_t)which * k->isa.register_bytes);
}

static void accumulate(const kiln_host_kernel *k, const holder *h, LLVMValueRef address,
                       LLVMValueRef value)
{
    LLVMBuilderRef builder = k->unit->builder;
    LLVMValueRef old = LLVMBuildLoad2(builder, LLVMTypeOf(value), address, "");
    LLVMBuildStore(builder, kiln_reduction_combine(builder, h->reduction.operation, old, value),
                   address);
}

static LLVMTypeRef recent_type(const kiln_host_kernel *k, const holder *h)
{
    return LLVMVectorType(h->reduction.type, lane_count(k, h));
}

static void clear_recent(const kiln_host_kernel *k, const holder *h, LLVMValueRef lanes)
{
    LLVMBuildStore(k->unit->builder,
                   kiln_reduction_identity(h->reduction.operation, recent_type(k, h)),
                   part_of(k, h, lanes, RECENT));
    LLVMBuildStore(k->unit->builder, kiln_host_int(k, FLOAT_TURNS), part_of(k, h, lanes, TURNS));
}

static void empty_recent(const kiln_host_kernel *k, const holder *h, LLVMValueRef lanes)
{
    LLVMValueRef recent =
        LLVMBuildLoad2(k->unit->builder, recent_type(k, h), part_of(k, h, lanes, RECENT), "");
    accumulate(k, h, part_of(k, h, lanes, HELD), convert(k, recent, lanes_type(k, h)));
    clear_recent(k, h, lanes);
}

/* ---- Finding the destinations */

static bool follows_from_arguments(const kiln_host_kernel *k, LLVMValueRef value, unsigned depth)
{
    if (LLVMIsAConstant(value) || value == LLVMGetParam(k->item, KILN_FRAME_ARGS))
        return true;
    if (depth == MAX_DEPTH || !(kiln_host_is_invariant(value) || LLVMIsAGetElementPtrInst(value) ||
                                LLVMIsACastInst(value) || LLVMIsABinaryOperator(value) ||
                                LLVMIsAICmpInst(value) || LLVMIsASelectInst(value)))
        return false;
    for (int i = 0; i < LLVMGetNumOperands(value); i++)
        if (!follows_from_arguments(k, LLVMGetOperand(value, i), depth + 1))
            return false;
    return true;
}

static holder *find_holder(kiln_host_reductions *all, kiln_reduction reduction,
                           LLVMValueRef destination)
{
    holder *h = all->holders;
    while (h < all->holders + all->count &&
           (h->destination != destination || h->reduction.type != reduction.type ||
            h->reduction.operation != reduction.operation))
        h++;
    return h;
}

static holder *holder_for(const kiln_host_kernel *k, kiln_reduction reduction,
                          LLVMValueRef destination)
{
    kiln_host_reductions *all = k->reductions;
    holder *h = find_holder(all, reduction, destination);
    if (h == all->holders + all->count) {
        all->count++;
        *h = (holder){reduction, destination, all->lanes_bytes, all->totals_bytes};
        all->lanes_bytes += destination ? PARTS * k->isa.register_bytes : 0;
        all->totals_bytes += destination ? sizeof(uint64_t) : sizeof(kiln_partial_cache);
    }
    return h;
}

/* The callee's name comes to hold the holder's number, which no optimisation can then confuse. */
static void bind(const kiln_host_kernel *k, LLVMValueRef call, const holder *h)
{
    g_autofree char *name =
        g_strdup_printf("%s.%td", kiln_ir_callee_name(call), h - k->reductions->holders);
    kiln_ir_build_before(k->unit->builder, call);
    LLVMValueRef bound =
        kiln_ir_call(k->unit->builder, name, LLVMTypeOf(call),
                     KILN_VALUES(LLVMConstNull(k->pointer), LLVMGetOperand(call, 1)));
    LLVMValueRef callee = LLVMGetCalledValue(bound);
    kiln_ir_add_attribute(callee, LLVMAttributeFunctionIndex, "memory", HIDDEN_MEMORY);
    kiln_ir_add_attribute(callee, LLVMAttributeFunctionIndex, "nounwind", 0);
    kiln_ir_add_attribute(callee, LLVMAttributeFunctionIndex, "willreturn", 0);
    LLVMInstructionEraseFromParent(call);
}

static const holder *holder_of(const kiln_host_kernel *k, LLVMValueRef call,
                               kiln_reduction reduction)
{
    const char *suffix = strchr(kiln_ir_callee_name(call), '.');
    if (suffix && g_ascii_isdigit(suffix[1]))
        return &k->reductions->holders[strtoul(suffix + 1, NULL, 10)];
    return find_holder(k->reductions, reduction, NULL);
}

/* ---- The flush */

enum { FLUSH_ARGS, FLUSH_LANES, FLUSH_TOTALS, FLUSH_RANGE };

static LLVMValueRef recompute(const kiln_host_kernel *k, LLVMValueRef value)
{
    if (!LLVMIsAInstruction(value))
        return LLVMIsAConstant(value) ? value : LLVMGetParam(k->reductions->flush, FLUSH_ARGS);
    LLVMValueRef copy = LLVMInstructionClone(value);
    for (int i = 0; i < LLVMGetNumOperands(value); i++)
        LLVMSetOperand(copy, i, recompute(k, LLVMGetOperand(value, i)));
    LLVMInsertIntoBuilder(k->unit->builder, copy);
    LLVMInstructionSetDebugLoc(copy, NULL);
    return copy;
}

/* Adds to one of the launch's sums and goes to after. Building goes on where it has none. */
static void try_launch_sum(const kiln_host_kernel *k, LLVMValueRef destination, LLVMValueRef total,
                           LLVMBasicBlockRef after)
{
    LLVMBuilderRef builder = k->unit->builder;
    LLVMValueRef range = LLVMGetParam(k->reductions->flush, FLUSH_RANGE);
    LLVMValueRef sums = LLVMBuildLoad2(
        builder, k->pointer, kiln_host_offset(k, range, offsetof(kiln_cpu_range, sums)), "");
    LLVMBasicBlockRef shared = LLVMInsertBasicBlockInContext(k->unit->context, after, "");
    LLVMBasicBlockRef alone = LLVMInsertBasicBlockInContext(k->unit->context, after, "");
    LLVMBuildCondBr(builder, LLVMBuildIsNull(builder, sums, ""), alone, shared);

    LLVMPositionBuilderAtEnd(builder, shared);
    LLVMValueRef sum =
        kiln_host_offset(k, sums, k->reductions->sums_taken++ * sizeof(kiln_cpu_sum));
    LLVMSetOrdering(LLVMBuildStore(builder, destination, sum), LLVMAtomicOrderingMonotonic);
    kiln_reduction_commit(builder, LLVMAtomicRMWBinOpFAdd,
                          kiln_host_offset(k, sum, offsetof(kiln_cpu_sum, value)), total);
    LLVMBuildBr(builder, after);
    LLVMPositionBuilderAtEnd(builder, alone);
}

/* A destination that gained nothing is left alone: it may be NULL. */
static void flush_total(const kiln_host_kernel *k, const holder *h, LLVMValueRef address)
{
    LLVMBuilderRef builder = k->unit->builder;
    LLVMValueRef flush = k->reductions->flush;
    LLVMAtomicRMWBinOp operation = h->reduction.operation;
    if (is_widened(k, h))
        empty_recent(k, h, LLVMGetParam(flush, FLUSH_LANES));
    LLVMValueRef lanes = part_of(k, h, LLVMGetParam(flush, FLUSH_LANES), HELD);
    LLVMValueRef total = fold(k, h, LLVMBuildLoad2(builder, lanes_type(k, h), lanes, ""), 1);
    total = kiln_reduction_combine(builder, operation, total,
                                   LLVMBuildLoad2(builder, held_as(k, h), address, ""));

    LLVMValueRef bits = kiln_partials_bits(builder, total);
    LLVMValueRef nothing =
        kiln_partials_bits(builder, kiln_reduction_identity(operation, held_as(k, h)));
    LLVMBasicBlockRef gained = LLVMAppendBasicBlockInContext(k->unit->context, flush, "");
    LLVMBasicBlockRef after = LLVMAppendBasicBlockInContext(k->unit->context, flush, "");
    LLVMBuildCondBr(builder, LLVMBuildICmp(builder, LLVMIntNE, bits, nothing, ""), gained, after);
    LLVMPositionBuilderAtEnd(builder, gained);
    LLVMValueRef destination = recompute(k, h->destination);
    if (is_widened(k, h) && k->reductions->sums_taken < KILN_CPU_SUMS)
        try_launch_sum(k, destination, total, after);
    kiln_reduction_commit(builder, operation, destination, convert(k, total, h->reduction.type));
    LLVMBuildBr(builder, after);
    LLVMPositionBuilderAtEnd(builder, after);
}

static void build_flush(const kiln_host_kernel *k)
{
    kiln_unit *unit = k->unit;
    LLVMTypeRef type =
        LLVMFunctionType(LLVMVoidTypeInContext(unit->context),
                         KILN_TYPES(k->pointer, k->pointer, k->pointer, k->pointer), false);
    LLVMValueRef flush = k->reductions->flush = LLVMAddFunction(unit->module, "flush", type);
    LLVMSetLinkage(flush, LLVMInternalLinkage);
    kiln_ir_add_attribute(flush, LLVMAttributeFunctionIndex, "alwaysinline", 0);
    LLVMPositionBuilderAtEnd(unit->builder,
                             LLVMAppendBasicBlockInContext(unit->context, flush, ""));
    LLVMSetCurrentDebugLocation2(unit->builder, NULL);
    for (unsigned i = 0; i < k->reductions->count; i++) {
        const holder *h = &k->reductions->holders[i];
        LLVMValueRef address =
            kiln_host_offset(k, LLVMGetParam(flush, FLUSH_TOTALS), h->totals_offset);
        if (h->destination)
            flush_total(k, h, address);
        else
            kiln_partials_call(unit, "cache_flush", KILN_VALUES(kind_of(k, h), address));
    }
    LLVMBuildRetVoid(unit->builder);
}

void kiln_host_find_reductions(kiln_host_kernel *k)
{
    unsigned calls = 0;
    KILN_EACH_INSTRUCTION_IN (instruction, k->item)
        calls += kiln_calls_reduction(instruction, NULL);
    if (!calls)
        return;
    k->reductions = g_malloc0(sizeof *k->reductions + calls * sizeof(holder));
    KILN_EACH_INSTRUCTION_IN (call, k->item) {
        kiln_reduction reduction;
        if (!kiln_calls_reduction(call, &reduction))
            continue;
        if (follows_from_arguments(k, LLVMGetOperand(call, 0), 0))
            bind(k, call, holder_for(k, reduction, LLVMGetOperand(call, 0)));
        else
            holder_for(k, reduction, NULL);
    }
    build_flush(k);
}

/* ---- Lowering */

static void add_to_lanes(const kiln_host_kernel *k, const holder *h, LLVMValueRef call,
                         LLVMValueRef values)
{
    LLVMBuilderRef builder = k->unit->builder;
    LLVMValueRef lanes = kiln_host_frame(k, KILN_FRAME_LANES);
    accumulate(k, h, part_of(k, h, lanes, is_widened(k, h) ? RECENT : HELD), values);
    if (!is_widened(k, h))
        return;
    LLVMValueRef turns = part_of(k, h, lanes, TURNS);
    LLVMValueRef left =
        LLVMBuildSub(builder, LLVMBuildLoad2(builder, k->i64, turns, ""), kiln_host_int(k, 1), "");
    LLVMBuildStore(builder, left, turns);

    LLVMBasicBlockRef before = LLVMGetInstructionParent(call), after = kiln_shim_split_before(call);
    LLVMBasicBlockRef full = LLVMInsertBasicBlockInContext(k->unit->context, after, "");
    LLVMInstructionEraseFromParent(LLVMGetBasicBlockTerminator(before));
    LLVMPositionBuilderAtEnd(builder, before);
    LLVMBuildCondBr(builder, LLVMBuildIsNull(builder, left, ""), full, after);
    LLVMPositionBuilderAtEnd(builder, full);
    empty_recent(k, h, lanes);
    LLVMBuildBr(builder, after);
}

static void lower(const kiln_host_kernel *k, LLVMValueRef call, const holder *h, bool inlined)
{
    LLVMValueRef values = LLVMGetOperand(call, 1);
    if (h->destination && inlined && kiln_ir_lanes(LLVMTypeOf(values)) >= lane_count(k, h)) {
        add_to_lanes(k, h, call, fold(k, h, values, lane_count(k, h)));
        return;
    }
    LLVMValueRef value = convert(k, fold(k, h, values, 1), held_as(k, h));
    LLVMValueRef address =
        kiln_host_offset(k, kiln_host_frame(k, KILN_FRAME_TOTALS), h->totals_offset);
    if (h->destination)
        accumulate(k, h, address, value);
    else
        kiln_partials_call(k->unit, "cache_add",
                           KILN_VALUES(kind_of(k, h), address, LLVMGetOperand(call, 0),
                                       kiln_partials_bits(k->unit->builder, value)));
}

void kiln_host_lower_reductions(const kiln_host_kernel *k, LLVMValueRef function, bool inlined)
{
    if (!k->reductions)
        return;
    KILN_EACH_INSTRUCTION_IN (call, function) {
        kiln_reduction reduction;
        if (!kiln_calls_reduction(call, &reduction))
            continue;
        kiln_ir_build_before(k->unit->builder, call);
        lower(k, call, holder_of(k, call, reduction), inlined);
        LLVMInstructionEraseFromParent(call);
    }
}

/* ---- In the function that the driver calls */

static LLVMValueRef new_block(const kiln_host_kernel *k, uint64_t bytes)
{
    LLVMValueRef block = LLVMBuildAlloca(k->unit->builder, LLVMArrayType2(k->i8, bytes), "");
    LLVMSetAlignment(block, 2 * k->isa.register_bytes);
    return block;
}

void kiln_host_start_reductions(const kiln_host_kernel *k, LLVMValueRef *frame)
{
    LLVMBuilderRef builder = k->unit->builder;
    frame[KILN_FRAME_LANES] = frame[KILN_FRAME_TOTALS] = LLVMGetPoison(k->pointer);
    if (!k->reductions)
        return;
    frame[KILN_FRAME_LANES] = new_block(k, k->reductions->lanes_bytes);
    frame[KILN_FRAME_TOTALS] = new_block(k, k->reductions->totals_bytes);
    for (unsigned i = 0; i < k->reductions->count; i++) {
        const holder *h = &k->reductions->holders[i];
        LLVMAtomicRMWBinOp operation = h->reduction.operation;
        LLVMValueRef total = kiln_host_offset(k, frame[KILN_FRAME_TOTALS], h->totals_offset);
        if (!h->destination) {
            LLVMBuildMemSet(builder, total, LLVMConstNull(k->i8),
                            kiln_host_int(k, offsetof(kiln_partial_cache, values)),
                            _Alignof(kiln_partial_cache));
            continue;
        }
        LLVMBuildStore(builder, kiln_reduction_identity(operation, held_as(k, h)), total);
        LLVMBuildStore(builder, kiln_reduction_identity(operation, lanes_type(k, h)),
                       part_of(k, h, frame[KILN_FRAME_LANES], HELD));
        if (is_widened(k, h))
            clear_recent(k, h, frame[KILN_FRAME_LANES]);
    }
}

void kiln_host_finish_reductions(const kiln_host_kernel *k, const LLVMValueRef *frame)
{
    if (k->reductions)
        LLVMBuildCall2(k->unit->builder, LLVMGlobalGetValueType(k->reductions->flush),
                       k->reductions->flush,
                       KILN_VALUES(frame[KILN_FRAME_ARGS], frame[KILN_FRAME_LANES],
                                   frame[KILN_FRAME_TOTALS], frame[KILN_FRAME_RANGE]),
                       "");
}
