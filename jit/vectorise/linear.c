/* Emits a linear value as one scalar, its base, with the test that its rule needs.
 *
 *   before:  %x = call i32 @llvm.smin(i32 %i, i32 %last)      ; %i has stride 1
 *   after:   %holds = icmp sle i64 (%i.base + width - 1), %last
 *            br i1 %holds, label %on, label %bail_out          ; %x.base is %i.base
 *
 * Bases carry no poison flags: lane 0 may be off, and may overflow where no other lane does. */
#include "jit/vectorise/emit.h"

typedef struct {
    kiln_emitter *e;
    LLVMValueRef instruction;
    kiln_rule rule;
    LLVMValueRef test;
} derivation;

/* A linear integer's first and last lanes, extended to 64 bits. */
typedef struct {
    LLVMValueRef first, last;
} ends;

static void require(derivation *d, LLVMIntPredicate predicate, LLVMValueRef a, LLVMValueRef b)
{
    d->test = kiln_both(d->e, d->test, LLVMBuildICmp(d->e->builder, predicate, a, b, ""));
}

static LLVMValueRef operand(const derivation *d, unsigned index)
{
    return LLVMGetOperand(d->instruction, index);
}

static int64_t span(const derivation *d, unsigned index)
{
    return kiln_shape_of(&d->e->shapes, operand(d, index)).stride * (d->e->width - 1);
}

/* Requires that the lanes between the ends do not wrap, unless that is known. */
static ends ends_of(derivation *d, unsigned index)
{
    kiln_emitter *e = d->e;
    LLVMValueRef value = operand(d, index), first;
    unsigned bits = LLVMGetIntTypeWidth(LLVMTypeOf(value));
    bool is_signed = d->rule.is_signed;
    int64_t distance = span(d, index);

    if (is_signed && bits < 64 && kiln_shape_of(&e->shapes, value).wide) {
        first = kiln_base_i64(e, value);
    } else {
        first = LLVMBuildIntCast2(e->builder, kiln_base(e, value), e->i64, is_signed, "");
        uint64_t max = UINT64_MAX >> (64 - bits + is_signed), min = is_signed ? ~max : 0;
        if (distance > 0)
            require(d, is_signed ? LLVMIntSLE : LLVMIntULE, first,
                    LLVMConstInt(e->i64, max - distance, false));
        else if (distance < 0)
            require(d, is_signed ? LLVMIntSGE : LLVMIntUGE, first,
                    LLVMConstInt(e->i64, min - distance, false));
    }
    return (ends){first, LLVMBuildAdd(e->builder, first, kiln_int64(e, distance), "")};
}

static LLVMValueRef same(derivation *d)
{
    kiln_emitter *e = d->e;
    LLVMValueRef copy = LLVMInstructionClone(d->instruction);
    for (int i = 0; i < LLVMGetNumOperands(copy); i++)
        if (LLVMIsAInstruction(operand(d, i)) || LLVMIsAArgument(operand(d, i)))
            LLVMSetOperand(copy, i, kiln_base(e, operand(d, i)));
    if (LLVMIsAGetElementPtrInst(copy) && d->rule.stride)
        LLVMGEPSetNoWrapFlags(copy, 0);
    if (LLVMIsAICmpInst(copy) && span(d, 0))
        LLVMSetICmpSameSign(copy, false);
    LLVMInsertIntoBuilder(e->builder, copy);
    return copy;
}

static LLVMValueRef arithmetic(derivation *d)
{
    kiln_emitter *e = d->e;
    LLVMOpcode opcode = LLVMGetInstructionOpcode(d->instruction);
    unsigned first = opcode == LLVMSelect;
    LLVMValueRef a = kiln_base_i64(e, operand(d, first));
    LLVMValueRef b = kiln_base_i64(e, operand(d, first + 1));
    if (opcode == LLVMSelect)
        return LLVMBuildSelect(e->builder, kiln_base(e, operand(d, 0)), a, b, "");
    return LLVMBuildBinOp(e->builder, opcode == LLVMOr ? LLVMAdd : opcode, a, b, "");
}

/* Two lines cross at most once, so the ends speak for the lanes between. */
static LLVMValueRef compare(derivation *d, LLVMIntPredicate predicate)
{
    ends a = ends_of(d, 0), b = ends_of(d, 1);
    LLVMValueRef first = LLVMBuildICmp(d->e->builder, predicate, a.first, b.first, "");
    require(d, LLVMIntEQ, first, LLVMBuildICmp(d->e->builder, predicate, a.last, b.last, ""));
    return first;
}

