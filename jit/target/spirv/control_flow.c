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

static bool has_double_edge(LLVMValueRef function)
{
    KILN_EACH_BLOCK (block, function) {
        LLVMValueRef end = LLVMGetBasicBlockTerminator(block);
        if (LLVMGetNumSuccessors(end) == 2 && LLVMGetSuccessor(end, 0) == LLVMGetSuccessor(end, 1))
            return true;
    }
    return false;
}

kiln_status kiln_spirv_simplify_control_flow(kiln_unit *unit)
{
    KILN_TRY(kiln_unit_run(unit, "lower-switch,unreachableblockelim,fix-irreducible"));
    kiln_spirv_rewrite(unit, return_instead);
    KILN_EACH_FUNCTION (function, unit->module) {
        if (LLVMIsDeclaration(function))
            continue;
        if (has_double_edge(function))
            KILN_TRY(kiln_unit_run_on(unit, function, "break-crit-edges"));
        kiln_ir_order_blocks(function);
    }
    return KILN_OK;
}
