/* Gives each kernel that prints, asserts or traps its report, as a last parameter. Its calls are
 * inlined first, so that a format which a helper is handed is a constant. Other modules are
 * untouched. */
#include "jit/dialect/dialect.h"
#include "jit/dialect/report/report.h"
#include "jit/ir/builtins.h"
#include "jit/passes/passes.h"

#include <string.h>

/* These attributes carry what lowering learns to the kernel's description. */
#define PRINTS "kiln-prints"
#define ASSERTS "kiln-asserts"
#define TEXTS "kiln-texts"

static void set_attribute(LLVMValueRef kernel, const char *name, const char *value, size_t size)
{
    LLVMAddAttributeAtIndex(
        kernel, LLVMAttributeFunctionIndex,
        LLVMCreateStringAttribute(LLVMGetValueContext(kernel), name, strlen(name), value, size));
}

static LLVMAttributeRef take_attribute(LLVMValueRef kernel, const char *name)
{
    LLVMAttributeRef attribute =
        LLVMGetStringAttributeAtIndex(kernel, LLVMAttributeFunctionIndex, name, strlen(name));
    LLVMRemoveStringAttributeAtIndex(kernel, LLVMAttributeFunctionIndex, name, strlen(name));
    return attribute;
}

static GPtrArray *calls_in(LLVMValueRef kernel, const char *name)
{
    GPtrArray *calls = g_ptr_array_new();
    KILN_EACH_INSTRUCTION_IN (instruction, kernel)
        if (g_str_equal(kiln_ir_callee_name(instruction), name))
            g_ptr_array_add(calls, instruction);
    return calls;
}

static kiln_status lower_kernel(kiln_unit *unit, LLVMValueRef kernel)
{
    g_autoptr(GPtrArray) prints = calls_in(kernel, KILN_REPORT_PRINT);
    g_autoptr(GPtrArray) failures = calls_in(kernel, KILN_REPORT_FAIL);
    g_ptr_array_extend_and_steal(failures, calls_in(kernel, KILN_REPORT_TRAP));
    if (!prints->len && !failures->len)
        return KILN_OK;
    kernel = kiln_dialect_add_parameter(
        kernel, LLVMPointerTypeInContext(unit->context, KILN_SPACE_GENERIC), "report");
    kiln_ir_add_attribute(kernel, (int)LLVMCountParams(kernel), "noalias", 0);

    g_autoptr(GString) texts = g_string_new("");
    kiln_reporter reporter = {unit, kernel, LLVMGetLastParam(kernel), texts};
    KILN_TRY(kiln_report_lower_prints(&reporter, prints));
    kiln_report_lower_asserts(&reporter, failures);
    set_attribute(kernel, TEXTS, texts->str, texts->len);
    if (prints->len)
        set_attribute(kernel, PRINTS, "", 0);
    if (failures->len)
        set_attribute(kernel, ASSERTS, "", 0);
    return kiln_unit_run_on(unit, kernel, "sroa,simplifycfg,dce");
}

static bool has_reports(LLVMModuleRef module)
{
    return LLVMGetNamedFunction(module, KILN_REPORT_PRINT) ||
           LLVMGetNamedFunction(module, KILN_REPORT_FAIL) ||
           LLVMGetNamedFunction(module, KILN_REPORT_TRAP);
}

kiln_status kiln_dialect_lower_reports(kiln_unit *unit)
{
    if (unit->incomplete || !has_reports(unit->module))
        return KILN_OK;
    KILN_TRY(kiln_pass_inline(unit));
    KILN_TRY(kiln_unit_run(unit, "function(simplifycfg,early-cse,loop-simplify)"));
    KILN_EACH_FUNCTION (function, unit->module)
        if (kiln_is_kernel(function))
            KILN_TRY(lower_kernel(unit, function));
    return kiln_unit_run(unit, "globaldce");
}

void kiln_dialect_describe_report(LLVMValueRef kernel, kiln_kernel_info *info)
{
    LLVMAttributeRef texts = take_attribute(kernel, TEXTS);
    if (!texts)
        return;
    unsigned size;
    const char *data = LLVMGetStringAttributeValue(texts, &size);
    info->texts = (kiln_bytes){g_memdup2(data, size), size};
    info->uses |= take_attribute(kernel, PRINTS) ? KILN_USES_PRINT : 0;
    info->uses |= take_attribute(kernel, ASSERTS) ? KILN_USES_ASSERT : 0;
    info->param_count--;
}
