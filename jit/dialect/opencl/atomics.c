/* OpenCL C's atomics: those of 1.2, which order nothing but their own location, and those that 2.0
 * took from C11.
 *
 *   before:  call i32 @atomic_inc(ptr addrspace(3) %p)
 *   after:   atomicrmw add ptr addrspace(3) %p, i32 1 syncscope("workgroup") monotonic
 */
#include "jit/ir/atomics.h"
#include "jit/dialect/opencl/call.h"
#include "jit/ir/builtins.h"
#include "jit/ir/ir.h"

#include <kiln/atomic.h>
#include <string.h>

static const struct {
    const char *name;
    unsigned count;
    LLVMAtomicRMWBinOp with_sign, without_sign;
} operations[] = {
    {"add", 2, LLVMAtomicRMWBinOpAdd, LLVMAtomicRMWBinOpAdd},
    {"sub", 2, LLVMAtomicRMWBinOpSub, LLVMAtomicRMWBinOpSub},
    {"inc", 1, LLVMAtomicRMWBinOpAdd, LLVMAtomicRMWBinOpAdd},
    {"dec", 1, LLVMAtomicRMWBinOpSub, LLVMAtomicRMWBinOpSub},
    {"xchg", 2, LLVMAtomicRMWBinOpXchg, LLVMAtomicRMWBinOpXchg},
    {"min", 2, LLVMAtomicRMWBinOpMin, LLVMAtomicRMWBinOpUMin},
    {"max", 2, LLVMAtomicRMWBinOpMax, LLVMAtomicRMWBinOpUMax},
    {"and", 2, LLVMAtomicRMWBinOpAnd, LLVMAtomicRMWBinOpAnd},
    {"or", 2, LLVMAtomicRMWBinOpOr, LLVMAtomicRMWBinOpOr},
    {"xor", 2, LLVMAtomicRMWBinOpXor, LLVMAtomicRMWBinOpXor},
};

/* Orders have the same numbers in both. With no scope given, it is the device's. */
static void read_order(const kiln_cl_call *call, unsigned order, unsigned scope,
                       kiln_atomic *atomic)
{
    static const kiln_scope scopes[] = {KILN_SCOPE_SUBGROUP, KILN_SCOPE_GROUP, KILN_SCOPE_DEVICE,
                                        KILN_SCOPE_SYSTEM, KILN_SCOPE_SUBGROUP};
    LLVMTypeRef i32 = LLVMInt32TypeInContext(LLVMGetValueContext(call->instruction));
    LLVMValueRef given = scope < call->signature.count ? call->args[scope] : NULL;
    atomic->order = order < call->signature.count ? call->args[order] : NULL;
    if (!given)
        atomic->scope = LLVMConstInt(i32, KILN_SCOPE_DEVICE, false);
    else if (LLVMIsAConstantInt(given) && LLVMConstIntGetZExtValue(given) < G_N_ELEMENTS(scopes))
        atomic->scope = LLVMConstInt(i32, scopes[LLVMConstIntGetZExtValue(given)], false);
}

static LLVMValueRef build_flag(const kiln_cl_call *call, bool sets)
{
    LLVMTypeRef i32 = LLVMInt32TypeInContext(LLVMGetValueContext(call->instruction));
    kiln_atomic atomic = {
        .pointer = call->args[0], .value = LLVMConstInt(i32, sets, false), .type = i32};
    read_order(call, 1, 2, &atomic);
    LLVMValueRef old = kiln_atomic_build(call->builder, sets ? "exchange" : "store", &atomic);
    return sets ? LLVMBuildIsNotNull(call->builder, old, "") : old;
}

static LLVMValueRef build_standard(const kiln_cl_call *call)
{
    g_autoptr(GString) text = g_string_new(strchr(call->signature.name, '_') + 1);
    g_string_replace(text, "_explicit", "", 1);
    const char *name = text->str;
    kiln_atomic atomic = {.pointer = call->args[0],
                          .type = call->result,
                          .is_signed = kiln_cl_is_signed(call->signature.letters[0])};
    if (g_str_has_prefix(name, "flag_"))
        return build_flag(call, g_str_equal(name, "flag_test_and_set"));
    if (KILN_IS_ONE_OF(name, "load", "work_item_fence")) {
        read_order(call, 1, 2, &atomic);
        return kiln_atomic_build(call->builder, *name == 'l' ? "load" : "fence", &atomic);
    }
    bool compares = g_str_has_prefix(name, "compare_exchange_");
    if (call->signature.count < 2U + compares)
        return NULL;
    atomic.expected = call->args[1];
    atomic.value = call->args[1 + compares];
    atomic.type = LLVMTypeOf(atomic.value);
    if (g_str_equal(name, "init"))
        return LLVMBuildStore(call->builder, atomic.value, atomic.pointer);
    /* The order on failure is no stronger than that on success, which implies it. */
    read_order(call, 2 + compares, compares ? 5 : 3, &atomic);
    return kiln_atomic_build(call->builder, compares ? "compare_exchange" : name, &atomic);
}

LLVMValueRef kiln_cl_build_atomic(const kiln_cl_call *call)
{
    const char *name = strchr(call->signature.name, '_') + 1;
    unsigned count = call->signature.count;
    LLVMValueRef pointer = call->args[0];
    if (g_str_equal(name, "cmpxchg") && count == 3) {
        LLVMValueRef pair = LLVMBuildAtomicCmpXchgSyncScope(
            call->builder, pointer, call->args[1], call->args[2], LLVMAtomicOrderingMonotonic,
            LLVMAtomicOrderingMonotonic, kiln_atomic_scope(pointer));
        return LLVMBuildExtractValue(call->builder, pair, 0, "");
    }
    for (size_t i = 0; i < G_N_ELEMENTS(operations); i++) {
        if (!g_str_equal(name, operations[i].name) || count != operations[i].count)
            continue;
        bool is_signed = kiln_cl_is_signed(call->signature.letters[0]);
        return LLVMBuildAtomicRMWSyncScope(
            call->builder, is_signed ? operations[i].with_sign : operations[i].without_sign,
            pointer, count == 2 ? call->args[1] : LLVMConstInt(call->result, 1, false),
            LLVMAtomicOrderingMonotonic, kiln_atomic_scope(pointer));
    }
    return build_standard(call);
}
