/* Follows each address back to the pointer that it was computed from. An overrun that lands in
 * another array still has the first one as its origin.
 *
 *   before:  %p = phi ptr [%a, ...], [%b.plus.4, ...]
 *   after:   %p.origin = phi i64 [ptrtoint %a, ...], [ptrtoint %b, ...] */
#include "jit/check/parts.h"

static bool only_moves(LLVMValueRef pointer)
{
    if (!LLVMIsAConstantExpr(pointer) && !LLVMIsAInstruction(pointer))
        return false;
    LLVMOpcode opcode = LLVMIsAConstantExpr(pointer) ? LLVMGetConstOpcode(pointer)
                                                     : LLVMGetInstructionOpcode(pointer);
    return opcode == LLVMGetElementPtr || opcode == LLVMAddrSpaceCast || opcode == LLVMFreeze ||
           kiln_ir_calls_intrinsic(pointer, "llvm.ptrmask");
}

LLVMValueRef kiln_check_root(LLVMValueRef pointer)
{
    while (only_moves(pointer))
        pointer = LLVMGetOperand(pointer, 0);
    return pointer;
}

static LLVMValueRef origin_of_phi(kiln_instrumenter *in, LLVMValueRef phi)
{
    LLVMPositionBuilderBefore(in->builder, phi);
    LLVMValueRef origin = LLVMBuildPhi(in->builder, in->i64, "origin");
    g_hash_table_insert(in->origins, phi, origin);
    for (unsigned i = 0; i < LLVMCountIncoming(phi); i++) {
        LLVMValueRef incoming = kiln_check_origin(in, LLVMGetIncomingValue(phi, i));
        LLVMBasicBlockRef from = LLVMGetIncomingBlock(phi, i);
        LLVMAddIncoming(origin, &incoming, &from, 1);
    }
    return origin;
}

static LLVMValueRef build_origin(kiln_instrumenter *in, LLVMValueRef root)
{
    if (LLVMIsAPHINode(root))
        return origin_of_phi(in, root);
    if (LLVMIsASelectInst(root)) {
        LLVMValueRef yes = kiln_check_origin(in, LLVMGetOperand(root, 1));
        LLVMValueRef no = kiln_check_origin(in, LLVMGetOperand(root, 2));
        LLVMPositionBuilderBefore(in->builder, root);
        return LLVMBuildSelect(in->builder, LLVMGetOperand(root, 0), yes, no, "origin");
    }
    LLVMPositionBuilderBefore(in->builder, LLVMIsAInstruction(root) ? LLVMGetNextInstruction(root)
                                                                    : kiln_ir_first(in->kernel));
    return LLVMBuildPtrToInt(in->builder, root, in->i64, "origin");
}

LLVMValueRef kiln_check_origin(kiln_instrumenter *in, LLVMValueRef pointer)
{
    LLVMValueRef root = kiln_check_root(pointer);
    LLVMValueRef origin = g_hash_table_lookup(in->origins, root);
    if (!origin) {
        origin = build_origin(in, root);
        g_hash_table_insert(in->origins, root, origin);
    }
    return origin;
}
