/* Answers work-item queries from the frame. In a vector function they are lane 0's.
 *
 *   before:  %i = call i64 @kiln_global_id(i32 0)
 *   after:   %i = add (mul %group_id.0, %local_size.0), %local_id.0 */
#include "common/cpu_abi.h"
#include "jit/ir/subgroups.h"
#include "jit/target/host/host.h"

#include <string.h>

LLVMValueRef kiln_host_item(const kiln_host_kernel *k)
{
    LLVMValueRef call = kiln_ir_call(k->unit->builder, KILN_ITEM_FUNCTION, k->i64, NULL, 0);
    kiln_declare_pure(LLVMGetCalledValue(call));
    return call;
}

LLVMValueRef kiln_host_range_size(const kiln_host_kernel *k, LLVMValueRef range, kiln_builtin which,
                                  unsigned dimension)
{
    size_t offset = offsetof(kiln_cpu_range, group_count);
    if (which == KILN_BUILTIN_GLOBAL_SIZE)
        offset = offsetof(kiln_cpu_range, global_size);
    else if (which == KILN_BUILTIN_LOCAL_SIZE && k->local_size[dimension])
        return kiln_host_int(k, k->local_size[dimension]);
    else if (which == KILN_BUILTIN_LOCAL_SIZE)
        offset = offsetof(kiln_cpu_range, local_size);
    LLVMValueRef address = kiln_host_offset(k, range, offset + dimension * sizeof(uint64_t));
    LLVMValueRef size = LLVMBuildLoad2(k->unit->builder, k->i64, address, "");
    kiln_host_mark_invariant(size);
    return size;
}

static LLVMValueRef answer(const kiln_host_kernel *k, kiln_builtin query, unsigned dimension)
{
    LLVMBuilderRef builder = k->unit->builder;
    LLVMValueRef range = kiln_host_frame(k, KILN_FRAME_RANGE);
    LLVMValueRef group = kiln_host_frame(k, KILN_FRAME_GROUP_ID + dimension);
    LLVMValueRef local = kiln_host_frame(k, KILN_FRAME_LOCAL_ID + dimension);
    switch (query) {
    case KILN_BUILTIN_GROUP_ID:
        return group;
    case KILN_BUILTIN_LOCAL_ID:
        return local;
    case KILN_BUILTIN_GLOBAL_ID: {
        LLVMValueRef size = kiln_host_range_size(k, range, KILN_BUILTIN_LOCAL_SIZE, dimension);
        return LLVMBuildAdd(builder, LLVMBuildMul(builder, group, size, ""), local, "");
    }
    default:
        return kiln_host_range_size(k, range, query, dimension);
    }
}

void kiln_host_lower_ids(const kiln_host_kernel *k, LLVMValueRef function)
{
    kiln_subgroup_lower_ids(k->unit, function, k->local_size);
    KILN_EACH_INSTRUCTION_IN (call, function) {
        kiln_builtin query = kiln_builtin_called(call);
        LLVMPositionBuilderBefore(k->unit->builder, call);
        if (kiln_builtin_takes_dimension(query))
            kiln_ir_replace(call, answer(k, query, kiln_builtin_dimension(call)));
        else if (!strcmp(kiln_ir_callee_name(call), KILN_ITEM_FUNCTION))
            kiln_ir_replace(call, answer(k, KILN_BUILTIN_LOCAL_ID, 0));
    }
}
