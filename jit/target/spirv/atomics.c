/* Turns atomics and fences into calls that state their scope and semantics in full. The back end
 * would make plain accesses of atomic loads and stores, and order no kind of memory at all.
 *
 *   before:  atomicrmw add ptr %p, i32 1 syncscope("device") acquire
 *   after:   call @__spirv_AtomicIAdd(%p, Device, Acquire | WorkgroupMemory | ..., 1)
 *
 * What every device has is atomics on 32- and 64-bit integers. The rest, floating point included,
 * becomes a compare-and-swap loop on the word that holds the value. */
#include "jit/target/spirv/passes.h"

#include <string.h>

/* SPIR-V's numbers. */
enum { SCOPE_CROSS_DEVICE, SCOPE_DEVICE, SCOPE_WORKGROUP };
enum {
    ACQUIRE = 0x2,
    RELEASE = 0x4,
    ACQUIRE_RELEASE = 0x8,
    SEQUENTIAL = 0x10,
    LOCAL_AND_GLOBAL_MEMORY = 0x300,
};

enum { WORD_BYTES = 4 };

typedef struct {
    kiln_unit *unit;
    LLVMValueRef instruction;
    LLVMValueRef pointer;
    LLVMValueRef value, expected; /* NULL where the instruction has none */
    LLVMTypeRef type;
} atomic;

static LLVMValueRef scope(const atomic *op)
{
    unsigned id = LLVMGetAtomicSyncScopeID(op->instruction);
    unsigned result = SCOPE_WORKGROUP;
    if (id == LLVMGetSyncScopeID(op->unit->context, "", 0))
        result = SCOPE_CROSS_DEVICE;
    else if (id == LLVMGetSyncScopeID(op->unit->context, "device", strlen("device")))
        result = SCOPE_DEVICE;
    if (op->pointer && LLVMGetPointerAddressSpace(LLVMTypeOf(op->pointer)) == KILN_SPIRV_LOCAL)
        result = SCOPE_WORKGROUP;
    return kiln_spirv_const(op->unit, 32, result);
}

static LLVMValueRef semantics(const atomic *op, LLVMAtomicOrdering order)
{
    static const unsigned bits[] = {
        [LLVMAtomicOrderingAcquire] = ACQUIRE | LOCAL_AND_GLOBAL_MEMORY,
        [LLVMAtomicOrderingRelease] = RELEASE | LOCAL_AND_GLOBAL_MEMORY,
        [LLVMAtomicOrderingAcquireRelease] = ACQUIRE_RELEASE | LOCAL_AND_GLOBAL_MEMORY,
        [LLVMAtomicOrderingSequentiallyConsistent] = SEQUENTIAL | LOCAL_AND_GLOBAL_MEMORY,
    };
    return kiln_spirv_const(op->unit, 32, bits[order]);
}

static LLVMAtomicOrdering order_on_failure(const atomic *op)
{
    return op->expected ? LLVMGetCmpXchgFailureOrdering(op->instruction)
                        : LLVMAtomicOrderingMonotonic;
}

/* SPIR-V lets failure be no stronger than success. */
static LLVMAtomicOrdering order(const atomic *op)
{
    if (!op->expected)
        return LLVMGetOrdering(op->instruction);
    LLVMAtomicOrdering success = LLVMGetCmpXchgSuccessOrdering(op->instruction);
    if (success == LLVMAtomicOrderingRelease && order_on_failure(op) == LLVMAtomicOrderingAcquire)
        return LLVMAtomicOrderingAcquireRelease;
    return MAX(success, order_on_failure(op));
}

static LLVMTypeRef bits_type(const atomic *op)
{
    return kiln_spirv_int(op->unit, kiln_spirv_bits(op->unit, op->type));
}

static LLVMValueRef to_bits(const atomic *op, LLVMValueRef value)
{
    return kiln_spirv_has_kind(value, LLVMPointerTypeKind)
               ? LLVMBuildPtrToInt(op->unit->builder, value, bits_type(op), "")
               : LLVMBuildBitCast(op->unit->builder, value, bits_type(op), "");
}

static LLVMValueRef from_bits(const atomic *op, LLVMValueRef bits)
{
    return LLVMGetTypeKind(op->type) == LLVMPointerTypeKind
               ? LLVMBuildIntToPtr(op->unit->builder, bits, op->type, "")
               : LLVMBuildBitCast(op->unit->builder, bits, op->type, "");
}

static LLVMValueRef load_word(const atomic *op, LLVMValueRef pointer, LLVMTypeRef type,
                              LLVMAtomicOrdering how)
{
    return kiln_spirv_call(op->unit, "__spirv_AtomicLoad", type,
                           KILN_VALUES(pointer, scope(op), semantics(op, how)));
}

