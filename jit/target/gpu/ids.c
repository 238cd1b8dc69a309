/* Answers work-item queries from the hardware's ids and the entry's kiln_gpu_range.
 *
 *   before:  %id = call i64 @kiln_global_id(i32 0)
 *   after:   %id = first_item[0] + zext(ctaid.x * local_size[0] + tid.x)
 *
 * Ids within one grid fit in 31 bits. Each promise of the variant removes a term or narrows it. */
#include "common/gpu_abi.h"
#include "jit/ir/builtins.h"
#include "jit/ir/ir.h"
#include "jit/target/gpu/passes.h"

#include <string.h>

typedef struct {
    kiln_unit *unit;
    const kiln_gpu *gpu;
    const kiln_gpu_kernel *kernel;
    unsigned dim;
} query;

static LLVMTypeRef int_type(const query *q, unsigned bits)
{
    return LLVMIntTypeInContext(q->unit->context, bits);
}

static LLVMValueRef widen(const query *q, LLVMValueRef value)
{
    return LLVMBuildZExtOrBitCast(q->unit->builder, value, int_type(q, 64), "");
}

static void bound(const query *q, LLVMValueRef value, uint64_t least, uint64_t most)
{
    LLVMContextRef context = q->unit->context;
    LLVMMetadataRef ends[] = {
        LLVMValueAsMetadata(LLVMConstInt(LLVMTypeOf(value), least, false)),
        LLVMValueAsMetadata(LLVMConstInt(LLVMTypeOf(value), most + 1, false))};
    LLVMSetMetadata(value, LLVMGetMDKindIDInContext(context, "range", strlen("range")),
                    LLVMMetadataAsValue(context, LLVMMDNodeInContext2(context, ends, 2)));
}

/* Reads the low bits of a field of the range. */
static LLVMValueRef load(const query *q, size_t offset, unsigned bits, uint64_t least,
                         uint64_t most)
{
    LLVMValueRef range = LLVMGetLastParam(q->kernel->function);
    LLVMValueRef field =
        LLVMBuildInBoundsGEP2(q->unit->builder, int_type(q, 8), range,
                              KILN_VALUES(LLVMConstInt(int_type(q, 32), offset, false)), "");
    LLVMValueRef value = LLVMBuildLoad2(q->unit->builder, int_type(q, bits), field, "");
    bound(q, value, least, most);
    return value;
}

static bool is_small(const query *q)
{
    return q->unit->variant.flags & (KILN_VARIANT_SMALL_RANGE | KILN_VARIANT_ONE_GRID);
}

static LLVMValueRef load_wide(const query *q, size_t array_offset, uint64_t least)
{
    size_t offset = array_offset + (q->dim * sizeof(uint64_t));
    return is_small(q) ? load(q, offset, 32, least, KILN_SMALL_RANGE)
                       : load(q, offset, 64, least, INT64_MAX);
}

static LLVMValueRef hardware_id(const query *q, const char *prefix)
{
    g_autofree char *name = g_strdup_printf("%s%c", prefix, "xyz"[q->dim]);
    return kiln_ir_intrinsic(q->unit->builder, name, NULL, 0, NULL, 0);
}

static LLVMValueRef local_size(const query *q)
{
    if (q->kernel->local_size[q->dim])
        return LLVMConstInt(int_type(q, 32), q->kernel->local_size[q->dim], false);
    return load(q, offsetof(kiln_gpu_range, local_size) + (q->dim * sizeof(uint32_t)), 32, 1,
                q->gpu->max_local_size[q->dim]);
}

static LLVMValueRef local_id(const query *q)
{
    uint32_t fixed = q->kernel->local_size[q->dim];
    LLVMValueRef id = hardware_id(q, q->gpu->local_id);
    bound(q, id, 0, (fixed ? fixed : q->gpu->max_local_size[q->dim]) - 1);
    return id;
}

static LLVMValueRef group_in_grid(const query *q)
{
    LLVMValueRef id = hardware_id(q, q->gpu->group_id);
    bound(q, id, 0, (KILN_SMALL_RANGE - 1) / MAX(q->kernel->local_size[q->dim], 1));
    return id;
}

static LLVMValueRef exactly(const query *q, LLVMOpcode opcode, LLVMValueRef a, LLVMValueRef b)
{
    LLVMValueRef result = LLVMBuildBinOp(q->unit->builder, opcode, a, b, "");
    LLVMSetNUW(result, true);
    LLVMSetNSW(result, true);
    return result;
}

static LLVMValueRef item_in_grid(const query *q)
{
    LLVMValueRef first = exactly(q, LLVMMul, group_in_grid(q), local_size(q));
    return exactly(q, LLVMAdd, first, local_id(q));
}

static LLVMValueRef in_range(const query *q, LLVMValueRef in_grid, size_t first_offset)
{
    if (q->unit->variant.flags & KILN_VARIANT_ONE_GRID)
        return in_grid;
    LLVMValueRef first = load_wide(q, first_offset, 0);
    return exactly(q, LLVMAdd, is_small(q) ? in_grid : widen(q, in_grid), first);
}

static LLVMValueRef answer(const query *q, kiln_builtin builtin)
{
    switch (builtin) {
    case KILN_BUILTIN_GLOBAL_ID:
        return in_range(q, item_in_grid(q), offsetof(kiln_gpu_range, first_item));
    case KILN_BUILTIN_GROUP_ID:
        return in_range(q, group_in_grid(q), offsetof(kiln_gpu_range, first_group));
    case KILN_BUILTIN_GLOBAL_SIZE:
        return load_wide(q, offsetof(kiln_gpu_range, global_size), 1);
    case KILN_BUILTIN_GROUP_COUNT:
        return load_wide(q, offsetof(kiln_gpu_range, group_count), 1);
    case KILN_BUILTIN_LOCAL_ID:
        return local_id(q);
    default:
        return local_size(q);
    }
}

LLVMValueRef kiln_gpu_build_guard(kiln_unit *unit, const kiln_gpu *gpu,
                                  const kiln_gpu_kernel *kernel)
{
    LLVMValueRef inside = LLVMConstAllOnes(LLVMInt1TypeInContext(unit->context));
    if (unit->variant.flags & KILN_VARIANT_EXACT_GROUPS)
        return inside;
    for (query q = {unit, gpu, kernel, 0}; q.dim < 3; q.dim++) {
        if (kernel->entry->tile[q.dim] <= 1)
            continue;
        size_t offset = offsetof(kiln_gpu_range, items) + (q.dim * sizeof(uint32_t));
        LLVMValueRef items = load(&q, offset, 32, 1, KILN_SMALL_RANGE);
        LLVMValueRef below = LLVMBuildICmp(unit->builder, LLVMIntULT, item_in_grid(&q), items, "");
        inside = LLVMBuildAnd(unit->builder, inside, below, "");
    }
    return inside;
}

void kiln_gpu_lower_builtins(kiln_unit *unit, const kiln_gpu *gpu, const kiln_gpu_kernel *kernel)
{
    KILN_EACH_INSTRUCTION_IN (call, kernel->function) {
        kiln_builtin builtin = kiln_builtin_called(call);
        if (!builtin)
            continue;
        LLVMPositionBuilderBefore(unit->builder, call);
        if (builtin == KILN_BUILTIN_BARRIER) {
            gpu->build_barrier(unit);
            LLVMInstructionEraseFromParent(call);
        } else {
            query q = {unit, gpu, kernel, kiln_builtin_dimension(call)};
            kiln_ir_replace(call, widen(&q, answer(&q, builtin)));
        }
    }
}
