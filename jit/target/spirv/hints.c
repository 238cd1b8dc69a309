/* Removes what only advises an optimiser. The back end aborts on some of it, and turns the rest
 * into instructions of extensions that few drivers have.
 *
 *   before:  call void @llvm.assume(i1 %c)      after:  %y = add i32 %x, 1
 *            %f = freeze i32 %x
 *            %y = add i32 %f, 1
 *
 * SPIR-V has no trap either: a work-item that reaches one ends there. */
#include "jit/target/spirv/passes.h"

static const char *const without_effect[] = {
    "llvm.assume",          "llvm.debugtrap",    "llvm.experimental.noalias.scope.decl",
    "llvm.invariant.start", "llvm.lifetime.end", "llvm.lifetime.start",
    "llvm.pseudoprobe",     "llvm.sideeffect",   "llvm.stackrestore",
    "llvm.stacksave",       "llvm.trap",         "llvm.ubsantrap",
};

static const char *const identities[] = {"llvm.launder.invariant.group",
                                         "llvm.strip.invariant.group"};

static bool calls_any(LLVMValueRef call, const char *const *names, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (kiln_ir_calls_intrinsic(call, names[i]))
            return true;
    return false;
}

static LLVMValueRef drop(kiln_unit *unit G_GNUC_UNUSED, LLVMValueRef instruction)
{
    if (calls_any(instruction, without_effect, G_N_ELEMENTS(without_effect)))
        return LLVMGetFirstUse(instruction) ? LLVMConstNull(LLVMTypeOf(instruction)) : instruction;
    if (!LLVMIsAFreezeInst(instruction) &&
        !calls_any(instruction, identities, G_N_ELEMENTS(identities)))
        return NULL;
    LLVMValueRef value = LLVMGetOperand(instruction, 0);
    return LLVMIsUndef(value) ? LLVMConstNull(LLVMTypeOf(value)) : value;
}

kiln_status kiln_spirv_drop_hints(kiln_unit *unit)
{
    kiln_spirv_rewrite(unit, drop);
    return KILN_OK;
}
