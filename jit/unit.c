#include "jit/unit.h"

#include "jit/ir/ir.h"
#include "jit/ir/shim.h"

#include <llvm-c/Analysis.h>
#include <llvm-c/Support.h>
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

static unsigned most_blocks(LLVMModuleRef module)
{
    unsigned most = 0;
    KILN_EACH_FUNCTION (function, module)
        most = MAX(most, LLVMCountBasicBlocks(function));
    return most;
}

/* The slow ones take quadratic time, with no limit to set. The back ends know licm by its title. */
static void skip_passes(const kiln_unit *unit, bool slow_too)
{
    enum { SLOW = 4 };
    const char *names[] = {"licm", "Loop Invariant Code Motion", "loop-rotate",
                           "slsr", [SLOW] = unit->unsafe_pass,   NULL};
    kiln_ir_skip_passes(unit->context, slow_too ? names : names + SLOW);
}

/* For each load, GVN looks back through all blocks for the value, which takes quadratic time. So
 * the more blocks there are beyond MANY, the fewer it may see. The option is the process's. */
void kiln_unit_tune_passes(const kiln_unit *unit, LLVMValueRef function)
{
    enum { MANY = 128, TOO_MANY = 512, SHORTEST = 8, LLVMS_OWN = 10000 };
    static unsigned current = LLVMS_OWN;
    unsigned blocks = function ? LLVMCountBasicBlocks(function) : most_blocks(unit->module);
    skip_passes(unit, blocks > TOO_MANY);
    unsigned reach = blocks > MANY ? MAX(MANY * MANY / blocks, SHORTEST) : LLVMS_OWN;
    if (reach == current)
        return;
    current = reach;
    g_autofree char *option = g_strdup_printf("-memdep-cache-global-limit=%u", reach);
    LLVMParseCommandLineOptions(2, (const char *[]){"kiln", option}, NULL);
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