static LLVMValueRef swap_word(const atomic *op, LLVMValueRef pointer, LLVMValueRef expected,
                              LLVMValueRef value)
{
    return kiln_spirv_call(op->unit, "__spirv_AtomicCompareExchange", LLVMTypeOf(value),
                           KILN_VALUES(pointer, scope(op), semantics(op, order(op)),
                                       semantics(op, order_on_failure(op)), value, expected));
}

/* ---- Loops */

typedef struct {
    LLVMTypeRef type;
    LLVMValueRef pointer;
    LLVMValueRef shift; /* of the value's lowest bit */
} word;

static word enclosing_word(const atomic *op)
{
    LLVMBuilderRef b = op->unit->builder;
    if (kiln_spirv_bits(op->unit, op->type) >= 8 * WORD_BYTES)
        return (word){bits_type(op), op->pointer, LLVMConstNull(bits_type(op))};
    LLVMValueRef address = LLVMBuildPtrToInt(b, op->pointer, kiln_spirv_int(op->unit, 64), "");
    LLVMValueRef offset = LLVMBuildAnd(b, address, kiln_spirv_like(address, WORD_BYTES - 1), "");
    word found = {.type = kiln_spirv_int(op->unit, 8 * WORD_BYTES)};
    found.pointer = LLVMBuildGEP2(b, kiln_spirv_int(op->unit, 8), op->pointer,
                                  KILN_VALUES(LLVMBuildNeg(b, offset, "")), "");
    found.shift =
        LLVMBuildTrunc(b, LLVMBuildShl(b, offset, kiln_spirv_like(offset, 3), ""), found.type, "");
    return found;
}

static LLVMValueRef value_in(const atomic *op, const word *around, LLVMValueRef contents)
{
    LLVMBuilderRef b = op->unit->builder;
    return from_bits(
        op, LLVMBuildTrunc(b, LLVMBuildLShr(b, contents, around->shift, ""), bits_type(op), ""));
}

/* Repeats the instruction on a private copy, where lower-atomic will spell out what it does. */
static LLVMValueRef new_value(const atomic *op, LLVMValueRef copy, LLVMValueRef old)
{
    LLVMBuilderRef b = op->unit->builder;
    LLVMAtomicOrdering relaxed = LLVMAtomicOrderingMonotonic;
    if (LLVMIsAStoreInst(op->instruction))
        return op->value;
    LLVMBuildStore(b, old, copy);
    if (op->expected)
        LLVMBuildAtomicCmpXchg(b, copy, op->expected, op->value, relaxed, relaxed, true);
    else
        LLVMBuildAtomicRMW(b, LLVMGetAtomicRMWBinOp(op->instruction), copy, op->value, relaxed,
                           true);
    return LLVMBuildLoad2(b, op->type, copy, "");
}

/* Gives the old value. */
static LLVMValueRef swap_loop(atomic op)
{
    kiln_unit *unit = op.unit;
    LLVMBuilderRef b = unit->builder;
    LLVMValueRef args[] = {op.pointer, op.value, op.expected};
    LLVMValueRef call = kiln_spirv_outline(unit, op.type, args, op.expected ? 3 : 2);
    op.pointer = args[0];
    op.value = args[1];
    op.expected = args[2];

    LLVMBasicBlockRef start = LLVMGetInsertBlock(b);
    LLVMBasicBlockRef retry = kiln_spirv_block(unit);
    LLVMBasicBlockRef end = kiln_spirv_block(unit);
    LLVMValueRef copy = LLVMBuildAlloca(b, op.type, "");
    word around = enclosing_word(&op);
    LLVMValueRef first = load_word(&op, around.pointer, around.type, LLVMAtomicOrderingMonotonic);
    LLVMBuildBr(b, retry);

    LLVMPositionBuilderAtEnd(b, retry);
    LLVMValueRef contents = LLVMBuildPhi(b, around.type, "");
    LLVMValueRef old = value_in(&op, &around, contents);
    LLVMValueRef flips = to_bits(&op, new_value(&op, copy, old));
    flips = LLVMBuildZExt(b, LLVMBuildXor(b, flips, to_bits(&op, old), ""), around.type, "");
    LLVMValueRef wanted = LLVMBuildXor(b, contents, LLVMBuildShl(b, flips, around.shift, ""), "");
    LLVMValueRef seen = swap_word(&op, around.pointer, contents, wanted);
    LLVMAddIncoming(contents, (LLVMValueRef[]){first, seen}, (LLVMBasicBlockRef[]){start, retry},
                    2);
    LLVMBuildCondBr(b, LLVMBuildICmp(b, LLVMIntEQ, seen, contents, ""), end, retry);

    LLVMPositionBuilderAtEnd(b, end);
    LLVMBuildRet(b, old);
    LLVMPositionBuilderBefore(b, op.instruction);
    return call;
}

/* ---- Single instructions */

