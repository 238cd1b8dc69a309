/* Folds the arguments that a launch has marked as constants. The parameters stay, unused, so every
 * variant is launched in the same way.
 *
 *   before:  %r = mul i32 %x, %n            after:  %r = mul i32 %x, 12
 *            load from ptr byval(T) %s              load from a copy of %s, with the constants in
 * it
 */
#include "common/constants.h"
#include "jit/ir/builtins.h"
#include "jit/ir/ir.h"
#include "jit/ir/kernel.h"
#include "jit/ir/shim.h"
#include "jit/passes/passes.h"

static LLVMValueRef int64(const kiln_unit *unit, uint64_t value)
{
    return LLVMConstInt(LLVMInt64TypeInContext(unit->context), value, false);
}

/* The kernel may write to its struct, so this is private. LLVM drops it if it is only read. */
static LLVMValueRef copy_struct(kiln_unit *unit, LLVMValueRef kernel, unsigned index)
{
    LLVMValueRef copy = kiln_ir_entry_alloca(kernel, kiln_kernel_byval_type(kernel, index));
    LLVMAttributeRef align = kiln_ir_attribute(kernel, (int)index + 1, "align");
    if (align)
        LLVMSetAlignment(copy, MAX(LLVMGetAlignment(copy), LLVMGetEnumAttributeValue(align)));
    LLVMReplaceAllUsesWith(LLVMGetParam(kernel, index), copy);
    kiln_ir_build_before(unit->builder, LLVMGetNextInstruction(copy));
    return copy;
}

static void write_into(kiln_unit *unit, LLVMValueRef copy, uint32_t offset, LLVMValueRef bytes)
{
    unsigned align = offset ? 1 : LLVMGetAlignment(copy);
    LLVMValueRef table = LLVMAddGlobal(unit->module, LLVMTypeOf(bytes), "argument");
    LLVMSetInitializer(table, bytes);
    LLVMSetGlobalConstant(table, true);
    LLVMSetLinkage(table, LLVMInternalLinkage);
    LLVMSetAlignment(table, align);
    LLVMBuildMemCpy(unit->builder, offset ? kiln_ir_offset(unit->builder, copy, offset) : copy,
                    align, table, align, int64(unit, LLVMGetArrayLength2(LLVMTypeOf(bytes))));
}

static void fold(kiln_unit *unit, LLVMValueRef kernel, unsigned index, const kiln_param *layout,
                 kiln_bytes list)
{
    LLVMValueRef param = LLVMGetParam(kernel, index), copy = NULL;
    kiln_constant constant;
    for (const char *value; (value = kiln_constant_take(&list, &constant));) {
        if (constant.offset < layout->offset ||
            (uint64_t)constant.offset + constant.bytes > layout->offset + layout->bytes)
            continue;
        LLVMValueRef bytes = LLVMConstStringInContext2(unit->context, value, constant.bytes, true);
        bool whole = constant.bytes == layout->bytes;
        if (!kiln_kernel_byval_type(kernel, index)) {
            LLVMValueRef known = kiln_ir_read_constant(unit->module, bytes, 0, LLVMTypeOf(param));
            if (known && whole)
                LLVMReplaceAllUsesWith(param, known);
            return;
        }
        if (!copy) {
            copy = copy_struct(unit, kernel, index);
            if (!whole)
                LLVMBuildMemCpy(unit->builder, copy, LLVMGetAlignment(copy), param, 1,
                                int64(unit, layout->bytes));
        }
        write_into(unit, copy, constant.offset - layout->offset, bytes);
    }
}

kiln_status kiln_pass_fold_constants(kiln_unit *unit)
{
    if (unit->constants.size == 0)
        return KILN_OK;
    KILN_EACH_FUNCTION (kernel, unit->module) {
        if (!kiln_is_kernel(kernel))
            continue;
        g_autofree kiln_param *params = g_new0(kiln_param, LLVMCountParams(kernel));
        kiln_kernel_layout(kernel, params);
        for (unsigned i = 0; i < LLVMCountParams(kernel); i++)
            if (params[i].kind == KILN_PARAM_VALUE)
                fold(unit, kernel, i, &params[i], unit->constants);
    }
    return kiln_unit_run(unit, "function(sroa,sccp)");
}
