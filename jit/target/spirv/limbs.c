#include "jit/target/spirv/limbs.h"

static LLVMValueRef number(const kiln_unit *unit, int64_t value)
{
    return kiln_spirv_const(unit, KILN_LIMB_BITS, value);
}

static LLVMValueRef sign_of(kiln_unit *unit, LLVMValueRef limb)
{
    return LLVMBuildAShr(unit->builder, limb, number(unit, KILN_LIMB_BITS - 1), "");
}

void kiln_limbs_extend(kiln_unit *unit, kiln_limbs *x, unsigned bits, unsigned count,
                       bool is_signed)
{
    LLVMBuilderRef b = unit->builder;
    unsigned kept = kiln_limbs_needed(bits);
    unsigned spare = kept * KILN_LIMB_BITS - bits;
    LLVMValueRef *top = &x->limb[kept - 1];
    if (is_signed)
        *top = LLVMBuildAShr(b, LLVMBuildShl(b, *top, number(unit, spare), ""), number(unit, spare),
                             "");
    else
        *top = LLVMBuildAnd(b, *top, number(unit, (int64_t)(UINT64_MAX >> spare)), "");
    for (unsigned i = kept; i < count; i++)
        x->limb[i] = is_signed ? sign_of(unit, *top) : number(unit, 0);
    x->count = count;
}

/* Adds to or subtracts from one limb, and counts what that carries or borrows. */
static void accumulate(kiln_unit *unit, LLVMOpcode opcode, LLVMValueRef *limb, LLVMValueRef amount,
                       LLVMValueRef *carry)
{
    LLVMBuilderRef b = unit->builder;
    LLVMValueRef result = LLVMBuildBinOp(b, opcode, *limb, amount, "");
    LLVMValueRef wrapped =
        LLVMBuildICmp(b, LLVMIntULT, opcode == LLVMAdd ? result : *limb, amount, "");
    *carry = LLVMBuildAdd(b, LLVMBuildZExt(b, wrapped, LLVMTypeOf(amount), ""), *carry, "");
    *limb = result;
}

static void add_or_subtract(kiln_unit *unit, LLVMOpcode opcode, kiln_limbs *x, const kiln_limbs *y)
{
    LLVMValueRef carry = number(unit, 0);
    for (unsigned i = 0; i < x->count; i++) {
        LLVMValueRef next = number(unit, 0);
        accumulate(unit, opcode, &x->limb[i], y->limb[i], &next);
        accumulate(unit, opcode, &x->limb[i], carry, &next);
        carry = next;
    }
}

static void multiply(kiln_unit *unit, kiln_limbs *x, const kiln_limbs *y)
{
    kiln_limbs product = {.count = x->count};
    for (unsigned i = 0; i < product.count; i++)
        product.limb[i] = number(unit, 0);
    for (unsigned i = 0; i < product.count; i++) {
        LLVMValueRef carry = number(unit, 0);
        for (unsigned j = 0; i + j < product.count; j++) {
            LLVMValueRef low = LLVMBuildMul(unit->builder, x->limb[i], y->limb[j], "");
            LLVMValueRef high = number(unit, 0);
            if (i + j + 1 < product.count)
                high = kiln_spirv_call(unit, "__spirv_ocl_u_mul_hi", LLVMTypeOf(low),
                                       KILN_VALUES(x->limb[i], y->limb[j]));
            accumulate(unit, LLVMAdd, &product.limb[i + j], low, &high);
            accumulate(unit, LLVMAdd, &product.limb[i + j], carry, &high);
            carry = high;
        }
    }
    *x = product;
}

/* The limb that a shift by so many whole limbs brings to place i. */
static LLVMValueRef arriving(const kiln_limbs *x, unsigned i, bool left, unsigned distance,
                             LLVMValueRef fill)
{
    if (left)
        return i >= distance ? x->limb[i - distance] : fill;
    return i + distance < x->count ? x->limb[i + distance] : fill;
}

/* A barrel shifter: whole limbs by each power of two in the amount, and then the odd bits. */
static void shift(kiln_unit *unit, LLVMOpcode opcode, kiln_limbs *x, LLVMValueRef amount)
{
    LLVMBuilderRef b = unit->builder;
    bool left = opcode == LLVMShl;
    LLVMValueRef fill = opcode == LLVMAShr ? sign_of(unit, x->limb[x->count - 1]) : number(unit, 0);
    for (unsigned distance = 1; distance < x->count; distance *= 2) {
        LLVMValueRef bit = number(unit, (int64_t)distance * KILN_LIMB_BITS);
        LLVMValueRef moves = LLVMBuildIsNotNull(b, LLVMBuildAnd(b, amount, bit, ""), "");
        kiln_limbs old = *x;
        for (unsigned i = 0; i < x->count; i++)
            x->limb[i] =
                LLVMBuildSelect(b, moves, arriving(&old, i, left, distance, fill), old.limb[i], "");
    }

    LLVMValueRef most = number(unit, KILN_LIMB_BITS - 1);
    LLVMValueRef by = LLVMBuildAnd(b, amount, most, "");
    LLVMValueRef rest = LLVMBuildSub(b, most, by, "");
    LLVMOpcode onwards = left ? LLVMShl : LLVMLShr;
    LLVMOpcode back = left ? LLVMLShr : LLVMShl;
    kiln_limbs old = *x;
    for (unsigned i = 0; i < x->count; i++) {
        /* In two steps, as a shift by all 64 bits is undefined. */
        LLVMValueRef spill =
            LLVMBuildBinOp(b, back, arriving(&old, i, left, 1, fill), number(unit, 1), "");
        spill = LLVMBuildBinOp(b, back, spill, rest, "");
        x->limb[i] = LLVMBuildOr(b, LLVMBuildBinOp(b, onwards, old.limb[i], by, ""), spill, "");
    }
}

void kiln_limbs_apply(kiln_unit *unit, LLVMOpcode opcode, kiln_limbs *x, const kiln_limbs *y)
{
    if (x->count == 1 || opcode == LLVMAnd || opcode == LLVMOr || opcode == LLVMXor) {
        for (unsigned i = 0; i < x->count; i++)
            x->limb[i] = LLVMBuildBinOp(unit->builder, opcode, x->limb[i], y->limb[i], "");
    } else if (opcode == LLVMAdd || opcode == LLVMSub) {
        add_or_subtract(unit, opcode, x, y);
    } else if (opcode == LLVMMul) {
        multiply(unit, x, y);
    } else {
        shift(unit, opcode, x, y->limb[0]);
    }
}

/* The highest limbs that differ decide. Only the top one has a sign. */
LLVMValueRef kiln_limbs_compare(kiln_unit *unit, LLVMIntPredicate predicate, const kiln_limbs *x,
                                const kiln_limbs *y)
{
    LLVMBuilderRef b = unit->builder;
    LLVMIntPredicate without_sign =
        predicate >= LLVMIntSGT ? predicate - LLVMIntSGT + LLVMIntUGT : predicate;
    LLVMValueRef result = NULL;
    for (unsigned i = 0; i < x->count; i++) {
        LLVMValueRef here = LLVMBuildICmp(b, i + 1 == x->count ? predicate : without_sign,
                                          x->limb[i], y->limb[i], "");
        LLVMValueRef same = LLVMBuildICmp(b, LLVMIntEQ, x->limb[i], y->limb[i], "");
        result = result ? LLVMBuildSelect(b, same, result, here, "") : here;
    }
    return result;
}
