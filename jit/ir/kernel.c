#include "jit/ir/kernel.h"

#include "jit/ir/builtins.h"
#include "jit/ir/ir.h"

#include <glib.h>
#include <llvm-c/Target.h>
#include <string.h>

LLVMTypeRef kiln_kernel_byval_type(LLVMValueRef kernel, unsigned param)
{
    LLVMAttributeRef byval = kiln_ir_attribute(kernel, (int)param + 1, "byval");
    return byval ? LLVMGetTypeAttributeValue(byval) : NULL;
}

void kiln_kernel_mark(LLVMValueRef kernel, unsigned param, const char *attribute)
{
    LLVMAddAttributeAtIndex(kernel, param + 1,
                            LLVMCreateStringAttribute(LLVMGetValueContext(kernel), attribute,
                                                      strlen(attribute), "", 0));
}

bool kiln_kernel_is_marked(LLVMValueRef kernel, unsigned param, const char *attribute)
{
    return LLVMGetStringAttributeAtIndex(kernel, param + 1, attribute, strlen(attribute)) != NULL;
}

static const char warp_attribute[] = "kiln-warps";

const char *kiln_kernel_warp_use(LLVMValueRef kernel)
{
    unsigned length;
    LLVMAttributeRef use = LLVMGetStringAttributeAtIndex(kernel, LLVMAttributeFunctionIndex,
                                                         warp_attribute, strlen(warp_attribute));
    return use ? LLVMGetStringAttributeValue(use, &length) : NULL;
}

void kiln_kernel_set_warp_use(LLVMValueRef kernel, const char *use)
{
    LLVMAddAttributeAtIndex(kernel, LLVMAttributeFunctionIndex,
                            LLVMCreateStringAttribute(LLVMGetValueContext(kernel), warp_attribute,
                                                      strlen(warp_attribute), use, strlen(use)));
}

static const char leavers_attribute[] = "kiln-leavers";

bool kiln_kernel_allows_leavers(LLVMValueRef kernel)
{
    return LLVMGetStringAttributeAtIndex(kernel, LLVMAttributeFunctionIndex, leavers_attribute,
                                         strlen(leavers_attribute));
}

void kiln_kernel_allow_leavers(LLVMValueRef kernel)
{
    LLVMAddTargetDependentFunctionAttr(kernel, leavers_attribute, "");
}

static kiln_param_kind kind_of(LLVMTypeRef type)
{
    if (LLVMGetTypeKind(type) != LLVMPointerTypeKind)
        return KILN_PARAM_VALUE;
    return LLVMGetPointerAddressSpace(type) == KILN_SPACE_LOCAL ? KILN_PARAM_LOCAL
                                                                : KILN_PARAM_POINTER;
}

uint32_t kiln_kernel_layout(LLVMValueRef kernel, kiln_param *params)
{
    LLVMTargetDataRef layout = LLVMGetModuleDataLayout(LLVMGetGlobalParent(kernel));
    uint32_t end = 0;
    for (unsigned i = 0; i < LLVMCountParams(kernel); i++) {
        LLVMTypeRef byval = kiln_kernel_byval_type(kernel, i);
        LLVMTypeRef type = byval ? byval : LLVMTypeOf(LLVMGetParam(kernel, i));
        LLVMAttributeRef stated = byval ? kiln_ir_attribute(kernel, (int)i + 1, "align") : NULL;
        uint64_t align = LLVMABIAlignmentOfType(layout, type);
        if (stated)
            align = MAX(align, LLVMGetEnumAttributeValue(stated));

        params[i].kind = byval ? KILN_PARAM_VALUE : kind_of(type);
        params[i].offset = (end + align - 1) / align * align;
        params[i].bytes = LLVMABISizeOfType(layout, type);
        end = params[i].offset + params[i].bytes;
    }
    return end;
}

bool kiln_kernel_required_local(LLVMValueRef kernel, uint32_t size[3])
{
    LLVMValueRef node = kiln_ir_global_metadata(kernel, "reqd_work_group_size");
    LLVMValueRef sizes[3] = {NULL};
    if (node && LLVMGetMDNodeNumOperands(node) == 3)
        LLVMGetMDNodeOperands(node, sizes);
    bool valid = true;
    for (int dim = 0; dim < 3; dim++)
        valid = valid && LLVMIsAConstantInt(sizes[dim]) && !LLVMIsNull(sizes[dim]);
    for (int dim = 0; dim < 3; dim++)
        size[dim] = valid ? MIN(LLVMConstIntGetZExtValue(sizes[dim]), UINT32_MAX) : 0;
    return valid;
}