static const char *native_name(LLVMValueRef instruction)
{
    static const char *const names[] = {
        [LLVMAtomicRMWBinOpXchg] = "__spirv_AtomicExchange",
        [LLVMAtomicRMWBinOpAdd] = "__spirv_AtomicIAdd",
        [LLVMAtomicRMWBinOpSub] = "__spirv_AtomicISub",
        [LLVMAtomicRMWBinOpAnd] = "__spirv_AtomicAnd",
        [LLVMAtomicRMWBinOpOr] = "__spirv_AtomicOr",
        [LLVMAtomicRMWBinOpXor] = "__spirv_AtomicXor",
        [LLVMAtomicRMWBinOpMax] = "__spirv_AtomicSMax",
        [LLVMAtomicRMWBinOpMin] = "__spirv_AtomicSMin",
        [LLVMAtomicRMWBinOpUMax] = "__spirv_AtomicUMax",
        [LLVMAtomicRMWBinOpUMin] = "__spirv_AtomicUMin",
    };
    if (LLVMIsAStoreInst(instruction))
        return "__spirv_AtomicStore";
    size_t operation = LLVMGetAtomicRMWBinOp(instruction);
    return operation < G_N_ELEMENTS(names) ? names[operation] : NULL;
}

static bool fills_word(const atomic *op)
{
    return kiln_spirv_bits(op->unit, op->type) >= 8 * WORD_BYTES;
}

static LLVMValueRef lower_load(const atomic *op)
{
    word around = enclosing_word(op);
    return value_in(op, &around, load_word(op, around.pointer, around.type, order(op)));
}

static LLVMValueRef lower_update(const atomic *op)
{
    const char *name = native_name(op->instruction);
    if (!name || !fills_word(op))
        return swap_loop(*op);
    bool stores = LLVMIsAStoreInst(op->instruction);
    LLVMValueRef call = kiln_spirv_call(
        op->unit, name, stores ? LLVMTypeOf(op->instruction) : bits_type(op),
        KILN_VALUES(op->pointer, scope(op), semantics(op, order(op)), to_bits(op, op->value)));
    return stores ? call : from_bits(op, call);
}

static LLVMValueRef lower_exchange(const atomic *op)
{
    LLVMBuilderRef b = op->unit->builder;
    LLVMValueRef expected = to_bits(op, op->expected);
    LLVMValueRef old = fills_word(op) ? swap_word(op, op->pointer, expected, to_bits(op, op->value))
                                      : swap_loop(*op);
    LLVMValueRef pair = LLVMGetPoison(LLVMTypeOf(op->instruction));
    pair = LLVMBuildInsertValue(b, pair, from_bits(op, old), 0, "");
    return LLVMBuildInsertValue(b, pair, LLVMBuildICmp(b, LLVMIntEQ, old, expected, ""), 1, "");
}

static atomic describe(kiln_unit *unit, LLVMValueRef instruction)
{
    bool stores = LLVMIsAStoreInst(instruction);
    int operands = LLVMGetNumOperands(instruction);
    atomic op = {.unit = unit, .instruction = instruction};
    op.pointer = LLVMGetOperand(instruction, stores);
    op.value = operands > 1 ? LLVMGetOperand(instruction, stores ? 0 : operands - 1) : NULL;
    op.expected = operands > 2 ? LLVMGetOperand(instruction, 1) : NULL;
    op.type = LLVMTypeOf(op.value ? op.value : instruction);
    return op;
}

static LLVMValueRef lower(kiln_unit *unit, LLVMValueRef instruction)
{
    if (!LLVMIsAtomic(instruction))
        return NULL;
    if (LLVMIsAFenceInst(instruction)) {
        atomic op = {.unit = unit, .instruction = instruction};
        return kiln_spirv_call(unit, "__spirv_MemoryBarrier", LLVMTypeOf(instruction),
                               KILN_VALUES(scope(&op), semantics(&op, order(&op))));
    }
    atomic op = describe(unit, instruction);
    if (LLVMGetPointerAddressSpace(LLVMTypeOf(op.pointer)) == KILN_SPIRV_PRIVATE)
        return NULL;
    if (op.expected)
        return lower_exchange(&op);
    return op.value ? lower_update(&op) : lower_load(&op);
}

kiln_status kiln_spirv_lower_atomics(kiln_unit *unit)
{
    bool any = false;
    KILN_EACH_FUNCTION (function, unit->module) {
        KILN_EACH_INSTRUCTION_IN (instruction, function) {
            if (!LLVMIsAtomic(instruction))
                continue;
            any = true;
            if (!LLVMIsAFenceInst(instruction) &&
                kiln_spirv_bits(unit, describe(unit, instruction).type) > 64)
                return kiln_spirv_refuse(unit, function, "atomics are limited to 64 bits");
        }
    }
    if (!any)
        return KILN_OK;
    kiln_spirv_rewrite(unit, lower);
    /* What is still atomic is private, and so has no rival. */
    KILN_TRY(kiln_unit_run(
        unit, "function(lower-atomic,mem2reg),always-inline,function(instsimplify,dce)"));
    return kiln_spirv_split_aggregates(unit); /* for the pairs that reach a phi */
}
