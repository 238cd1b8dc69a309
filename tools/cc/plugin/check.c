/* Refuses now what the JIT would refuse at the first launch, by running the JIT's own stages on a
 * copy of the device module. */
#include "jit/dialect/dialect.h"
#include "jit/ir/builtins.h"
#include "jit/ir/ir.h"
#include "tools/cc/plugin/plugin.h"
#include "tools/cc/plugin/shim.h"

#include <llvm-c/BitWriter.h>
#include <llvm-c/DebugInfo.h>
#include <string.h>

static LLVMValueRef build_unknown(LLVMBuilderRef builder, LLVMTypeRef type)
{
    return LLVMBuildFreeze(builder, LLVMGetPoison(type), "");
}

static void begin_body(kiln_unit *unit, LLVMValueRef function)
{
    LLVMPositionBuilderAtEnd(unit->builder,
                             LLVMAppendBasicBlockInContext(unit->context, function, ""));
}

/* The real one is checked when its own file is compiled. */
static void stand_in_for(kiln_unit *unit, LLVMValueRef import)
{
    LLVMTypeRef result = LLVMGetReturnType(LLVMGlobalGetValueType(import));
    LLVMGlobalClearMetadata(import);
    begin_body(unit, import);
    if (LLVMGetTypeKind(result) == LLVMVoidTypeKind)
        LLVMBuildRetVoid(unit->builder);
    else
        LLVMBuildRet(unit->builder, build_unknown(unit->builder, result));
}

static void add_caller(kiln_unit *unit, LLVMValueRef function)
{
    g_autofree char *name = g_strconcat(KILN_CALLER_PREFIX, kiln_ir_name(function), NULL);
    LLVMValueRef kernel = LLVMAddFunction(
        unit->module, name, LLVMFunctionType(LLVMVoidTypeInContext(unit->context), NULL, 0, false));
    kiln_set_kernel(kernel, true);
    begin_body(unit, kernel);
    unsigned count = LLVMCountParams(function);
    g_autofree LLVMValueRef *args = g_new(LLVMValueRef, count);
    for (unsigned i = 0; i < count; i++)
        args[i] = build_unknown(unit->builder, LLVMTypeOf(LLVMGetParam(function, i)));
    LLVMBuildCall2(unit->builder, LLVMGlobalGetValueType(function), function, args, count, "");
    LLVMBuildRetVoid(unit->builder);
}

static void report(const kiln_unit *unit, LLVMValueRef root)
{
    /* Clang puts a better place in front of the message than the module's name. */
    g_autofree char *prefix = g_strconcat(unit->name, ": ", NULL);
    const char *message = kiln_error_message();
    kiln_report_error_at(root, unit->culprit,
                         message + (g_str_has_prefix(message, prefix) ? strlen(prefix) : 0));
}

bool kiln_check_device_module(LLVMValueRef root, LLVMModuleRef device, const GPtrArray *imports)
{
    size_t length;
    g_auto(kiln_unit) unit;
    kiln_unit_init(&unit, LLVMGetSourceFileName(LLVMGetGlobalParent(root), &length), NULL);
    LLVMMemoryBufferRef buffer = LLVMWriteBitcodeToMemoryBuffer(device);
    kiln_bytes bitcode = {(void *)LLVMGetBufferStart(buffer), LLVMGetBufferSize(buffer)};
    kiln_dialect dialect;
    kiln_status status = kiln_dialect_read(&unit, bitcode, &dialect);
    LLVMDisposeMemoryBuffer(buffer);
    if (status != KILN_OK)
        return true; /* It is for another kind of host, whose own JIT must judge it. */

    LLVMValueRef copy = LLVMGetNamedFunction(unit.module, kiln_ir_name(root));
    unit.incomplete = imports->len || !kiln_is_kernel(copy);
    for (unsigned i = 0; i < imports->len; i++)
        stand_in_for(&unit, LLVMGetNamedFunction(unit.module, imports->pdata[i]));
    if (!kiln_is_kernel(copy))
        add_caller(&unit, copy);
    if (kiln_dialect_normalise(&unit, dialect, false) == KILN_OK)
        return true;
    report(&unit, root);
    return false;
}
