/* Undoes what clang makes of printf for NVIDIA, so that it is lowered as in any other dialect.
 *
 *   before:  call i32 @vprintf(ptr @"%d", ptr %packed)      after:  %n = load i32, ptr %packed
 *                                                                   call i32 @printf(ptr @"%d", i32
 * %n) */
#include "jit/dialect/cuda/cuda.h"
#include "jit/ir/ir.h"

#include <string.h>

static void unpack(kiln_unit *unit, LLVMValueRef call)
{
    LLVMValueRef format = LLVMGetOperand(call, 0), packed = LLVMGetOperand(call, 1);
    LLVMTypeRef fields = LLVMIsAAllocaInst(packed) ? LLVMGetAllocatedType(packed) : NULL;
    if (fields ? LLVMGetTypeKind(fields) != LLVMStructTypeKind
               : !LLVMIsAConstantPointerNull(packed))
        return;
    g_autoptr(GPtrArray) args = g_ptr_array_new();
    g_ptr_array_add(args, format);
    kiln_ir_build_before(unit->builder, call);
    for (unsigned i = 0; fields && i < LLVMCountStructElementTypes(fields); i++)
        g_ptr_array_add(
            args, LLVMBuildLoad2(unit->builder, LLVMStructGetTypeAtIndex(fields, i),
                                 LLVMBuildStructGEP2(unit->builder, fields, packed, i, ""), ""));
    LLVMTypeRef type = LLVMFunctionType(LLVMTypeOf(call), KILN_TYPES(LLVMTypeOf(format)), true);
    LLVMValueRef print = LLVMGetOrInsertFunction(unit->module, "printf", strlen("printf"), type);
    kiln_ir_replace(call, LLVMBuildCall2(unit->builder, type, print, (LLVMValueRef *)args->pdata,
                                         args->len, ""));
}

void kiln_cuda_unpack_prints(kiln_unit *unit)
{
    LLVMValueRef function = LLVMGetNamedFunction(unit->module, "vprintf");
    if (!function || !LLVMIsDeclaration(function) || LLVMCountParams(function) != 2)
        return;
    g_autoptr(GPtrArray) calls = kiln_ir_calls_of(function);
    for (unsigned i = 0; i < calls->len; i++)
        unpack(unit, calls->pdata[i]);
}
