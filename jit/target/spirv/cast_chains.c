/* Keeps integer casts apart. The back end merges two in a row, and loses the width on the way:
 * zext (trunc i64 %x to i16) to i32 becomes a 32-bit `and` of the 64-bit %x.
 *
 *   before:  %z = zext i16 %t to i32      after:  %same = or i16 %t, 0
 *                                                 %z = zext i16 %same to i32
 *
 * Nothing may simplify the module afterwards. The driver will. */
#include "jit/ir/shim.h"
#include "jit/target/spirv/passes.h"

static bool resizes(LLVMValueRef value)
{
    return LLVMIsATruncInst(value) || LLVMIsAZExtInst(value) || LLVMIsASExtInst(value);
}

static LLVMValueRef separate(kiln_unit *unit, LLVMValueRef cast)
{
    if (resizes(cast) && resizes(LLVMGetOperand(cast, 0))) {
        LLVMValueRef inner = LLVMGetOperand(cast, 0);
        LLVMSetOperand(cast, 0, LLVMBuildOr(unit->builder, inner, kiln_spirv_like(inner, 0), ""));
    }
    return NULL;
}

kiln_status kiln_spirv_break_cast_chains(kiln_unit *unit)
{
    kiln_ir_unfold_constants(unit->module);
    kiln_spirv_rewrite(unit, separate);
    return KILN_OK;
}
