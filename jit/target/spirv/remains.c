/* Refuses, by name, whatever the passes could not make legal. The back end would abort on it. */
#include "jit/ir/builtins.h"
#include "jit/target/spirv/passes.h"

kiln_status kiln_spirv_refuse(const kiln_unit *unit, LLVMValueRef kernel, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *reason = g_strdup_vprintf(format, args);
    va_end(args);
    return kiln_fail(KILN_ERROR_COMPILE, "%s: cannot compile kernel '%s' for %s: %s", unit->name,
                     kiln_ir_name(kernel), kiln_arch_print(&unit->arch).text, reason);
}

static bool is_legal(LLVMTypeRef type)
{
    LLVMTypeKind kind = LLVMGetTypeKind(type);
    return kiln_spirv_is_plain(type) || kind == LLVMVoidTypeKind || kind == LLVMLabelTypeKind ||
           (kind == LLVMPointerTypeKind &&
            LLVMGetPointerAddressSpace(type) <= KILN_SPIRV_GENERIC) ||
           (kind == LLVMIntegerTypeKind && LLVMGetIntTypeWidth(type) == 1);
}

static kiln_status check_type(const kiln_unit *unit, LLVMValueRef kernel, LLVMValueRef value)
{
    if (is_legal(LLVMTypeOf(value)))
        return KILN_OK;
    g_autoptr(kiln_message) type = LLVMPrintTypeToString(LLVMTypeOf(value));
    return kiln_spirv_refuse(unit, kernel, "SPIR-V has no type like %s", type);
}

/* Calls come first, as one that is left keeps the types of its arguments alive too. */
static kiln_status check_calls(const kiln_unit *unit, LLVMValueRef kernel)
{
    KILN_EACH_INSTRUCTION_IN (instruction, kernel) {
        const char *callee = kiln_ir_callee_name(instruction);
        if (LLVMIsACallInst(instruction) && !kiln_is_exchange(kiln_builtin_named(callee)) &&
            LLVMGetInstructionCallConv(instruction) != LLVMSPIRFUNCCallConv)
            return kiln_spirv_refuse(unit, kernel, "SPIR-V has nothing like '%s'", callee);
    }
    return KILN_OK;
}

kiln_status kiln_spirv_check_remains(kiln_unit *unit)
{
    enum { MAX_PARAMS = 255 };
    KILN_EACH_FUNCTION (kernel, unit->module) {
        if (LLVMCountParams(kernel) > MAX_PARAMS)
            return kiln_spirv_refuse(unit, kernel,
                                     "it needs %u parameters, and the limit is %d; "
                                     "gather some in a struct",
                                     LLVMCountParams(kernel), MAX_PARAMS);
        KILN_TRY(check_calls(unit, kernel));
        KILN_EACH_INSTRUCTION_IN (instruction, kernel) {
            KILN_TRY(check_type(unit, kernel, instruction));
            for (int i = 0; i < LLVMGetNumOperands(instruction); i++)
                KILN_TRY(check_type(unit, kernel, LLVMGetOperand(instruction, i)));
        }
    }
    return KILN_OK;
}
