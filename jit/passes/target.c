/* Answers the questions of <kiln/target.h>, in two steps. Preparing knows only that the target is
 * not the host, which is enough to drop what the host alone runs before it is refused. Compiling
 * knows the rest.
 *
 *   prepared:  call range(i32 1, 5) i32 @kiln_current_target()      compiled:  i32 2
 */
#include "jit/passes/target.h"

#include "jit/ir/ir.h"

#include <string.h>

static GPtrArray *calls_of(const kiln_unit *unit, const char *name)
{
    LLVMValueRef query = LLVMGetNamedFunction(unit->module, name);
    return query ? kiln_ir_calls_of(query) : g_ptr_array_new();
}

kiln_status kiln_pass_drop_host_branches(kiln_unit *unit)
{
    g_autoptr(GPtrArray) calls = calls_of(unit, KILN_QUERY_TARGET);
    if (!calls->len)
        return KILN_OK;
    LLVMAttributeRef devices = LLVMCreateConstantRangeAttribute(
        unit->context, LLVMGetEnumAttributeKindForName("range", strlen("range")), 32,
        &(uint64_t){KILN_TARGET_CPU}, &(uint64_t){KILN_TARGET_SPIRV + 1});
    for (unsigned i = 0; i < calls->len; i++)
        LLVMAddCallSiteAttribute(calls->pdata[i], LLVMAttributeReturnIndex, devices);
    return kiln_unit_run(unit, "ipsccp<no-func-spec>,function(simplifycfg,dce),globaldce");
}

static void answer(const kiln_unit *unit, const char *name, unsigned value)
{
    g_autoptr(GPtrArray) calls = calls_of(unit, name);
    for (unsigned i = 0; i < calls->len; i++)
        kiln_ir_replace(calls->pdata[i], LLVMConstInt(LLVMTypeOf(calls->pdata[i]), value, false));
}

void kiln_pass_specialise_target(kiln_unit *unit)
{
    static const kiln_target_kind kinds[] = {
        [KILN_FAMILY_CPU] = KILN_TARGET_CPU,
        [KILN_FAMILY_NVIDIA] = KILN_TARGET_NVIDIA,
        [KILN_FAMILY_AMD] = KILN_TARGET_AMD,
        [KILN_FAMILY_SPIRV] = KILN_TARGET_SPIRV,
    };
    answer(unit, KILN_QUERY_TARGET, kinds[unit->seen_as->family]);
    answer(unit, KILN_QUERY_VERSION, unit->seen_as->version);
}
