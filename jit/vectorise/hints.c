#include "jit/vectorise/hints.h"

#include <string.h>

static unsigned kind_of(LLVMValueRef access, const char *hint)
{
    return LLVMGetMDKindIDInContext(LLVMGetValueContext(access), hint, strlen(hint));
}

void kiln_hint_set(LLVMValueRef access, const char *hint, int64_t number)
{
    LLVMContextRef context = LLVMGetValueContext(access);
    LLVMMetadataRef value =
        LLVMValueAsMetadata(LLVMConstInt(LLVMInt64TypeInContext(context), number, true));
    LLVMSetMetadata(access, kind_of(access, hint),
                    LLVMMetadataAsValue(context, LLVMMDNodeInContext2(context, &value, 1)));
}

bool kiln_hint_get(LLVMValueRef access, const char *hint, int64_t *number)
{
    LLVMValueRef node = LLVMGetMetadata(access, kind_of(access, hint)), value;
    if (!node)
        return false;
    LLVMGetMDNodeOperands(node, &value);
    *number = LLVMConstIntGetSExtValue(value);
    return true;
}
