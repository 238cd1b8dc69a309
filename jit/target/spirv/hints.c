/* Removes what only advises an optimiser. The back end aborts on some of it, and turns the rest
 * into instructions of extensions that few drivers have.
 *
 *   before:  call void @llvm.assume(i1 %c)      after:  %y = add i32 %x, 1
 *            %f = freeze i32 %x
 *            %y = add i32 %f, 1 */
#include "jit/target/spirv/passes.h"

static const char *const without_effect[] = {
    "llvm.assume",
    "llvm.experimental.noalias.scope.decl",
    "llvm.lifetime.end",
    "llvm.lifetime.start",
};

static LLVMValueRef drop(G_GNUC_UNUSED kiln_unit *unit, LLVMValueRef instruction)
{
    for (size_t i = 0; i < G_N_ELEMENTS(without_effect); i++)
        if (kiln_ir_calls_intrinsic(instruction, without_effect[i]))
            return instruction;
    if (!LLVMIsAFreezeInst(instruction))
        return NULL;
    LLVMValueRef value = LLVMGetOperand(instruction, 0);
    return LLVMIsUndef(value) ? LLVMConstNull(LLVMTypeOf(value)) : value;
}

kiln_status kiln_spirv_drop_hints(kiln_unit *unit)
{
    kiln_spirv_rewrite(unit, drop);
    return KILN_OK;
}
