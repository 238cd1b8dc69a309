/* Gives a kernel a host body that hands its arguments to libkiln.
 *
 * These are the IR's parameters, as the C ABI has split and merged them. The embedded kernel has
 * the same ones, so neither side needs to know the C types. */
#include "common/image.h"
#include "jit/ir/ir.h"
#include "tools/cc/plugin/plugin.h"
#include "tools/cc/plugin/shim.h"

#include <llvm-c/DebugInfo.h>
#include <llvm-c/Target.h>

static void locate_at_start(LLVMBuilderRef builder, LLVMValueRef function)
{
    LLVMMetadataRef scope = LLVMGetSubprogram(function);
    if (scope)
        LLVMSetCurrentDebugLocation2(builder, LLVMDIBuilderCreateDebugLocation(
                                                  LLVMGetValueContext(function),
                                                  LLVMDISubprogramGetLine(scope), 0, scope, NULL));
}

static uint64_t argument_bytes(LLVMValueRef kernel, LLVMTypeRef type)
{
    LLVMTargetDataRef layout = LLVMGetModuleDataLayout(LLVMGetGlobalParent(kernel));
    return LLVMGetTypeKind(type) == LLVMIntegerTypeKind ? LLVMStoreSizeOfType(layout, type)
                                                        : LLVMABISizeOfType(layout, type);
}

static LLVMValueRef build_kiln_arg(LLVMBuilderRef builder, LLVMValueRef kernel, unsigned index)
{
    LLVMValueRef param = LLVMGetParam(kernel, index), address = param;
    LLVMAttributeRef byval = kiln_ir_attribute(kernel, (int)index + 1, "byval");
    LLVMTypeRef type = byval ? LLVMGetTypeAttributeValue(byval) : LLVMTypeOf(param);
    if (!byval) {
        address = LLVMBuildAlloca(builder, type, "");
        LLVMBuildStore(builder, param, address);
    }

    LLVMContextRef context = LLVMGetValueContext(kernel);
    LLVMTypeRef size = LLVMInt64TypeInContext(context);
    LLVMValueRef fields[] = {
        LLVMGetPoison(LLVMTypeOf(address)),
        LLVMConstInt(size, argument_bytes(kernel, type), false),
        LLVMConstNull(size),
    };
    LLVMValueRef arg = LLVMConstStructInContext(context, fields, G_N_ELEMENTS(fields), false);
    return LLVMBuildInsertValue(builder, arg, address, 0, "");
}

void kiln_replace_with_stub(LLVMValueRef kernel, LLVMValueRef image)
{
    LLVMContextRef context = LLVMGetValueContext(kernel);
    kiln_erase_body(kernel);
    LLVMBuilderRef builder = LLVMCreateBuilderInContext(context);
    LLVMPositionBuilderAtEnd(builder, LLVMAppendBasicBlockInContext(context, kernel, "launch"));
    locate_at_start(builder, kernel);

    LLVMTypeRef size = LLVMInt64TypeInContext(context);
    LLVMTypeRef arg_type =
        LLVMStructTypeInContext(context, KILN_TYPES(LLVMTypeOf(image), size, size), false);
    LLVMValueRef count = LLVMConstInt(size, LLVMCountParams(kernel), false);
    LLVMValueRef args = LLVMBuildArrayAlloca(builder, arg_type, count, "args");
    for (unsigned i = 0; i < LLVMCountParams(kernel); i++) {
        LLVMValueRef slot =
            LLVMBuildGEP2(builder, arg_type, args, KILN_VALUES(LLVMConstInt(size, i, false)), "");
        LLVMBuildStore(builder, build_kiln_arg(builder, kernel, i), slot);
    }
    const char *launch = LLVMIsGlobalConstant(image) ? KILN_IMAGE_LAUNCH : KILN_IMAGE_LAUNCH_LINKED;
    kiln_ir_call(builder, launch, LLVMVoidTypeInContext(context), KILN_VALUES(image, args, count));
    LLVMBuildRetVoid(builder);
    LLVMDisposeBuilder(builder);
}
