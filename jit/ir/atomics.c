#include "jit/ir/atomics.h"

#include "jit/ir/ir.h"

#include <kiln/atomic.h>
#include <llvm-c/Target.h>
#include <string.h>

#define PREFIX "kiln_atomic_"

typedef struct {
    const char *name;
    LLVMAtomicRMWBinOp with_sign, without_sign, real; /* the last is Xchg if reals lack it */
} update;

static const update updates[] = {
    {"fetch_add", LLVMAtomicRMWBinOpAdd, LLVMAtomicRMWBinOpAdd, LLVMAtomicRMWBinOpFAdd},
    {"fetch_sub", LLVMAtomicRMWBinOpSub, LLVMAtomicRMWBinOpSub, LLVMAtomicRMWBinOpFSub},
    {"fetch_min", LLVMAtomicRMWBinOpMin, LLVMAtomicRMWBinOpUMin, LLVMAtomicRMWBinOpFMin},
    {"fetch_max", LLVMAtomicRMWBinOpMax, LLVMAtomicRMWBinOpUMax, LLVMAtomicRMWBinOpFMax},
    {"fetch_and", LLVMAtomicRMWBinOpAnd, LLVMAtomicRMWBinOpAnd, LLVMAtomicRMWBinOpXchg},
    {"fetch_or", LLVMAtomicRMWBinOpOr, LLVMAtomicRMWBinOpOr, LLVMAtomicRMWBinOpXchg},
    {"fetch_xor", LLVMAtomicRMWBinOpXor, LLVMAtomicRMWBinOpXor, LLVMAtomicRMWBinOpXchg},
};

static const update *find_update(const char *name, LLVMTypeRef type)
{
    for (const update *row = updates; row < updates + G_N_ELEMENTS(updates); row++)
        if (g_str_equal(name, row->name))
            return kiln_ir_is_real(type) && row->real == LLVMAtomicRMWBinOpXchg ? NULL : row;
    return NULL;
}

static uint64_t number_or(LLVMValueRef value, uint64_t otherwise)
{
    return value && LLVMIsAConstantInt(value) ? LLVMConstIntGetZExtValue(value) : otherwise;
}

/* Leaves out the half of an order that the operation has no use for. */
static LLVMAtomicOrdering ordering(const kiln_atomic *atomic, bool reads, bool writes)
{
    uint64_t order = number_or(atomic->order, KILN_ORDER_SEQ_CST);
    if (order >= KILN_ORDER_SEQ_CST)
        return LLVMAtomicOrderingSequentiallyConsistent;
    bool acquires = reads && order != KILN_ORDER_RELAXED && order != KILN_ORDER_RELEASE;
    if (writes && order >= KILN_ORDER_RELEASE)
        return acquires ? LLVMAtomicOrderingAcquireRelease : LLVMAtomicOrderingRelease;
    return acquires ? LLVMAtomicOrderingAcquire : LLVMAtomicOrderingMonotonic;
}

static unsigned scope_id(const kiln_atomic *atomic)
{
    uint64_t scope = number_or(atomic->scope, KILN_SCOPE_SYSTEM);
    const char *name = scope <= KILN_SCOPE_GROUP    ? "workgroup"
                       : scope == KILN_SCOPE_DEVICE ? "device"
                                                    : "";
    return LLVMGetSyncScopeID(LLVMGetTypeContext(atomic->type), name, strlen(name));
}

static LLVMValueRef make_atomic(LLVMValueRef access, const kiln_atomic *atomic)
{
    bool reads = LLVMIsALoadInst(access);
    LLVMSetOrdering(access, ordering(atomic, reads, !reads));
    LLVMSetAtomicSyncScopeID(access, scope_id(atomic));
    return access;
}

/* A success must not write to *expected, which it may just have handed to another thread. */
static LLVMValueRef place_for_old_value(LLVMBuilderRef builder, LLVMValueRef expected,
                                        LLVMTypeRef type, LLVMValueRef swapped)
{
    if (LLVMIsAAllocaInst(expected))
        return expected;
    LLVMValueRef unused = kiln_ir_entry_alloca(kiln_ir_function_of(swapped), type);
    return LLVMBuildSelect(builder, swapped, unused,
                           LLVMBuildPointerCast(builder, expected, LLVMTypeOf(unused), ""), "");
}

static LLVMValueRef compare_exchange(LLVMBuilderRef builder, const kiln_atomic *atomic)
{
    LLVMModuleRef module =
        LLVMGetGlobalParent(LLVMGetBasicBlockParent(LLVMGetInsertBlock(builder)));
    LLVMTypeRef bits =
        LLVMIntTypeInContext(LLVMGetModuleContext(module),
                             LLVMSizeOfTypeInBits(LLVMGetModuleDataLayout(module), atomic->type));
    LLVMValueRef expected = LLVMBuildLoad2(builder, bits, atomic->expected, "");
    LLVMValueRef pair = LLVMBuildAtomicCmpXchgSyncScope(
        builder, atomic->pointer, expected, LLVMBuildBitCast(builder, atomic->value, bits, ""),
        ordering(atomic, true, true), ordering(atomic, true, false), scope_id(atomic));
    LLVMValueRef swapped = LLVMBuildExtractValue(builder, pair, 1, "");
    LLVMValueRef place = place_for_old_value(builder, atomic->expected, bits, swapped);
    LLVMBuildStore(builder, LLVMBuildExtractValue(builder, pair, 0, ""), place);
    return swapped;
}

