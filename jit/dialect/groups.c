/* Gives the operations of kiln/group.h their bodies, from library/groups.c.
 *
 *   before:  declare float @kiln_subgroup_reduce_f32(float, i32)
 *   after:   a definition that calls @kiln_subgroup_ballot and @kiln_subgroup_shuffle_u32 */
#include "jit/dialect/dialect.h"
#include "jit/ir/builtins.h"
#include "jit/ir/ir.h"
#include "jit/library.h"

#include <string.h>

KILN_EMBED_LIBRARY(groups_library, "jit/dialect/library/groups.bc");

static bool is_wanted(LLVMValueRef function)
{
    const char *name = kiln_ir_name(function);
    return LLVMIsDeclaration(function) && !kiln_builtin_named(name) &&
           (g_str_has_prefix(name, "kiln_subgroup_") || g_str_has_prefix(name, "kiln_group_"));
}

static kiln_status check_operations(const kiln_unit *unit, LLVMValueRef function)
{
    const char *name = kiln_ir_name(function);
    if ((!strstr(name, "_reduce_") && !strstr(name, "_scan_")) || LLVMCountParams(function) != 2)
        return KILN_OK;
    bool is_real = kiln_ir_is_real(LLVMTypeOf(LLVMGetParam(function, 0)));
    g_autoptr(GPtrArray) calls = kiln_ir_calls_of(function);
    for (unsigned i = 0; i < calls->len; i++) {
        LLVMValueRef op = LLVMIsAConstantInt(LLVMGetOperand(calls->pdata[i], 1));
        if (op && LLVMConstIntGetZExtValue(op) > (is_real ? KILN_OP_MAX : KILN_OP_XOR))
            return kiln_fail(
                KILN_ERROR_COMPILE,
                "%s: '%s' calls %s with the operation %lld. Give it KILN_OP_ADD, _MUL, "
                "_MIN or _MAX; integers also take _AND, _OR and _XOR",
                unit->name, kiln_ir_name(kiln_ir_function_of(calls->pdata[i])), name,
                LLVMConstIntGetSExtValue(op));
    }
    return KILN_OK;
}

kiln_status kiln_dialect_lower_groups(kiln_unit *unit)
{
    bool any = false;
    KILN_EACH_FUNCTION (function, unit->module)
        if (is_wanted(function)) {
            KILN_TRY(check_operations(unit, function));
            any = true;
        }
    return any ? kiln_library_link(unit, kiln_library_open(unit, groups_library)) : KILN_OK;
}
