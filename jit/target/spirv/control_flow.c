/* Leaves control flow that the back end and the drivers can follow.
 *
 *   before:  switch i8 %x, %a [1, %b; 2, %b]      after:  br (%x - 1 < 2), %b, %a
 *
 * Loops get a single entry, a phi names each predecessor once, every path ends in a return, and
 * blocks follow their dominators. */
#include "jit/ir/shim.h"
#include "jit/target/spirv/passes.h"

static LLVMValueRef return_instead(kiln_unit *unit, LLVMValueRef instruction)
{
    return LLVMIsAUnreachableInst(instruction) ? LLVMBuildRetVoid(unit->builder) : NULL;
}

kiln_status kiln_spirv_simplify_control_flow(kiln_unit *unit)
{
    /* fix-irreducible breaks phis if one branch leads to two entries of a loop, or twice to one. */
    KILN_TRY(
        kiln_unit_run(unit, "lower-switch,unreachableblockelim,break-crit-edges,fix-irreducible"));
    kiln_spirv_rewrite(unit, return_instead);
    KILN_EACH_FUNCTION (function, unit->module)
        if (!LLVMIsDeclaration(function))
            kiln_ir_order_blocks(function);
    return KILN_OK;
}
