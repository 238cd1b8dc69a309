/* What kiln/group.h and kiln/atomic.h mean on the host, which is a group of one work-item. */
#include "jit/ir/atomics.h"
#include "jit/ir/ir.h"
#include "tools/cc/plugin/plugin.h"

#include <kiln/types.h>
#include <math.h>

static LLVMValueRef identity_for(kiln_op op, LLVMTypeRef type, bool is_signed)
{
    if (kiln_ir_is_real(type))
        return LLVMConstReal(type, op == KILN_OP_MIN   ? INFINITY
                                   : op == KILN_OP_MAX ? -INFINITY
                                                       : (float)(op == KILN_OP_MUL));
    uint64_t ones = UINT64_MAX >> (64 - LLVMGetIntTypeWidth(type)), most = ones >> is_signed;
    return LLVMConstInt(type,
                        op == KILN_OP_MIN   ? most
                        : op == KILN_OP_MAX ? ones - most
                        : op == KILN_OP_AND ? ones
                                            : op == KILN_OP_MUL,
                        false);
}

static LLVMValueRef identity(LLVMBuilderRef builder, LLVMValueRef function)
{
    LLVMTypeRef type = LLVMTypeOf(LLVMGetParam(function, 0));
    LLVMValueRef asked = LLVMGetParam(function, 1), result = LLVMConstNull(type);
    bool is_signed = g_pattern_match_simple("*_i??", kiln_ir_name(function));
    for (kiln_op op = KILN_OP_MUL; op <= KILN_OP_AND; op++) {
        LLVMValueRef is_asked = LLVMBuildICmp(builder, LLVMIntEQ, asked,
                                              LLVMConstInt(LLVMTypeOf(asked), op, false), "");
        result = LLVMBuildSelect(builder, is_asked, identity_for(op, type, is_signed), result, "");
    }
    return result;
}

/* Gives NULL for a function with no result. */
static LLVMValueRef build_body(LLVMBuilderRef builder, LLVMValueRef function)
{
    const char *name = kiln_ir_name(function);
    LLVMTypeRef type = LLVMGetReturnType(LLVMGlobalGetValueType(function));
    if (LLVMGetTypeKind(type) == LLVMVoidTypeKind)
        return NULL;
    if (LLVMCountParams(function) == 0)
        return LLVMConstInt(
            type, KILN_IS_ONE_OF(name, "kiln_subgroup_count", "kiln_subgroup_items"), false);
    if (g_pattern_match_simple("*_scan_exclusive_*", name))
        return identity(builder, function);
    return LLVMBuildZExtOrBitCast(builder, LLVMGetParam(function, 0), type, "");
}

static bool is_collective(const char *name)
{
    static const char *const patterns[] = {
        "kiln_subgroup_*",       "kiln_group_a??",    "kiln_group_broadcast_???",
        "kiln_group_reduce_???", "kiln_group_scan_*",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(patterns); i++)
        if (g_pattern_match_simple(patterns[i], name))
            return true;
    return false;
}

static void define_atomic(LLVMBuilderRef builder, LLVMValueRef function)
{
    g_autofree LLVMValueRef *params = g_new(LLVMValueRef, LLVMCountParams(function));
    LLVMGetParams(function, params);
    LLVMValueRef result = kiln_atomic_build_function(builder, function, params);
    LLVMBuildRet(builder, LLVMGetTypeKind(LLVMTypeOf(result)) == LLVMVoidTypeKind ? NULL : result);
}

void kiln_define_host_groups(LLVMBuilderRef builder, LLVMModuleRef module)
{
    KILN_EACH_FUNCTION (function, module) {
        const char *name = kiln_ir_name(function);
        if (!g_str_has_prefix(name, "kiln_"))
            continue;
        if (kiln_atomic_function_type(function) == LLVMGlobalGetValueType(function)) {
            kiln_begin_definition(builder, module, name);
            define_atomic(builder, function);
        } else if (is_collective(name) && kiln_begin_definition(builder, module, name)) {
            LLVMBuildRet(builder, build_body(builder, function));
        }
    }
}
