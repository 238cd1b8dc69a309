#include "jit/vectorise/sums.h"

#include "jit/ir/ir.h"

/* These keep the arithmetic below far from overflow, and the search short. */
static const int64_t max_factor = INT64_C(1) << 28;
enum { MAX_STEPS = 64 };

typedef struct {
    kiln_sum sum;
    unsigned steps;
} expansion;

static unsigned bits_of(LLVMValueRef value)
{
    return LLVMGetIntTypeWidth(LLVMTypeOf(value));
}

static bool is_small(LLVMValueRef value, bool is_signed, int64_t *number)
{
    if (!LLVMIsAConstantInt(value))
        return false;
    *number =
        is_signed ? LLVMConstIntGetSExtValue(value) : (int64_t)LLVMConstIntGetZExtValue(value);
    return *number >= -max_factor && *number <= max_factor;
}

static bool add_term(kiln_sum *sum, kiln_term term)
{
    for (kiln_term *old = sum->terms; old < sum->terms + sum->count; old++)
        if (old->value == term.value && old->is_signed == term.is_signed) {
            old->scale += term.scale;
            return true;
        }
    if (sum->count == KILN_MAX_TERMS)
        return false;
    sum->terms[sum->count++] = term;
    return true;
}

/* Whether extending the result is the same as extending the operands. */
static bool distributes(LLVMValueRef operation, bool is_signed)
{
    if (kiln_ir_is(operation, LLVMOr))
        return LLVMGetIsDisjoint(operation);
    if (!kiln_ir_is(operation, LLVMAdd) && !kiln_ir_is(operation, LLVMSub) &&
        !kiln_ir_is(operation, LLVMMul) && !kiln_ir_is(operation, LLVMShl))
        return false;
    return bits_of(operation) == 64 || (is_signed ? LLVMGetNSW(operation) : LLVMGetNUW(operation));
}

static bool expand(expansion *x, LLVMValueRef value, bool is_signed, int64_t scale)
{
    int64_t number;
    if (++x->steps > MAX_STEPS || bits_of(value) > 64 || scale < -max_factor || scale > max_factor)
        return false;
    is_signed |= bits_of(value) == 64;
    if (is_small(value, is_signed, &number)) {
        x->sum.offset += scale * number;
        return true;
    }
    if (kiln_ir_is(value, LLVMZExt))
        return expand(x, LLVMGetOperand(value, 0), LLVMGetNNeg(value), scale);
    if (kiln_ir_is(value, LLVMSExt) && is_signed)
        return expand(x, LLVMGetOperand(value, 0), true, scale);
    if (distributes(value, is_signed)) {
        LLVMValueRef a = LLVMGetOperand(value, 0), b = LLVMGetOperand(value, 1);
        bool shifts = kiln_ir_is(value, LLVMShl);
        if (!shifts && !kiln_ir_is(value, LLVMMul))
            return expand(x, a, is_signed, scale) &&
                   expand(x, b, is_signed, kiln_ir_is(value, LLVMSub) ? -scale : scale);
        if (is_small(b, is_signed, &number) && (!shifts || (number >= 0 && number <= 28)))
            return expand(x, a, is_signed, scale * (shifts ? INT64_C(1) << number : number));
    }
    return add_term(&x->sum, (kiln_term){value, is_signed, scale});
}

static bool expand_indices(expansion *x, LLVMTargetDataRef layout, LLVMValueRef gep)
{
    LLVMTypeRef type = LLVMGetGEPSourceElementType(gep);
    for (int i = 1; i < LLVMGetNumOperands(gep); i++) {
        LLVMValueRef index = LLVMGetOperand(gep, i);
        if (i > 1 && LLVMGetTypeKind(type) == LLVMStructTypeKind) {
            unsigned field = LLVMConstIntGetZExtValue(index);
            x->sum.offset += (int64_t)LLVMOffsetOfElement(layout, type, field);
            type = LLVMStructGetTypeAtIndex(type, field);
            continue;
        }
        if (i > 1)
            type = LLVMGetElementType(type);
        if (!expand(x, index, true, (int64_t)LLVMABISizeOfType(layout, type)))
            return false;
    }
    return true;
}

kiln_sum kiln_sum_of(LLVMTargetDataRef layout, LLVMValueRef address)
{
    expansion done = {.sum.pointer = address};
    while (LLVMIsAGetElementPtrInst(done.sum.pointer) &&
           LLVMGetTypeKind(LLVMTypeOf(done.sum.pointer)) == LLVMPointerTypeKind) {
        expansion further = done;
        if (!expand_indices(&further, layout, done.sum.pointer))
            break;
        further.sum.pointer = LLVMGetOperand(done.sum.pointer, 0);
        done = further;
    }
    return done.sum;
}

static bool has_term(const kiln_sum *sum, const kiln_term *term)
{
    for (const kiln_term *own = sum->terms; own < sum->terms + sum->count; own++)
        if (own->value == term->value && own->is_signed == term->is_signed)
            return own->scale == term->scale;
    return false;
}

bool kiln_sums_are_parallel(const kiln_sum *a, const kiln_sum *b)
{
    bool same = a->pointer == b->pointer && a->count == b->count;
    for (unsigned i = 0; i < a->count && same; i++)
        same = has_term(b, &a->terms[i]);
    return same;
}
