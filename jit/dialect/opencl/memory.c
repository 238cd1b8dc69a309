/* Vector loads and stores, fences, and copies by a whole group.
 *
 *   before:  call <3 x float> @vload3(i64 %i, ptr %p)
 *   after:   three loads from %p + 3 * %i, aligned as floats
 */
#include "jit/dialect/opencl/call.h"
#include "jit/ir/builtins.h"
#include "jit/ir/ir.h"

#include <string.h>

enum { LOCAL_MEM_FENCE = 1 };

static LLVMValueRef size_constant(const kiln_cl_call *call, uint64_t value)
{
    return LLVMConstInt(LLVMInt64TypeInContext(LLVMGetValueContext(call->instruction)), value,
                        false);
}

/* Halves are stored as bits and converted by the library, as not every device has the type. */
static bool holds_halves(const kiln_cl_call *call)
{
    return strstr(call->signature.name, "_half");
}

static LLVMTypeRef stored_type(const kiln_cl_call *call, LLVMTypeRef vector)
{
    return holds_halves(call) ? LLVMInt16TypeInContext(LLVMGetTypeContext(vector))
                              : kiln_ir_element(vector);
}

/* The last two arguments are the offset, in vectors, and the pointer. */
static LLVMValueRef lane_address(const kiln_cl_call *call, LLVMTypeRef vector, unsigned lane)
{
    unsigned count = call->signature.count, stride = kiln_ir_lanes(vector);
    if (stride == 3 && strstr(call->signature.name, "a_half"))
        stride = 4;
    LLVMTypeRef type = stored_type(call, vector);
    LLVMValueRef first =
        LLVMBuildMul(call->builder, call->args[count - 2], size_constant(call, stride), "");
    LLVMValueRef start = LLVMBuildGEP2(call->builder, type, call->args[count - 1], &first, 1, "");
    return LLVMBuildInBoundsGEP2(call->builder, type, start, KILN_VALUES(size_constant(call, lane)),
                                 "");
}

LLVMValueRef kiln_cl_build_load(const kiln_cl_call *call)
{
    LLVMValueRef result = LLVMGetPoison(call->result);
    for (unsigned lane = 0; lane < kiln_ir_lanes(call->result); lane++) {
        LLVMValueRef value = LLVMBuildLoad2(call->builder, stored_type(call, call->result),
                                            lane_address(call, call->result, lane), "");
        if (holds_halves(call))
            value = kiln_ir_call(call->builder, "kiln.from_half", kiln_ir_element(call->result),
                                 &value, 1);
        result = kiln_ir_set_lane(call->builder, result, lane, value);
    }
    return result;
}

static LLVMValueRef to_half(const kiln_cl_call *call, LLVMValueRef real)
{
    LLVMContextRef context = LLVMGetValueContext(real);
    bool wide = LLVMGetTypeKind(LLVMTypeOf(real)) == LLVMDoubleTypeKind;
    LLVMValueRef rounding = LLVMConstInt(LLVMInt32TypeInContext(context),
                                         kiln_cl_rounding(call->signature.name), false);
    return kiln_ir_call(call->builder, wide ? "kiln.to_half" : "kiln.to_halff",
                        LLVMInt16TypeInContext(context), KILN_VALUES(real, rounding));
}

LLVMValueRef kiln_cl_build_store(const kiln_cl_call *call)
{
    LLVMTypeRef vector = LLVMTypeOf(call->args[0]);
    for (unsigned lane = 0; lane < kiln_ir_lanes(vector); lane++) {
        LLVMValueRef value = kiln_ir_lane(call->builder, call->args[0], lane);
        LLVMBuildStore(call->builder, holds_halves(call) ? to_half(call, value) : value,
                       lane_address(call, vector, lane));
    }
    return call->instruction;
}

LLVMValueRef kiln_cl_build_fence(const kiln_cl_call *call)
{
    LLVMValueRef flags = call->args[0];
    bool local = LLVMIsAConstantInt(flags) && LLVMConstIntGetZExtValue(flags) == LOCAL_MEM_FENCE;
    const char *scope = local ? "workgroup" : "device";
    return LLVMBuildFenceSyncScope(
        call->builder, LLVMAtomicOrderingAcquireRelease,
        LLVMGetSyncScopeID(LLVMGetValueContext(flags), scope, strlen(scope)), "");
}

static LLVMValueRef generic(const kiln_cl_call *call, LLVMValueRef pointer)
{
    LLVMTypeRef type = LLVMPointerTypeInContext(LLVMGetValueContext(pointer), KILN_SPACE_GENERIC);
    return LLVMBuildPointerCast(call->builder, pointer, type, "");
}

/* The group copies at once, so its event means nothing and waiting is a barrier. */
LLVMValueRef kiln_cl_build_group_copy(const kiln_cl_call *call)
{
    unsigned lanes = call->signature.first_lanes;
    LLVMValueRef one = size_constant(call, 1),
                 stride = call->signature.count == 5 ? call->args[3] : one;
    bool gathers = kiln_is_local(call->args[0]);
    g_autofree char *name =
        g_strdup_printf("kiln.group_copy%u", kiln_cl_bytes(call->signature.letters[0]));
    kiln_ir_call(call->builder, name, LLVMVoidTypeInContext(LLVMGetValueContext(one)),
                 KILN_VALUES(generic(call, call->args[0]), gathers ? one : stride,
                             generic(call, call->args[1]), gathers ? stride : one, call->args[2],
                             size_constant(call, lanes == 3 ? 4 : lanes)));
    return call->args[call->signature.count - 1];
}

LLVMValueRef kiln_cl_build_wait(const kiln_cl_call *call)
{
    return kiln_build_barrier(call->builder);
}

LLVMValueRef kiln_cl_build_prefetch(const kiln_cl_call *call)
{
    return call->instruction;
}
