#include "jit/unit.h"

#include "jit/ir/ir.h"

#include <llvm-c/Analysis.h>
#include <llvm-c/Transforms/PassBuilder.h>

static void collect_error(LLVMDiagnosticInfoRef diagnostic, void *data)
{
    GString *errors = data;
    if (LLVMGetDiagInfoSeverity(diagnostic) != LLVMDSError)
        return;
    char *text = LLVMGetDiagInfoDescription(diagnostic);
    g_string_append_printf(errors, "%s%s", errors->len ? "\n" : "", text);
    LLVMDisposeMessage(text);
}

void kiln_unit_init(kiln_unit *unit, const char *name, const char *dump_dir)
{
    *unit = (kiln_unit){.name = name, .dump_dir = dump_dir, .errors = g_string_new("")};
    unit->context = LLVMContextCreate();
    unit->builder = LLVMCreateBuilderInContext(unit->context);
    LLVMContextSetDiagnosticHandler(unit->context, collect_error, unit->errors);
}

void kiln_unit_clear(kiln_unit *unit)
{
    LLVMDisposeBuilder(unit->builder);
    g_clear_pointer(&unit->module, LLVMDisposeModule);
    g_clear_pointer(&unit->machine, LLVMDisposeTargetMachine);
    LLVMContextDispose(unit->context);
    g_string_free(unit->errors, true);
}

kiln_status kiln_unit_run_on(kiln_unit *unit, LLVMValueRef function, const char *passes)
{
    kiln_unit_tune_passes(unit, function);
    LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
    LLVMErrorRef error = function
                             ? LLVMRunPassesOnFunction(function, passes, unit->machine, options)
                             : LLVMRunPasses(unit->module, passes, unit->machine, options);
    LLVMDisposePassBuilderOptions(options);
    if (error) {
        char *text = LLVMGetErrorMessage(error);
        kiln_error_set("%s: internal error: %s", unit->name, text);
        LLVMDisposeErrorMessage(text);
        return KILN_ERROR_COMPILE;
    }
    if (unit->errors->len)
        return kiln_fail(KILN_ERROR_COMPILE, "%s: %s", unit->name, unit->errors->str);
    return KILN_OK;
}

kiln_status kiln_unit_run(kiln_unit *unit, const char *passes)
{
    return kiln_unit_run_on(unit, NULL, passes);
}

static void dump(const kiln_unit *unit, const char *stage)
{
    g_autofree char *path = g_strdup_printf("%s/%s.ll", unit->dump_dir, stage);
    char *text = NULL;
    LLVMPrintModuleToFile(unit->module, path, &text);
    LLVMDisposeMessage(text);
}

kiln_status kiln_unit_checkpoint(kiln_unit *unit, const char *stage)
{
    LLVMSetCurrentDebugLocation2(unit->builder, NULL); /* The next stage must not inherit it. */
    if (unit->dump_dir)
        dump(unit, stage);
    char *text = NULL;
    bool broken = LLVMVerifyModule(unit->module, LLVMReturnStatusAction, &text);
    if (broken)
        kiln_error_set("%s: internal error after stage '%s'. This is a bug in Kiln: report it with "
                       "the files that KILN_DUMP=DIR writes.\n%s",
                       unit->name, stage, text);
    LLVMDisposeMessage(text);
    return broken ? KILN_ERROR_COMPILE : KILN_OK;
}
