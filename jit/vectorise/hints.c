#include "jit/vectorise/hints.h"

#include <string.h>

static unsigned kind_of(LLVMValueRef instruction, const char *hint)
{
    return LLVMGetMDKindIDInContext(LLVMGetValueContext(instruction), hint, strlen(hint));
}

void kiln_hint_set(LLVMValueRef instruction, const char *hint, int64_t number)
{
    LLVMContextRef context = LLVMGetValueContext(instruction);
    LLVMMetadataRef value =
        LLVMValueAsMetadata(LLVMConstInt(LLVMInt64TypeInContext(context), number, true));
    LLVMSetMetadata(instruction, kind_of(instruction, hint),
                    LLVMMetadataAsValue(context, LLVMMDNodeInContext2(context, &value, 1)));
}

bool kiln_hint_get(LLVMValueRef instruction, const char *hint, int64_t *number)
{
    LLVMValueRef node = LLVMGetMetadata(instruction, kind_of(instruction, hint)), value;
    if (!node)
        return false;
    LLVMGetMDNodeOperands(node, &value);
    *number = LLVMConstIntGetSExtValue(value);
    return true;
}
