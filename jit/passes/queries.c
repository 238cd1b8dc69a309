/* Tells the optimiser what the variant knows about the range: sizes become constants, and what
 * stays unknown gets bounds, from which LLVM proves that `int i = kiln_global_id(0)` cannot wrap.
 *
 *   before:  %n = call i64 @kiln_local_size(i32 0)    after:  64
 *            %i = call i64 @kiln_local_id(i32 0)              call range(i64 0, 64) i64 ...
 *            %j = call i64 @kiln_global_id(i32 %d)            a select among dimensions 0, 1 and 2
 */
#include "common/dimensions.h"
#include "jit/ir/builtins.h"
#include "jit/ir/ir.h"
#include "jit/ir/subgroups.h"
#include "jit/passes/passes.h"

#include <string.h>

typedef struct {
    uint64_t min, max;
} bounds;

static bool is_size(kiln_builtin query)
{
    return query == KILN_BUILTIN_GLOBAL_SIZE || query == KILN_BUILTIN_LOCAL_SIZE ||
           query == KILN_BUILTIN_GROUP_COUNT;
}

/* local is 0 if unknown. */
static bounds bounds_of(const kiln_unit *unit, kiln_builtin query, uint64_t local)
{
    uint64_t global = unit->variant.flags & KILN_VARIANT_SMALL_RANGE ? KILN_SMALL_RANGE : INT64_MAX;
    bounds size = {1, global};
    if (query == KILN_BUILTIN_LOCAL_ID || query == KILN_BUILTIN_LOCAL_SIZE)
        size = local ? (bounds){local, local} : (bounds){1, unit->arch.processor->max_group_size};
    else if (query == KILN_BUILTIN_GROUP_ID || query == KILN_BUILTIN_GROUP_COUNT)
        size.max = MAX(global / MAX(local, 1), 1);
    return is_size(query) ? size : (bounds){0, size.max - 1};
}

static LLVMValueRef build_query(kiln_unit *unit, kiln_builtin query, unsigned dim, uint64_t local)
{
    LLVMTypeRef i64 = LLVMInt64TypeInContext(unit->context);
    bounds known = bounds_of(unit, query, local);
    if (known.min == known.max)
        return LLVMConstInt(i64, known.min, false);
    LLVMValueRef dimension = LLVMConstInt(LLVMInt32TypeInContext(unit->context), dim, false);
    LLVMValueRef call = kiln_ir_call(unit->builder, kiln_builtin_name(query), i64, &dimension, 1);
    unsigned range = LLVMGetEnumAttributeKindForName("range", strlen("range"));
    LLVMAddCallSiteAttribute(call, LLVMAttributeReturnIndex,
                             LLVMCreateConstantRangeAttribute(unit->context, range, 64, &known.min,
                                                              &(uint64_t){known.max + 1}));
    return call;
}

static LLVMValueRef specialise(kiln_unit *unit, LLVMValueRef call, const uint32_t local[3])
{
    kiln_builtin query = kiln_builtin_called(call);
    LLVMValueRef asked = LLVMGetOperand(call, 0);
    LLVMValueRef result = LLVMConstInt(LLVMTypeOf(call), is_size(query), false);
    kiln_ir_build_before(unit->builder, call);
    for (unsigned dim = 0; dim < 3; dim++) {
        LLVMValueRef here = LLVMBuildICmp(unit->builder, LLVMIntEQ, asked,
                                          LLVMConstInt(LLVMTypeOf(asked), dim, false), "");
        if (LLVMIsNull(here))
            continue;
        LLVMValueRef answer = build_query(unit, query, dim, local[dim]);
        result = LLVMIsAConstantInt(here)
                     ? answer
                     : LLVMBuildSelect(unit->builder, here, answer, result, "");
    }
    return result;
}

void kiln_pass_specialise_queries(kiln_unit *unit)
{
    unsigned dimensions =
        unit->variant.flags >> KILN_VARIANT_DIMENSIONS_SHIFT & KILN_VARIANT_DIMENSIONS_MASK;
    KILN_EACH_FUNCTION (kernel, unit->module) {
        uint32_t local[3];
        kiln_subgroup_known_local(unit, kernel, local);
        if (unit->variant.subgroup_size == 1)
            kiln_subgroup_lower_single(unit, kernel, local);
        KILN_EACH_INSTRUCTION_IN (call, kernel) {
            kiln_builtin builtin = kiln_builtin_called(call);
            if (builtin == KILN_BUILTIN_SUBGROUP_SIZE)
                kiln_ir_replace(call,
                                LLVMConstInt(LLVMTypeOf(call), unit->variant.subgroup_size, false));
            else if (builtin == KILN_BUILTIN_FLAT_DIMENSIONS)
                kiln_ir_replace(call, LLVMConstInt(LLVMTypeOf(call), dimensions, false));
            else if (kiln_builtin_takes_dimension(builtin))
                kiln_ir_replace(call, specialise(unit, call, local));
        }
    }
}
