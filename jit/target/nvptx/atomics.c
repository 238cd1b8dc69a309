/* Spells out the ordering and scope of atomics. The back end drops both from an atomicrmw without
 * a word, and before sm_70 it aborts on an ordered load or store.
 *
 *   before:  atomicrmw add ptr %p, i32 1 acq_rel
 *   after:   fence release
 *            call asm "atom.sys.add.u32 ..."
 *            fence acquire
 *
 * A bare atom has the device's scope, which serves a work-group too. */
#include "jit/ir/ir.h"
#include "jit/target/nvptx/passes.h"

#include <string.h>

enum { SPACE_PRIVATE = 5 };
enum { FIRST_WITH_SCOPES = 60, FIRST_WITH_ORDERING = 70 };

static bool is_sequential(LLVMAtomicOrdering order)
{
    return order == LLVMAtomicOrderingSequentiallyConsistent;
}

static bool acquires(LLVMAtomicOrdering order)
{
    return order == LLVMAtomicOrderingAcquire || order >= LLVMAtomicOrderingAcquireRelease;
}

static void fence_before(kiln_unit *unit, LLVMValueRef place, LLVMAtomicOrdering order,
                         unsigned scope)
{
    LLVMPositionBuilderBefore(unit->builder, place);
    LLVMBuildFenceSyncScope(unit->builder, order, scope, "");
}

static void order_by_fences(kiln_unit *unit, LLVMValueRef atomic)
{
    LLVMAtomicOrdering order;
    bool acquire;
    if (LLVMIsAAtomicCmpXchgInst(atomic)) {
        LLVMAtomicOrdering failure = LLVMGetCmpXchgFailureOrdering(atomic);
        order = is_sequential(failure) ? failure : LLVMGetCmpXchgSuccessOrdering(atomic);
        acquire = acquires(order) || acquires(failure);
        LLVMSetCmpXchgFailureOrdering(atomic, LLVMAtomicOrderingMonotonic);
        LLVMSetCmpXchgSuccessOrdering(atomic, LLVMAtomicOrderingMonotonic);
    } else {
        order = LLVMGetOrdering(atomic);
        acquire = acquires(order) && !LLVMIsAStoreInst(atomic);
        LLVMSetOrdering(atomic, LLVMAtomicOrderingMonotonic);
    }

    unsigned scope = LLVMGetAtomicSyncScopeID(atomic);
    if (order >= LLVMAtomicOrderingRelease)
        fence_before(unit, atomic, is_sequential(order) ? order : LLVMAtomicOrderingRelease, scope);
    if (acquire)
        fence_before(unit, LLVMGetNextInstruction(atomic), LLVMAtomicOrderingAcquire, scope);
}

/* The rest become loops around a cmpxchg, which keeps its scope. */
static const char *native_operation(LLVMAtomicRMWBinOp operation)
{
    static const char *const names[] = {
        [LLVMAtomicRMWBinOpXchg] = "exch.b", [LLVMAtomicRMWBinOpAdd] = "add.u",
        [LLVMAtomicRMWBinOpSub] = "add.u",   [LLVMAtomicRMWBinOpAnd] = "and.b",
        [LLVMAtomicRMWBinOpOr] = "or.b",     [LLVMAtomicRMWBinOpXor] = "xor.b",
        [LLVMAtomicRMWBinOpMax] = "max.s",   [LLVMAtomicRMWBinOpMin] = "min.s",
        [LLVMAtomicRMWBinOpUMax] = "max.u",  [LLVMAtomicRMWBinOpUMin] = "min.u",
        [LLVMAtomicRMWBinOpFAdd] = "add.f",
    };
    return operation < G_N_ELEMENTS(names) ? names[operation] : NULL;
}

static void widen_to_system(kiln_unit *unit, LLVMValueRef atomic)
{
    LLVMBuilderRef builder = unit->builder;
    LLVMValueRef pointer = LLVMGetOperand(atomic, 0);
    LLVMValueRef value = LLVMGetOperand(atomic, 1);
    LLVMTypeRef type = LLVMTypeOf(value);
    unsigned space = LLVMGetPointerAddressSpace(LLVMTypeOf(pointer));
    unsigned bits = LLVMSizeOfTypeInBits(LLVMGetModuleDataLayout(unit->module), type);
    const char *operation = native_operation(LLVMGetAtomicRMWBinOp(atomic));
    if (!operation || bits < 32 || space > KILN_SPACE_GLOBAL ||
        LLVMGetTypeKind(type) == LLVMVectorTypeKind)
        return;

    LLVMPositionBuilderBefore(builder, atomic);
    if (LLVMGetAtomicRMWBinOp(atomic) == LLVMAtomicRMWBinOpSub)
        value = LLVMBuildNeg(builder, value, "");
    g_autofree char *text =
        g_strdup_printf("atom.sys%s.%s%u $0, [$1], $2;", space ? ".global" : "", operation, bits);
    const char *constraints = bits == 32 ? "=r,l,r,~{memory}" : "=l,l,l,~{memory}";
    LLVMTypeRef signature = LLVMFunctionType(type, KILN_TYPES(LLVMTypeOf(pointer), type), false);
    LLVMValueRef code =
        LLVMGetInlineAsm(signature, text, strlen(text), constraints, strlen(constraints), true,
                         false, LLVMInlineAsmDialectATT, false);
    kiln_ir_replace(atomic,
                    LLVMBuildCall2(builder, signature, code, KILN_VALUES(pointer, value), ""));
}

/* PTX has no atomics on private memory, and needs none. The back end sees to all but this one. */
static void exchange_privately(kiln_unit *unit, LLVMValueRef cmpxchg)
{
    LLVMBuilderRef builder = unit->builder;
    LLVMValueRef pointer = LLVMGetOperand(cmpxchg, 0);
    LLVMValueRef expected = LLVMGetOperand(cmpxchg, 1);
    LLVMPositionBuilderBefore(builder, cmpxchg);
    LLVMValueRef old = LLVMBuildLoad2(builder, LLVMTypeOf(expected), pointer, "");
    LLVMValueRef same = LLVMBuildICmp(builder, LLVMIntEQ, old, expected, "");
    LLVMBuildStore(builder, LLVMBuildSelect(builder, same, LLVMGetOperand(cmpxchg, 2), old, ""),
                   pointer);
    LLVMValueRef pair =
        LLVMBuildInsertValue(builder, LLVMGetPoison(LLVMTypeOf(cmpxchg)), old, 0, "");
    kiln_ir_replace(cmpxchg, LLVMBuildInsertValue(builder, pair, same, 1, ""));
}

void kiln_nvptx_lower_atomic(kiln_unit *unit, LLVMValueRef atomic)
{
    uint32_t version = unit->arch.processor->version;
    if (LLVMIsAFenceInst(atomic))
        return;
    if (LLVMIsAAtomicCmpXchgInst(atomic) &&
        LLVMGetPointerAddressSpace(LLVMTypeOf(LLVMGetOperand(atomic, 0))) == SPACE_PRIVATE) {
        exchange_privately(unit, atomic);
        return;
    }
    if (LLVMIsAAtomicRMWInst(atomic) || version < FIRST_WITH_ORDERING)
        order_by_fences(unit, atomic);
    if (LLVMIsAAtomicRMWInst(atomic) && version >= FIRST_WITH_SCOPES &&
        LLVMGetAtomicSyncScopeID(atomic) == LLVMGetSyncScopeID(unit->context, "", 0))
        widen_to_system(unit, atomic);
}
