/* The steps that make kernels report to the checking device. */
#include "jit/check/check.h"
#include "jit/check/parts.h"
#include "jit/ir/builtins.h"
#include "jit/ir/reductions.h"
#include "jit/passes/passes.h"

static LLVMValueRef query(const kiln_instrumenter *in, kiln_builtin which, unsigned dimension)
{
    LLVMValueRef call = kiln_ir_call(in->builder, kiln_builtin_name(which), in->i64,
                                     KILN_VALUES(LLVMConstInt(in->i32, dimension, false)));
    static const char *const pure[] = {"memory", "nounwind", "willreturn", "speculatable"};
    for (size_t i = 0; i < G_N_ELEMENTS(pure); i++)
        kiln_ir_add_attribute(LLVMGetCalledValue(call), LLVMAttributeFunctionIndex, pure[i], 0);
    return call;
}

static LLVMValueRef linear_local_id(const kiln_instrumenter *in)
{
    LLVMValueRef id = query(in, KILN_BUILTIN_LOCAL_ID, 2);
    for (unsigned dimension = 2; dimension-- > 0;) {
        id = LLVMBuildMul(in->builder, id, query(in, KILN_BUILTIN_LOCAL_SIZE, dimension), "");
        id = LLVMBuildAdd(in->builder, id, query(in, KILN_BUILTIN_LOCAL_ID, dimension), "");
    }
    return LLVMBuildTrunc(in->builder, id, in->i32, "item");
}

static void instrument_kernel(kiln_instrumenter *in, LLVMValueRef kernel)
{
    g_autoptr(GHashTable) origins = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) unset = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) later_uses = g_array_new(false, false, sizeof(kiln_check_later_use));
    in->kernel = kernel;
    in->later_uses = later_uses;
    in->origins = origins;
    in->unset = unset;
    in->has_type_tags = false;
    KILN_EACH_INSTRUCTION_IN (instruction, kernel)
        in->has_type_tags |= kiln_check_has_type_tag(instruction);
    kiln_ir_build_before(in->builder, kiln_ir_first(kernel));
    in->item = linear_local_id(in);
    kiln_check_hook_kernel(in);
    kiln_check_place_kernel_variables(in);
}

/* But for sums of floats, which would lose their small terms. Those have a hook of their own. */
static void make_reductions_atomic(const kiln_unit *unit, LLVMValueRef kernel)
{
    kiln_reduction reduction;
    KILN_EACH_INSTRUCTION_IN (call, kernel)
        if (kiln_calls_reduction(call, &reduction) &&
            (reduction.operation != LLVMAtomicRMWBinOpFAdd ||
             LLVMGetTypeKind(reduction.type) != LLVMFloatTypeKind))
            kiln_reduction_make_atomic(unit->builder, call);
}

kiln_status kiln_check_instrument(kiln_unit *unit)
{
    KILN_TRY(kiln_pass_inline_calls(unit));
    KILN_TRY(kiln_unit_run(unit, "function(unreachableblockelim,mem2reg)"));
    KILN_EACH_FUNCTION (function, unit->module) {
        if (!kiln_is_kernel(function))
            continue;
        kiln_check_copy_arguments(unit, function);
        make_reductions_atomic(unit, function);
    }
    kiln_pass_keep_overruns(unit);
    KILN_TRY(kiln_unit_run(unit, "function(sroa<preserve-cfg>)"));

    g_autoptr(GPtrArray) sites = g_ptr_array_new();
    g_autoptr(GPtrArray) variables = g_ptr_array_new();
    kiln_instrumenter in = {.unit = unit,
                            .builder = unit->builder,
                            .layout = LLVMGetModuleDataLayout(unit->module),
                            .i32 = LLVMInt32TypeInContext(unit->context),
                            .i64 = LLVMInt64TypeInContext(unit->context),
                            .pointer = LLVMPointerTypeInContext(unit->context, KILN_SPACE_GENERIC),
                            .sites = sites,
                            .variables = variables};
    kiln_check_declare_link(&in);
    KILN_EACH_FUNCTION (function, unit->module)
        if (kiln_is_kernel(function))
            instrument_kernel(&in, function);
    kiln_check_place_globals(&in);
    kiln_check_define_link(&in);
    return kiln_unit_checkpoint(unit, "instrumented");
}
