/* OpenCL C's sub_group_ and work_group_ functions that take values of any type, as kiln/group.h's.
 *
 *   before:  call i16 @sub_group_non_uniform_reduce_max(i16 %x)
 *   after:   call i32 @kiln_subgroup_reduce_i32(i32 (%x << 16), i32 KILN_OP_MAX) >> 16 */
#include "jit/dialect/opencl/call.h"
#include "jit/ir/builtins.h"
#include "jit/ir/ir.h"

#include <kiln/types.h>
#include <string.h>

static const char *const operations[] = {
    [KILN_OP_ADD] = "add", [KILN_OP_MUL] = "mul", [KILN_OP_MIN] = "min", [KILN_OP_MAX] = "max",
    [KILN_OP_AND] = "and", [KILN_OP_OR] = "or",   [KILN_OP_XOR] = "xor",
};

typedef struct {
    const kiln_cl_call *call;
    const char *scope; /* as Kiln's names have it */
    LLVMTypeRef i32;
} collective;

static bool skip(const char **text, const char *prefix)
{
    bool found = g_str_has_prefix(*text, prefix);
    *text += found ? strlen(prefix) : 0;
    return found;
}

static LLVMValueRef call_typed(const collective *c, const char *name, LLVMValueRef value,
                               LLVMValueRef how)
{
    char letter = c->call->signature.letters[0];
    const char *kind = kiln_ir_is_real(LLVMTypeOf(value)) ? "f"
                       : kiln_cl_is_signed(letter)        ? "i"
                                                          : "u";
    g_autofree char *symbol = g_strdup_printf("kiln_%s_%s_%s%u", c->scope, name, kind,
                                              kiln_cl_bytes(letter) == 8 ? 64 : 32);
    return kiln_ir_call(c->call->builder, symbol, LLVMTypeOf(value), KILN_VALUES(value, how));
}

/* A narrow integer goes in the top bits if it is compared, so that the identities are right. */
static LLVMValueRef call_widened(const collective *c, const char *name, LLVMValueRef value,
                                 LLVMValueRef how, bool compared)
{
    LLVMBuilderRef builder = c->call->builder;
    LLVMTypeRef type = LLVMTypeOf(value);
    unsigned bytes = kiln_cl_bytes(c->call->signature.letters[0]);
    if (bytes >= 4)
        return call_typed(c, name, value, how);
    if (kiln_ir_is_real(type)) {
        value =
            LLVMBuildFPExt(builder, value, LLVMFloatTypeInContext(LLVMGetTypeContext(type)), "");
        return LLVMBuildFPTrunc(builder, call_typed(c, name, value, how), type, "");
    }
    LLVMValueRef shift = LLVMConstInt(c->i32, compared ? 32 - 8 * bytes : 0, false);
    value = LLVMBuildShl(builder, LLVMBuildZExt(builder, value, c->i32, ""), shift, "");
    return LLVMBuildTrunc(
        builder, LLVMBuildLShr(builder, call_typed(c, name, value, how), shift, ""), type, "");
}

static LLVMValueRef build_combination(const collective *c, const char *name, const char *operation)
{
    LLVMBuilderRef builder = c->call->builder;
    LLVMValueRef value = c->call->args[0];
    bool logical = skip(&operation, "logical_");
    if (logical)
        value = LLVMBuildZExt(builder, LLVMBuildIsNotNull(builder, value, ""), c->i32, "");
    for (kiln_op op = 0; op < G_N_ELEMENTS(operations); op++) {
        if (!g_str_equal(operation, operations[op]))
            continue;
        value = call_widened(c, name, value, LLVMConstInt(c->i32, op, false),
                             op == KILN_OP_MIN || op == KILN_OP_MAX);
        return logical ? LLVMBuildAnd(builder, value, LLVMConstInt(c->i32, 1, false), "") : value;
    }
    return NULL;
}

