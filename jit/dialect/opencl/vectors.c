/* The functions that test the top bit of each lane, or move lanes about.
 *
 *   before:  call <2 x float> @select(<2 x float> %a, <2 x float> %b, <2 x i32> %mask)
 *   after:   select (icmp slt %mask, 0), %b, %a
 */
#include "jit/dialect/opencl/call.h"
#include "jit/ir/ir.h"

LLVMValueRef kiln_cl_top_bit(LLVMBuilderRef builder, LLVMValueRef integer)
{
    return LLVMBuildICmp(builder, LLVMIntSLT, integer, LLVMConstNull(LLVMTypeOf(integer)), "");
}

LLVMValueRef kiln_cl_build_select(const kiln_cl_call *call)
{
    LLVMValueRef pick = kiln_ir_lanes(call->result) > 1
                            ? kiln_cl_top_bit(call->builder, call->args[2])
                            : LLVMBuildIsNotNull(call->builder, call->args[2], "");
    return LLVMBuildSelect(call->builder, pick, call->args[1], call->args[0], "");
}

LLVMValueRef kiln_cl_build_any_all(const kiln_cl_call *call)
{
    LLVMBuilderRef builder = call->builder;
    LLVMOpcode combine = g_str_equal(call->signature.name, "any") ? LLVMOr : LLVMAnd;
    LLVMValueRef bits = kiln_ir_lane(builder, call->args[0], 0);
    for (unsigned lane = 1; lane < kiln_ir_lanes(LLVMTypeOf(call->args[0])); lane++)
        bits =
            LLVMBuildBinOp(builder, combine, bits, kiln_ir_lane(builder, call->args[0], lane), "");
    return LLVMBuildZExt(builder, kiln_cl_top_bit(builder, bits), call->result, "");
}

/* shuffle and shuffle2. A mask's low bits pick the lane, and the next bit picks the vector. */
LLVMValueRef kiln_cl_build_shuffle(const kiln_cl_call *call)
{
    LLVMBuilderRef builder = call->builder;
    LLVMValueRef mask = call->args[call->signature.count - 1];
    LLVMTypeRef i32 = LLVMInt32TypeInContext(LLVMGetValueContext(mask));
    unsigned width = kiln_ir_lanes(LLVMTypeOf(call->args[0]));
    LLVMValueRef result = LLVMGetPoison(call->result);
    for (unsigned lane = 0; lane < kiln_ir_lanes(call->result); lane++) {
        LLVMValueRef pick =
            LLVMBuildIntCast2(builder, kiln_ir_lane(builder, mask, lane), i32, false, "");
        LLVMValueRef index = LLVMBuildAnd(builder, pick, LLVMConstInt(i32, width - 1, false), "");
        LLVMValueRef value = LLVMBuildExtractElement(builder, call->args[0], index, "");
        if (call->signature.count == 3) {
            LLVMValueRef second = LLVMBuildAnd(builder, pick, LLVMConstInt(i32, width, false), "");
            value = LLVMBuildSelect(builder, LLVMBuildIsNull(builder, second, ""), value,
                                    LLVMBuildExtractElement(builder, call->args[1], index, ""), "");
        }
        result = kiln_ir_set_lane(builder, result, lane, value);
    }
    return result;
}
