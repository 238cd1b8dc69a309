/* Kernels have no variables of their own in global memory, so CUDA's become further parameters: the
 * extern __shared__ array first, and then in order of name each that is more than a constant table.
 *
 *   before:  @s = external addrspace(3) global [0 x float]      @count = global i32 0
 *            define void @k(i32 %n)
 *   after:   define void @k(i32 %n, ptr addrspace(3) %s, ptr %count) */
#include "jit/dialect/cuda/cuda.h"
#include "jit/dialect/dialect.h"
#include "jit/ir/builtins.h"
#include "jit/ir/ir.h"
#include "jit/ir/shim.h"

#include <string.h>

#define VARIABLE KILN_CUDA_PREFIX "variable"

enum { SPACE_GLOBAL = 1, SPACE_CONSTANT = 4 };

static bool is_blank(LLVMValueRef global)
{
    return LLVMIsNull(LLVMGetInitializer(global)) || LLVMIsUndef(LLVMGetInitializer(global));
}

/* One that starts as zeros is there to be filled, by the host if no kernel can. */
void kiln_cuda_mark_variables(kiln_unit *unit)
{
    g_autoptr(GHashTable) tables =
        kiln_dialect_annotated(unit->module, KILN_CUDA_PREFIX "constant");
    KILN_EACH_GLOBAL (global, unit->module) {
        unsigned space = LLVMGetPointerAddressSpace(LLVMTypeOf(global));
        bool fillable = !LLVMIsGlobalConstant(global) || LLVMIsExternallyInitialized(global);
        if (LLVMIsDeclaration(global) || !fillable ||
            (space != SPACE_GLOBAL && space != SPACE_CONSTANT))
            continue;
        bool is_table =
            (space == SPACE_CONSTANT || g_hash_table_contains(tables, global)) && !is_blank(global);
        LLVMSetExternallyInitialized(global, false);
        LLVMSetGlobalConstant(global, is_table);
        if (!is_table)
            kiln_ir_set_global_metadata(global, VARIABLE, NULL, 0);
    }
}

static bool is_only_read(LLVMValueRef pointer, GHashTable *seen)
{
    if (!g_hash_table_add(seen, pointer))
        return true;
    KILN_EACH_USE (use, pointer) {
        LLVMValueRef user = LLVMGetUser(use);
        bool derived = LLVMIsAGetElementPtrInst(user) || LLVMIsAPHINode(user) ||
                       LLVMIsASelectInst(user) || LLVMIsAConstantExpr(user);
        bool read = LLVMIsALoadInst(user) || LLVMIsAICmpInst(user) ||
                    (LLVMIsAMemCpyInst(user) && LLVMGetOperand(user, 0) != pointer);
        if (derived ? !is_only_read(user, seen) : !read)
            return false;
    }
    return true;
}

static bool is_passed(LLVMValueRef value)
{
    if (!LLVMIsAGlobalVariable(value))
        return false;
    return kiln_is_local(value)
               ? LLVMIsDeclaration(value)
               : !LLVMIsGlobalConstant(value) && kiln_ir_global_metadata(value, VARIABLE);
}

static int compare_variables(const void *a, const void *b)
{
    LLVMValueRef first = *(const LLVMValueRef *)a, second = *(const LLVMValueRef *)b;
    int order = kiln_is_local(second) - kiln_is_local(first);
    return order ? order : strcmp(kiln_ir_name(first), kiln_ir_name(second));
}

static void replace_in(LLVMValueRef kernel, LLVMValueRef variable, LLVMValueRef parameter)
{
    KILN_EACH_INSTRUCTION_IN (instruction, kernel)
        for (int i = 0; i < LLVMGetNumOperands(instruction); i++)
            if (LLVMGetOperand(instruction, i) == variable)
                LLVMSetOperand(instruction, i, parameter);
}

static void pass_to(LLVMValueRef kernel, GHashTable *read_only)
{
    g_autoptr(GPtrArray) used = g_ptr_array_new();
    KILN_EACH_INSTRUCTION_IN (instruction, kernel)
        for (int i = 0; i < LLVMGetNumOperands(instruction); i++) {
            LLVMValueRef operand = LLVMGetOperand(instruction, i);
            if (is_passed(operand) && !g_ptr_array_find(used, operand, NULL))
                g_ptr_array_add(used, operand);
        }
    g_ptr_array_sort(used, compare_variables);
    for (unsigned i = 0; i < used->len; i++) {
        LLVMValueRef variable = used->pdata[i];
        /* Every extern __shared__ array is the same memory. */
        if (i == 0 || !kiln_is_local(variable))
            kernel =
                kiln_dialect_add_parameter(kernel, LLVMTypeOf(variable), kiln_ir_name(variable));
        if (g_hash_table_contains(read_only, variable))
            kiln_ir_add_attribute(kernel, (int)LLVMCountParams(kernel), "noalias", 0);
        replace_in(kernel, variable, LLVMGetLastParam(kernel));
    }
}

void kiln_cuda_pass_variables(kiln_unit *unit)
{
    g_autoptr(GHashTable) read_only = g_hash_table_new(NULL, NULL);
    bool any = false;
    KILN_EACH_GLOBAL (global, unit->module) {
        g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
        if (is_passed(global) && !kiln_is_local(global) && is_only_read(global, seen)) {
            g_hash_table_add(read_only, global);
            LLVMSetGlobalConstant(global, !is_blank(global));
        }
        any = any || is_passed(global);
    }
    if (!any)
        return;
    kiln_ir_unfold_constants(unit->module);
    KILN_EACH_FUNCTION (function, unit->module)
        if (kiln_is_kernel(function))
            pass_to(function, read_only);
}
