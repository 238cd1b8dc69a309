/* Checks the declarations of Kiln's built-ins, and turns those that LLVM can express, and C's
 * memory functions, into instructions.
 *
 *   before:  call i32 @kiln_atomic_add_i32(ptr %p, i32 1)
 *            call ptr @__memcpy_chk(ptr %to, ptr %from, i64 %n, i64 %room)
 *   after:   atomicrmw add ptr %p, i32 1 syncscope("device") monotonic
 *            call void @llvm.memcpy(ptr %to, ptr %from, i64 %n, i1 false)
 */
#include "jit/ir/builtins.h"
#include "jit/dialect/dialect.h"
#include "jit/ir/ir.h"

#include <string.h>

static LLVMValueRef atomic_add(LLVMBuilderRef builder, LLVMValueRef call)
{
    LLVMValueRef value = LLVMGetOperand(call, 1);
    LLVMAtomicRMWBinOp add =
        kiln_ir_is_real(LLVMTypeOf(value)) ? LLVMAtomicRMWBinOpFAdd : LLVMAtomicRMWBinOpAdd;
    LLVMValueRef pointer = LLVMGetOperand(call, 0);
    return LLVMBuildAtomicRMWSyncScope(builder, add, pointer, value, LLVMAtomicOrderingMonotonic,
                                       kiln_atomic_scope(pointer));
}

static LLVMValueRef copy(LLVMBuilderRef builder, LLVMValueRef call)
{
    LLVMValueRef to = LLVMGetOperand(call, 0);
    LLVMBuildMemCpy(builder, to, 1, LLVMGetOperand(call, 1), 1, LLVMGetOperand(call, 2));
    return to;
}

static LLVMValueRef move(LLVMBuilderRef builder, LLVMValueRef call)
{
    LLVMValueRef to = LLVMGetOperand(call, 0);
    LLVMBuildMemMove(builder, to, 1, LLVMGetOperand(call, 1), 1, LLVMGetOperand(call, 2));
    return to;
}

static LLVMValueRef fill(LLVMBuilderRef builder, LLVMValueRef call)
{
    LLVMValueRef to = LLVMGetOperand(call, 0);
    LLVMTypeRef byte = LLVMInt8TypeInContext(LLVMGetValueContext(call));
    LLVMValueRef value = LLVMBuildTrunc(builder, LLVMGetOperand(call, 1), byte, "");
    LLVMBuildMemSet(builder, to, value, LLVMGetOperand(call, 2), 1);
    return to;
}

typedef struct {
    const char *name, *type;
    LLVMValueRef (*build)(LLVMBuilderRef builder, LLVMValueRef call);
} known_function;

static const known_function known[] = {
    {"kiln_global_id", "i64 (i32)", NULL},
    {"kiln_global_size", "i64 (i32)", NULL},
    {"kiln_local_id", "i64 (i32)", NULL},
    {"kiln_local_size", "i64 (i32)", NULL},
    {"kiln_group_id", "i64 (i32)", NULL},
    {"kiln_group_count", "i64 (i32)", NULL},
    {"kiln_subgroup_size", "i32 ()", NULL},
    {"kiln_barrier", "void ()", NULL},
    {"kiln_subgroup_id", "i32 ()", NULL},
    {"kiln_subgroup_lane", "i32 ()", NULL},
    {"kiln_subgroup_ballot", "i64 (i1)", NULL},
    {"kiln_subgroup_shuffle_u32", "i32 (i32, i32)", NULL},
    {"kiln_subgroup_shuffle_u64", "i64 (i64, i32)", NULL},
    {"kiln_subgroup_barrier", "void ()", NULL},
    {"kiln_atomic_add_i32", "i32 (ptr, i32)", atomic_add},
    {"kiln_atomic_add_i64", "i64 (ptr, i64)", atomic_add},
    {"kiln_atomic_add_f32", "float (ptr, float)", atomic_add},
    {"kiln_atomic_add_f64", "double (ptr, double)", atomic_add},
    {"kiln_current_target", "i32 ()", NULL},
    {"kiln_target_version", "i32 ()", NULL},
    {"memcpy", "ptr (ptr, ptr, i64)", copy},
    {"memmove", "ptr (ptr, ptr, i64)", move},
    {"memset", "ptr (ptr, i32, i64)", fill},
    {"__memcpy_chk", "ptr (ptr, ptr, i64, i64)", copy},
    {"__memmove_chk", "ptr (ptr, ptr, i64, i64)", move},
    {"__memset_chk", "ptr (ptr, i32, i64, i64)", fill},
};

/* A pointer to local memory does as well as a generic one. */
static bool has_type(LLVMTypeRef type, const char *expected)
{
    g_autoptr(kiln_message) spelling = LLVMPrintTypeToString(type);
    g_autoptr(GString) generic = g_string_new(spelling);
    g_string_replace(generic, "(ptr addrspace(3),", "(ptr,", 1);
    return g_str_equal(g_str_has_prefix(expected, "ptr") ? spelling : generic->str, expected);
}

static kiln_status lower(kiln_unit *unit, LLVMValueRef function, const known_function *row)
{
    LLVMTypeRef type = LLVMGlobalGetValueType(function);
    if (!has_type(type, row->type)) {
        g_autoptr(kiln_message) given = LLVMPrintTypeToString(type);
        return kiln_fail(
            KILN_ERROR_COMPILE,
            "%s declares '%s' as %s, but its type is %s. In C, let <kiln.h> declare it", unit->name,
            row->name, given, row->type);
    }
    g_autoptr(GPtrArray) calls = kiln_ir_calls_of(function);
    for (unsigned i = 0; row->build && i < calls->len; i++) {
        kiln_ir_build_before(unit->builder, calls->pdata[i]);
        kiln_ir_replace(calls->pdata[i], row->build(unit->builder, calls->pdata[i]));
    }
    return KILN_OK;
}

/* Scopes other than the two of normal form widen to the system's. */
static void settle_scopes(kiln_unit *unit, LLVMValueRef function)
{
    unsigned group = LLVMGetSyncScopeID(unit->context, "workgroup", strlen("workgroup"));
    unsigned device = LLVMGetSyncScopeID(unit->context, "device", strlen("device"));
    KILN_EACH_INSTRUCTION_IN (instruction, function)
        if (LLVMIsAtomic(instruction) && LLVMGetAtomicSyncScopeID(instruction) != group &&
            LLVMGetAtomicSyncScopeID(instruction) != device)
            LLVMSetAtomicSyncScopeID(instruction, LLVMGetSyncScopeID(unit->context, "", 0));
}

kiln_status kiln_dialect_lower_builtins(kiln_unit *unit)
{
    for (size_t i = 0; i < G_N_ELEMENTS(known); i++) {
        LLVMValueRef function = LLVMGetNamedFunction(unit->module, known[i].name);
        if (function && LLVMIsDeclaration(function))
            KILN_TRY(lower(unit, function, &known[i]));
        else if (function && !known[i].build)
            return kiln_fail(KILN_ERROR_COMPILE,
                             "%s defines '%s', which is a built-in: give yours another name",
                             unit->name, known[i].name);
    }
    KILN_EACH_FUNCTION (function, unit->module)
        settle_scopes(unit, function);
    KILN_TRY(kiln_dialect_lower_atomics(unit));
    return kiln_dialect_lower_groups(unit);
}