static LLVMValueRef fence(LLVMBuilderRef builder, const kiln_atomic *atomic)
{
    LLVMAtomicOrdering order = ordering(atomic, true, true);
    if (order == LLVMAtomicOrderingMonotonic)
        return atomic->order;
    return LLVMBuildFenceSyncScope(builder, order, scope_id(atomic), "");
}

LLVMValueRef kiln_atomic_build(LLVMBuilderRef builder, const char *name, const kiln_atomic *atomic)
{
    if (g_str_equal(name, "fence"))
        return fence(builder, atomic);
    if (g_str_equal(name, "load"))
        return make_atomic(LLVMBuildLoad2(builder, atomic->type, atomic->pointer, ""), atomic);
    if (g_str_equal(name, "store"))
        return make_atomic(LLVMBuildStore(builder, atomic->value, atomic->pointer), atomic);
    if (g_str_equal(name, "compare_exchange"))
        return compare_exchange(builder, atomic);
    const update *row = find_update(name, atomic->type);
    if (!row && !g_str_equal(name, "exchange"))
        return NULL;
    LLVMAtomicRMWBinOp operation = !row                            ? LLVMAtomicRMWBinOpXchg
                                   : kiln_ir_is_real(atomic->type) ? row->real
                                   : atomic->is_signed             ? row->with_sign
                                                                   : row->without_sign;
    return LLVMBuildAtomicRMWSyncScope(builder, operation, atomic->pointer, atomic->value,
                                       ordering(atomic, true, true), scope_id(atomic));
}

/* Takes kiln_atomic_fetch_add_i32 apart. Gives "fetch_add", or NULL. */
static char *read_name(LLVMValueRef function, kiln_atomic *atomic)
{
    LLVMContextRef context = LLVMGetValueContext(function);
    const char *name = kiln_ir_name(function), *suffix = strrchr(name, '_');
    atomic->type = LLVMVoidTypeInContext(context);
    if (g_str_equal(name, PREFIX "fence"))
        return g_strdup("fence");
    if (!g_str_has_prefix(name, PREFIX) || suffix < name + strlen(PREFIX) ||
        !KILN_IS_ONE_OF(suffix, "_i32", "_u32", "_i64", "_u64", "_f32", "_f64"))
        return NULL;
    bool wide = g_str_has_suffix(suffix, "64");
    atomic->is_signed = suffix[1] == 'i';
    atomic->type = suffix[1] != 'f' ? LLVMIntTypeInContext(context, wide ? 64 : 32)
                   : wide           ? LLVMDoubleTypeInContext(context)
                                    : LLVMFloatTypeInContext(context);
    name += strlen(PREFIX);
    return g_strndup(name, suffix - name);
}

LLVMTypeRef kiln_atomic_function_type(LLVMValueRef function)
{
    kiln_atomic atomic;
    g_autofree char *name = LLVMIsDeclaration(function) ? read_name(function, &atomic) : NULL;
    if (!name)
        return NULL;
    LLVMContextRef context = LLVMGetValueContext(function);
    LLVMTypeRef i32 = LLVMInt32TypeInContext(context), type = atomic.type;
    LLVMTypeRef generic = LLVMPointerTypeInContext(context, 0), pointer = generic;
    /* A pointer to local memory does as well as a generic one. */
    LLVMValueRef first = LLVMGetFirstParam(function);
    if (first && LLVMGetTypeKind(LLVMTypeOf(first)) == LLVMPointerTypeKind)
        pointer = LLVMTypeOf(first);

    if (g_str_equal(name, "fence"))
        return LLVMFunctionType(type, KILN_TYPES(i32, i32), false);
    if (g_str_equal(name, "load"))
        return LLVMFunctionType(type, KILN_TYPES(pointer, i32, i32), false);
    if (g_str_equal(name, "compare_exchange"))
        return LLVMFunctionType(LLVMInt1TypeInContext(context),
                                KILN_TYPES(pointer, generic, type, i32, i32), false);
    if (!KILN_IS_ONE_OF(name, "store", "exchange") && !find_update(name, type))
        return NULL;
    return LLVMFunctionType(g_str_equal(name, "store") ? LLVMVoidTypeInContext(context) : type,
                            KILN_TYPES(pointer, type, i32, i32), false);
}

LLVMValueRef kiln_atomic_build_function(LLVMBuilderRef builder, LLVMValueRef function,
                                        const LLVMValueRef *args)
{
    unsigned count = LLVMCountParams(function);
    kiln_atomic atomic = {.pointer = args[0],
                          .expected = args[1],
                          .value = count > 3 ? args[count - 3] : NULL,
                          .order = args[count - 2],
                          .scope = args[count - 1]};
    g_autofree char *name = read_name(function, &atomic);
    return kiln_atomic_build(builder, name, &atomic);
}