/* A lane, a distance or, from as many local ids as are given, a linear one. */
static LLVMValueRef source_of(const collective *c)
{
    LLVMBuilderRef builder = c->call->builder;
    LLVMTypeRef i64 = LLVMInt64TypeInContext(LLVMGetTypeContext(c->i32));
    unsigned last = c->call->signature.count - 1;
    LLVMValueRef source = c->call->args[last];
    for (unsigned arg = last - 1; arg >= 1; arg--) {
        LLVMValueRef size = kiln_ir_call(builder, kiln_builtin_name(KILN_BUILTIN_LOCAL_SIZE), i64,
                                         KILN_VALUES(LLVMConstInt(c->i32, arg - 1, false)));
        source =
            LLVMBuildAdd(builder, LLVMBuildMul(builder, source, size, ""), c->call->args[arg], "");
    }
    return LLVMBuildTruncOrBitCast(builder, source, c->i32, "");
}

static LLVMValueRef first_active_lane(const collective *c)
{
    LLVMBuilderRef builder = c->call->builder;
    LLVMContextRef context = LLVMGetTypeContext(c->i32);
    LLVMValueRef yes = LLVMConstAllOnes(LLVMInt1TypeInContext(context));
    LLVMValueRef active = kiln_ir_call(builder, kiln_builtin_name(KILN_BUILTIN_SUBGROUP_BALLOT),
                                       LLVMInt64TypeInContext(context), KILN_VALUES(yes));
    LLVMValueRef lane = kiln_ir_intrinsic(builder, "llvm.cttz", KILN_TYPES(LLVMTypeOf(active)),
                                          KILN_VALUES(active, yes));
    return LLVMBuildTrunc(builder, lane, c->i32, "");
}

static LLVMValueRef build_move(const collective *c, const char *name, LLVMValueRef source)
{
    LLVMValueRef value = c->call->args[0], result = value;
    for (unsigned i = 0; i < kiln_ir_lanes(LLVMTypeOf(value)); i++) {
        LLVMValueRef element = kiln_ir_lane(c->call->builder, value, i);
        result = kiln_ir_set_lane(c->call->builder, result, i,
                                  call_widened(c, name, element, source, false));
    }
    return result;
}

static LLVMValueRef build_all_equal(const collective *c)
{
    LLVMBuilderRef builder = c->call->builder;
    LLVMValueRef own = c->call->args[0], first = build_move(c, "broadcast", first_active_lane(c));
    LLVMValueRef same = kiln_ir_is_real(LLVMTypeOf(own))
                            ? LLVMBuildFCmp(builder, LLVMRealOEQ, own, first, "")
                            : LLVMBuildICmp(builder, LLVMIntEQ, own, first, "");
    same = kiln_ir_call(builder, "kiln_subgroup_all", LLVMTypeOf(same), KILN_VALUES(same));
    return LLVMBuildZExt(builder, same, c->i32, "");
}

LLVMValueRef kiln_cl_build_collective(const kiln_cl_call *call)
{
    const char *name = call->signature.name;
    bool in_subgroup = skip(&name, "sub_group_");
    collective c = {call, in_subgroup ? "subgroup" : "group",
                    LLVMInt32TypeInContext(LLVMGetValueContext(call->instruction))};
    skip(&name, in_subgroup ? "non_uniform_" : "work_group_");
    if (skip(&name, "reduce_"))
        return build_combination(&c, "reduce", name);
    if (skip(&name, "scan_inclusive_"))
        return build_combination(&c, "scan_inclusive", name);
    if (skip(&name, "scan_exclusive_"))
        return build_combination(&c, "scan_exclusive", name);
    if (g_str_equal(name, "broadcast_first"))
        return build_move(&c, "broadcast", first_active_lane(&c));
    if (g_str_equal(name, "all_equal"))
        return build_all_equal(&c);
    if (call->signature.count > 1 &&
        KILN_IS_ONE_OF(name, "broadcast", "shuffle", "shuffle_up", "shuffle_down", "shuffle_xor"))
        return build_move(&c, name, source_of(&c));
    return NULL;
}
