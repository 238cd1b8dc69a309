/* Gives shared and local memory a null pointer. LLVM converts the generic one with cvta.to, whose
 * result PTX leaves undefined: it may be an array's address, and need not convert back to null.
 *
 *   before:  %p = phi ptr addrspace(3) [addrspacecast (ptr null)], [@tile]
 *            %q = addrspacecast %p to ptr
 *   after:   %p = phi ptr addrspace(3) [inttoptr (-1)], [@tile]
 *            %q = %p == inttoptr (-1) ? null : addrspacecast %p to ptr */
#include "jit/ir/builtins.h"
#include "jit/ir/ir.h"
#include "jit/target/nvptx/passes.h"

static unsigned space_of(LLVMValueRef pointer)
{
    return LLVMGetPointerAddressSpace(kiln_ir_element(LLVMTypeOf(pointer)));
}

/* The null pointer for a value like this one, which may be a vector. */
static LLVMValueRef null_like(const kiln_unit *unit, LLVMValueRef pointer)
{
    LLVMTypeRef type = LLVMTypeOf(pointer), bits = LLVMInt64TypeInContext(unit->context);
    if (space_of(pointer) == KILN_SPACE_GENERIC)
        return LLVMConstNull(type);
    if (LLVMGetTypeKind(type) == LLVMVectorTypeKind)
        bits = LLVMVectorType(bits, kiln_ir_lanes(type));
    return LLVMConstIntToPtr(LLVMConstAllOnes(bits), type);
}

static void keep_null_through(kiln_unit *unit, LLVMValueRef cast)
{
    LLVMBuilderRef builder = unit->builder;
    LLVMValueRef from = LLVMGetOperand(cast, 0);
    kiln_ir_build_before(builder, cast);
    LLVMValueRef is_null = LLVMBuildICmp(builder, LLVMIntEQ, from, null_like(unit, from), "");
    LLVMValueRef converted = LLVMBuildAddrSpaceCast(builder, from, LLVMTypeOf(cast), "");
    kiln_ir_replace(cast, LLVMBuildSelect(builder, is_null, null_like(unit, cast), converted, ""));
}

static void define_null(kiln_unit *unit, unsigned space)
{
    LLVMValueRef converted = LLVMConstAddrSpaceCast(
        LLVMConstNull(LLVMPointerTypeInContext(unit->context, KILN_SPACE_GENERIC)),
        LLVMPointerTypeInContext(unit->context, space));
    if (!LLVMGetFirstUse(converted))
        return;
    LLVMReplaceAllUsesWith(converted, null_like(unit, converted));
    KILN_EACH_FUNCTION (function, unit->module)
        KILN_EACH_INSTRUCTION_IN (cast, function)
            if (LLVMIsAAddrSpaceCastInst(cast) && !LLVMIsAAllocaInst(LLVMGetOperand(cast, 0)) &&
                (space_of(cast) == space || space_of(LLVMGetOperand(cast, 0)) == space))
                keep_null_through(unit, cast);
}

void kiln_nvptx_define_nulls(kiln_unit *unit)
{
    enum { SHARED = 3, LOCAL = 5 };
    define_null(unit, SHARED);
    define_null(unit, LOCAL);
}
