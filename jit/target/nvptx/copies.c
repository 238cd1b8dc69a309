/* Cuts copies and fills of known size into pieces that the back end does with wide accesses.
 * From 128 bytes on it would loop over single bytes.
 *
 *   before:  memset(%p, 0, 160)      after:  memset(%p, 0, 64)
 *                                            memset(%p + 64, 0, 64)
 *                                            memset(%p + 128, 0, 32) */
#include "jit/ir/ir.h"
#include "jit/target/nvptx/passes.h"

#include <string.h>

enum { PIECE_BYTES = 64, LOOP_BYTES = 128, MAX_SPLIT_BYTES = 4096 };

static unsigned alignment(LLVMValueRef call, unsigned argument)
{
    LLVMAttributeRef stated = LLVMGetCallSiteEnumAttribute(
        call, argument + 1, LLVMGetEnumAttributeKindForName("align", strlen("align")));
    return stated ? MIN(LLVMGetEnumAttributeValue(stated), PIECE_BYTES) : 1;
}

static LLVMValueRef advance(const kiln_unit *unit, LLVMValueRef pointer, LLVMValueRef bytes)
{
    return LLVMBuildInBoundsGEP2(unit->builder, LLVMInt8TypeInContext(unit->context), pointer,
                                 KILN_VALUES(bytes), "");
}

static void split(kiln_unit *unit, LLVMValueRef call)
{
    LLVMValueRef length = LLVMIsAConstantInt(LLVMGetOperand(call, 2));
    uint64_t bytes = length ? LLVMConstIntGetZExtValue(length) : 0;
    bool is_volatile = !LLVMIsNull(LLVMGetOperand(call, 3));
    if (bytes < LOOP_BYTES || bytes > MAX_SPLIT_BYTES || alignment(call, 0) == 1 || is_volatile)
        return;

    LLVMPositionBuilderBefore(unit->builder, call);
    for (uint64_t done = 0; done < bytes; done += PIECE_BYTES) {
        LLVMValueRef offset = LLVMConstInt(LLVMTypeOf(length), done, false);
        LLVMValueRef size = LLVMConstInt(LLVMTypeOf(length), MIN(bytes - done, PIECE_BYTES), false);
        LLVMValueRef to = advance(unit, LLVMGetOperand(call, 0), offset);
        LLVMValueRef source = LLVMGetOperand(call, 1);
        if (LLVMIsAMemSetInst(call))
            LLVMBuildMemSet(unit->builder, to, source, size, alignment(call, 0));
        else
            LLVMBuildMemCpy(unit->builder, to, alignment(call, 0), advance(unit, source, offset),
                            alignment(call, 1), size);
    }
    LLVMInstructionEraseFromParent(call);
}

void kiln_nvptx_split_copies(kiln_unit *unit)
{
    KILN_EACH_FUNCTION (function, unit->module)
        KILN_EACH_INSTRUCTION_IN (instruction, function)
            if (LLVMIsAMemSetInst(instruction) || LLVMIsAMemCpyInst(instruction))
                split(unit, instruction);
}