static LLVMValueRef unequal(derivation *d)
{
    ends a = ends_of(d, 0), b = ends_of(d, 1);
    require(d, LLVMIntNE, a.first, b.first);
    require(d, LLVMIntNE, a.last, b.last);
    compare(d, LLVMIntSLT);
    return LLVMConstInt(d->e->i1, LLVMGetICmpPredicate(d->instruction) == LLVMIntNE, false);
}

static LLVMValueRef clamp(derivation *d)
{
    kiln_emitter *e = d->e;
    unsigned index = d->rule.operand;
    bool is_min = kiln_ir_calls_intrinsic(d->instruction, "llvm.smin") ||
                  kiln_ir_calls_intrinsic(d->instruction, "llvm.umin");
    LLVMValueRef bound = kiln_ir_calls_intrinsic(d->instruction, "llvm.abs")
                             ? kiln_int64(e, 0)
                             : ends_of(d, 1 - index).first;
    ends lanes = ends_of(d, index);
    bool rising = d->rule.stride > 0;
    if (is_min)
        require(d, d->rule.is_signed ? LLVMIntSLE : LLVMIntULE, rising ? lanes.last : lanes.first,
                bound);
    else
        require(d, d->rule.is_signed ? LLVMIntSGE : LLVMIntUGE, rising ? lanes.first : lanes.last,
                bound);
    return kiln_form_of(e, operand(d, index))->base;
}

static LLVMValueRef choose(derivation *d)
{
    require(d, LLVMIntEQ, kiln_base(d->e, operand(d, 0)),
            LLVMConstInt(d->e->i1, d->rule.operand == 1, false));
    return kiln_form_of(d->e, operand(d, d->rule.operand))->base;
}

static LLVMValueRef shift(derivation *d)
{
    kiln_emitter *e = d->e;
    LLVMOpcode opcode = LLVMGetInstructionOpcode(d->instruction);
    LLVMValueRef count = kiln_base_i64(e, operand(d, 1));
    ends lanes = ends_of(d, 0);
    LLVMValueRef first = LLVMBuildBinOp(e->builder, opcode, lanes.first, count, "");
    if (d->rule.stride == 0)
        require(d, LLVMIntEQ, first, LLVMBuildBinOp(e->builder, opcode, lanes.last, count, ""));
    return first;
}

/* Divides as unsigned, which cannot trap: some lane is on, so the divisor is not zero. */
static LLVMValueRef divide(derivation *d)
{
    kiln_emitter *e = d->e;
    LLVMValueRef dividend = kiln_base(e, operand(d, 0)), divisor = kiln_base(e, operand(d, 1));
    LLVMValueRef zero = kiln_int64(e, 0), limit = kiln_base_i64(e, operand(d, 1));
    ends lanes = ends_of(d, 0);
    if (d->rule.is_signed) {
        LLVMValueRef sign_bits = LLVMBuildOr(e->builder, lanes.first, lanes.last, "");
        require(d, LLVMIntSGE, sign_bits, zero);
        require(d, LLVMIntEQ, lanes.first,
                LLVMBuildSExtOrBitCast(e->builder, dividend, e->i64, ""));
    }
    require(d, LLVMIntSGT, limit, zero);
    LLVMValueRef remainder = LLVMBuildZExtOrBitCast(
        e->builder, LLVMBuildURem(e->builder, dividend, divisor, ""), e->i64, "");
    require(d, LLVMIntULT, LLVMBuildAdd(e->builder, remainder, kiln_int64(e, span(d, 0)), ""),
            limit);
    return d->rule.kind == KILN_RULE_REMAINDER ? remainder
                                               : LLVMBuildUDiv(e->builder, dividend, divisor, "");
}

/* Requires that the lanes differ only within low, a run of the lowest bits; gives those bits. */
static LLVMValueRef within_low_bits(derivation *d, LLVMValueRef low)
{
    kiln_emitter *e = d->e;
    unsigned index = d->rule.operand;
    LLVMValueRef first = LLVMBuildAnd(e->builder, kiln_base_i64(e, operand(d, index)), low, "");
    require(d, LLVMIntULE, LLVMBuildAdd(e->builder, first, kiln_int64(e, span(d, index)), ""), low);
    return first;
}

static LLVMValueRef low_bits(derivation *d)
{
    kiln_emitter *e = d->e;
    LLVMValueRef mask = kiln_base_i64(e, operand(d, 1 - d->rule.operand)), zero = kiln_int64(e, 0);
    LLVMValueRef above = LLVMBuildAdd(e->builder, mask, kiln_int64(e, 1), "");
    require(d, LLVMIntSGE, mask, zero);
    require(d, LLVMIntEQ, LLVMBuildAnd(e->builder, mask, above, ""), zero);
    return within_low_bits(d, mask);
}

static LLVMValueRef high_bits(derivation *d)
{
    LLVMValueRef mask = operand(d, 1 - d->rule.operand);
    uint64_t bits = LLVMConstIntGetZExtValue(mask);
    within_low_bits(d, LLVMConstInt(d->e->i64, (bits & -bits) - 1, false));
    return LLVMBuildAnd(d->e->builder, kiln_base(d->e, operand(d, d->rule.operand)), mask, "");
}

/* Takes first for lane 0's value, or the lane's own if it is NULL. */
static LLVMValueRef test_lanes(derivation *d, LLVMValueRef first)
{
    kiln_emitter *e = d->e;
    LLVMValueRef lanes = LLVMBuildFreeze(e->builder, kiln_form_of(e, d->instruction)->vector, "");
    if (!first)
        first = LLVMBuildExtractElement(e->builder, lanes, kiln_int64(e, 0), "");
    LLVMValueRef differs =
        LLVMBuildICmp(e->builder, LLVMIntNE, lanes, kiln_ramp(e, first, d->rule.stride), "");
    d->test = LLVMBuildNot(e->builder, kiln_any(e, kiln_both(e, e->mask, differs)), "");
    return first;
}

static LLVMValueRef derive(derivation *d)
{
    switch (d->rule.kind) {
    case KILN_RULE_ARITHMETIC:
        return arithmetic(d);
    case KILN_RULE_KEEP:
        return kiln_form_of(d->e, operand(d, 0))->base;
    case KILN_RULE_EXTEND:
        return ends_of(d, 0).first;
    case KILN_RULE_COMPARE:
        return compare(d, LLVMGetICmpPredicate(d->instruction));
    case KILN_RULE_UNEQUAL:
        return unequal(d);
    case KILN_RULE_CLAMP:
        return clamp(d);
    case KILN_RULE_CHOOSE:
        return choose(d);
    case KILN_RULE_SHIFT:
        return shift(d);
    case KILN_RULE_QUOTIENT:
    case KILN_RULE_REMAINDER:
        return divide(d);
    case KILN_RULE_LOW_BITS:
        return low_bits(d);
    case KILN_RULE_HIGH_BITS:
        return high_bits(d);
    case KILN_RULE_HINT:
        return test_lanes(d, NULL);
    case KILN_RULE_USUAL:
        return test_lanes(d, LLVMConstInt(d->e->i1, d->rule.operand == 1, false));
    default:
        return same(d);
    }
}

static void assume(kiln_emitter *e, LLVMValueRef test)
{
    if (!e->bail_out)
        e->bail_out = kiln_new_block(e);
    LLVMBasicBlockRef on = kiln_new_block(e);
    kiln_branch_expecting(e, LLVMBuildFreeze(e->builder, test, ""), on, e->bail_out);
    LLVMPositionBuilderAtEnd(e->builder, on);
}

void kiln_emit_linear(kiln_emitter *e, LLVMValueRef instruction)
{
    derivation d = {e, instruction, kiln_rule_for(&e->shapes, instruction), NULL};
    kiln_form *form = kiln_form_of(e, instruction);
    form->base = derive(&d);
    LLVMTypeRef type = LLVMTypeOf(instruction);
    if (LLVMGetTypeKind(type) == LLVMIntegerTypeKind)
        form->base =
            LLVMBuildIntCast2(e->builder, form->base, d.rule.stride ? e->i64 : type, true, "");

    if (kiln_shape_of(&e->shapes, instruction).kind == KILN_SHAPE_LINEAR) {
        if (d.test)
            assume(e, d.test);
        return;
    }
    for (int i = 0; i < LLVMGetNumOperands(instruction) && d.rule.kind < KILN_RULE_HINT; i++)
        form->holds = kiln_both(e, form->holds, kiln_form_of(e, operand(&d, i))->holds);
    form->holds = kiln_both(e, form->holds, d.test);
}
