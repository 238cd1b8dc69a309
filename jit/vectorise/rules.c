#include "jit/vectorise/rules.h"

#include "jit/ir/builtins.h"
#include "jit/ir/ir.h"
#include "jit/vectorise/hints.h"
#include "jit/vectorise/shim.h"

#include <stdlib.h>
#include <string.h>

/* Keeps stride times width far from overflow, with room for an index shifted left by 32. */
static const int64_t max_stride = INT64_C(1) << 40;

static const kiln_rule none = {.kind = KILN_RULE_NONE};

/* An instruction with the shapes of its first operands. */
typedef struct {
    const kiln_shapes *shapes;
    LLVMValueRef instruction;
    LLVMValueRef value[3];
    kiln_shape shape[3];
} operation;

bool kiln_is_plain_access(LLVMValueRef instruction)
{
    return (LLVMIsALoadInst(instruction) || LLVMIsAStoreInst(instruction)) &&
           !LLVMGetVolatile(instruction) && !LLVMIsAtomic(instruction);
}

LLVMValueRef kiln_access_address(LLVMValueRef access)
{
    return LLVMGetOperand(access, LLVMIsAStoreInst(access) ? 1 : 0);
}

LLVMTypeRef kiln_access_type(LLVMValueRef access)
{
    return LLVMTypeOf(LLVMIsAStoreInst(access) ? LLVMGetOperand(access, 0) : access);
}

bool kiln_is_division(LLVMValueRef instruction)
{
    LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
    return opcode == LLVMUDiv || opcode == LLVMSDiv || opcode == LLVMURem || opcode == LLVMSRem;
}

/* 0 if it is not an integer. */
static unsigned bits_of(LLVMValueRef value)
{
    LLVMTypeRef type = LLVMTypeOf(value);
    return LLVMGetTypeKind(type) == LLVMIntegerTypeKind ? LLVMGetIntTypeWidth(type) : 0;
}

static bool is_constant(LLVMValueRef value, int64_t *number)
{
    if (!LLVMIsAConstantInt(value) || bits_of(value) > 64)
        return false;
    *number = LLVMConstIntGetSExtValue(value);
    return true;
}

/* The distance from the first lane to the last. */
static int64_t span(const operation *op, unsigned operand)
{
    return llabs(op->shape[operand].stride) * (op->shapes->options.width - 1);
}

/* Whether the lanes can lie within the operand's type without wrapping. */
static bool fits(const operation *op, unsigned operand)
{
    unsigned bits = bits_of(op->value[operand]);
    return bits > 1 && bits <= 64 && span(op, operand) >> (bits - 1) == 0;
}

static kiln_rule linear(kiln_rule_kind kind, int64_t stride, bool wide)
{
    if (llabs(stride) > max_stride)
        return none;
    return (kiln_rule){
        .kind = kind, .stride = stride, .wide = wide, .tested = kind >= KILN_RULE_EXTEND};
}

static kiln_rule on_operand(kiln_rule rule, unsigned operand, bool is_signed)
{
    rule.operand = operand;
    rule.is_signed = is_signed;
    return rule;
}

static kiln_rule arithmetic(const operation *op, int64_t stride, bool never_wraps)
{
    bool wide = never_wraps && op->shape[0].wide && op->shape[1].wide;
    return linear(KILN_RULE_ARITHMETIC, stride, wide || bits_of(op->instruction) == 64);
}

static kiln_rule scaled(const operation *op, int64_t factor)
{
    int64_t stride;
    if (__builtin_mul_overflow(op->shape[0].stride, factor, &stride) || stride == INT64_MIN)
        return none;
    return arithmetic(op, stride, LLVMGetNSW(op->instruction));
}

/* Whether a value may change between iterations of the loops around the instruction. */
static bool changes_in_loop(const operation *op, LLVMValueRef value)
{
    const kiln_loop *loop = kiln_block_of(op->shapes, op->instruction)->loop;
    while (loop && loop->parent)
        loop = loop->parent;
    return loop && LLVMIsAInstruction(value) &&
           kiln_loop_contains(loop, kiln_block_of(op->shapes, value));
}

/* Whether it counts a loop in steps so small that the lanes pass any bound one by one. */
static bool creeps(const operation *op, unsigned operand)
{
    LLVMValueRef value = op->value[operand];
    if (LLVMIsAPHINode(value))
        for (unsigned i = 0; i < LLVMCountIncoming(value); i++)
            if (kiln_ir_is(LLVMGetIncomingValue(value, i), LLVMAdd) &&
                LLVMGetOperand(LLVMGetIncomingValue(value, i), 0) == value) {
                value = LLVMGetIncomingValue(value, i);
                break;
            }
    int64_t step;
    return kiln_ir_is(value, LLVMAdd) && LLVMIsAPHINode(LLVMGetOperand(value, 0)) &&
           changes_in_loop(op, value) && is_constant(LLVMGetOperand(value, 1), &step) &&
           step >= -span(op, operand) && step <= span(op, operand);
}

/* A bound usually cuts through one vector of a row. One that sweeps along the row cuts through all
 * of them, and is not worth assuming anything about. */
static bool rarely_cuts(const operation *op)
{
    for (unsigned i = 0; i < 2; i++)
        if (!fits(op, i) ||
            (op->shape[i].stride ? creeps(op, i) : changes_in_loop(op, op->value[i])))
            return false;
    return true;
}

static kiln_rule compare(const operation *op)
{
    LLVMIntPredicate predicate = LLVMGetICmpPredicate(op->instruction);
    bool equality = predicate == LLVMIntEQ || predicate == LLVMIntNE;
    bool in_step = op->shape[0].stride == op->shape[1].stride;
    if (equality && in_step)
        return linear(KILN_RULE_SAME, 0, true);
    if (!fits(op, 0) || !fits(op, 1) || !(in_step || rarely_cuts(op)))
        return none;
    return on_operand(linear(equality ? KILN_RULE_UNEQUAL : KILN_RULE_COMPARE, 0, true), 0,
                      equality || predicate >= LLVMIntSGT);
}

static kiln_rule select_rule(const operation *op)
{
    const kiln_shape *shape = op->shape;
    if (shape[0].stride)
        return none;
    if (shape[1].stride == shape[2].stride)
        return linear(bits_of(op->instruction) ? KILN_RULE_ARITHMETIC : KILN_RULE_SAME,
                      shape[1].stride, shape[1].wide && shape[2].wide);
    /* As in x == last ? 0 : x + 1, where the uniform arm is the edge's. */
    bool at_edge = LLVMIsAICmpInst(op->value[0]) &&
                   !kiln_is_uniform(op->shapes, LLVMGetOperand(op->value[0], 0));
    if (!at_edge || (shape[1].stride && shape[2].stride))
        return none;
    unsigned arm = shape[1].stride ? 1 : 2;
    return on_operand(linear(KILN_RULE_CHOOSE, shape[arm].stride, shape[arm].wide), arm, false);
}

static kiln_rule clamp(const operation *op)
{
    LLVMValueRef call = op->instruction;
    bool is_signed = kiln_ir_calls_intrinsic(call, "llvm.smin") ||
                     kiln_ir_calls_intrinsic(call, "llvm.smax") ||
                     kiln_ir_calls_intrinsic(call, "llvm.abs");
    if (!is_signed && !kiln_ir_calls_intrinsic(call, "llvm.umin") &&
        !kiln_ir_calls_intrinsic(call, "llvm.umax"))
        return none;
    unsigned operand = op->shape[0].stride ? 0 : 1;
    if (op->shape[1 - operand].stride || !fits(op, operand))
        return none;
    const kiln_shape *shape = &op->shape[operand];
    return on_operand(linear(KILN_RULE_CLAMP, shape->stride, shape->wide), operand, is_signed);
}

static kiln_rule extend(const operation *op)
{
    bool is_signed = kiln_ir_is(op->instruction, LLVMSExt) || LLVMGetNNeg(op->instruction);
    if (is_signed && op->shape[0].wide)
        return linear(KILN_RULE_KEEP, op->shape[0].stride, true);
    if (!fits(op, 0))
        return none;
    return on_operand(linear(KILN_RULE_EXTEND, op->shape[0].stride, true), 0, is_signed);
}

static kiln_rule shift_right(const operation *op)
{
    int64_t count, stride = op->shape[0].stride;
    if (!is_constant(op->value[1], &count) || count < 1 || count > 62 || !fits(op, 0))
        return none;
    int64_t divisor = INT64_C(1) << count;
    if (stride % divisor && span(op, 0) >= divisor)
        return none;
    return on_operand(linear(KILN_RULE_SHIFT, stride % divisor ? 0 : stride / divisor, true), 0,
                      kiln_ir_is(op->instruction, LLVMAShr));
}

/* A flat index split into row and column: most vectors lie within one row. */
static kiln_rule divide(const operation *op)
{
    int64_t divisor;
    if (!kiln_is_uniform(op->shapes, op->value[1]) || !fits(op, 0) ||
        changes_in_loop(op, op->value[1]) ||
        (is_constant(op->value[1], &divisor) && divisor <= span(op, 0)))
        return none;
    LLVMOpcode opcode = LLVMGetInstructionOpcode(op->instruction);
    kiln_rule rule = opcode == LLVMUDiv || opcode == LLVMSDiv
                         ? linear(KILN_RULE_QUOTIENT, 0, true)
                         : linear(KILN_RULE_REMAINDER, op->shape[0].stride, true);
    return on_operand(rule, 0, opcode == LLVMSDiv || opcode == LLVMSRem);
}

static kiln_rule mask_bits(const operation *op)
{
    unsigned operand = op->shape[0].stride ? 0 : 1;
    LLVMValueRef other = op->value[1 - operand];
    if (op->shape[1 - operand].stride || !fits(op, operand))
        return none;
    int64_t mask, stride = op->shape[operand].stride;
    if (!is_constant(other, &mask)) {
        /* Only n - 1 is likely to be all low bits. */
        bool one_less = kiln_ir_is(other, LLVMAdd) || kiln_ir_is(other, LLVMXor);
        if (!one_less && !LLVMIsALoadInst(other))
            return none;
        return on_operand(linear(KILN_RULE_LOW_BITS, stride, true), operand, false);
    }
    uint64_t bits = (uint64_t)mask, lowest = bits & -bits;
    if (lowest > (uint64_t)span(op, operand))
        return on_operand(linear(KILN_RULE_HIGH_BITS, 0, true), operand, false);
    if (mask < span(op, operand) || (bits & (bits + 1)))
        return none;
    return on_operand(linear(KILN_RULE_LOW_BITS, stride, true), operand, false);
}

static kiln_rule address(const operation *op)
{
    LLVMValueRef gep = op->instruction;
    LLVMTypeRef type = LLVMGetGEPSourceElementType(gep);
    int64_t stride = op->shape[0].stride;
    for (int i = 1; i < LLVMGetNumOperands(gep); i++) {
        LLVMValueRef index = LLVMGetOperand(gep, i);
        if (i > 1 && LLVMGetTypeKind(type) == LLVMStructTypeKind)
            type = LLVMStructGetTypeAtIndex(type, LLVMConstIntGetZExtValue(index));
        else if (i > 1)
            type = LLVMGetElementType(type);
        int64_t step = kiln_shape_of(op->shapes, index).stride;
        if (step && bits_of(index) != 64)
            return none;
        if (__builtin_mul_overflow(step, LLVMABISizeOfType(op->shapes->layout, type), &step) ||
            step < -max_stride || step > max_stride)
            return none;
        stride += step;
    }
    return linear(KILN_RULE_SAME, stride, true);
}

/* At least one operand has a stride, and none varies. */
static kiln_rule strided(const operation *op)
{
    LLVMValueRef instruction = op->instruction;
    int64_t a = op->shape[0].stride, b = op->shape[1].stride, number;
    unsigned bits = bits_of(instruction);
    if (bits > 64 || (bits == 1 && !LLVMIsAICmpInst(instruction)))
        return none;
    switch (LLVMGetInstructionOpcode(instruction)) {
    case LLVMAdd:
        return arithmetic(op, a + b, LLVMGetNSW(instruction));
    case LLVMSub:
        return arithmetic(op, a - b, LLVMGetNSW(instruction));
    case LLVMOr:
        return LLVMGetIsDisjoint(instruction) ? arithmetic(op, a + b, true) : none;
    case LLVMXor:
        return is_constant(op->value[1], &number) && number == -1 ? arithmetic(op, -a, true) : none;
    case LLVMMul:
        return is_constant(op->value[1], &number) ? scaled(op, number) : none;
    case LLVMShl:
        if (!is_constant(op->value[1], &number) || number < 0 || number > 62)
            return none;
        return scaled(op, INT64_C(1) << number);
    case LLVMTrunc:
        return linear(KILN_RULE_KEEP, a, op->shape[0].wide && LLVMGetNSW(instruction));
    case LLVMFreeze:
        return linear(KILN_RULE_KEEP, a, bits == 64);
    case LLVMSExt:
    case LLVMZExt:
        return extend(op);
    case LLVMLShr:
    case LLVMAShr:
        return shift_right(op);
    case LLVMUDiv:
    case LLVMSDiv:
    case LLVMURem:
    case LLVMSRem:
        return divide(op);
    case LLVMAnd:
        return mask_bits(op);
    case LLVMICmp:
        return compare(op);
    case LLVMSelect:
        return select_rule(op);
    case LLVMCall:
        return clamp(op);
    case LLVMGetElementPtr:
        return address(op);
    case LLVMPtrToInt:
    case LLVMIntToPtr:
        return bits + bits_of(op->value[0]) == 64 ? linear(KILN_RULE_SAME, a, true) : none;
    case LLVMAddrSpaceCast:
        return linear(KILN_RULE_SAME, a, true);
    default:
        return none;
    }
}

static bool is_id(const kiln_shapes *shapes, LLVMValueRef call, kiln_rule *rule)
{
    kiln_builtin builtin = kiln_builtin_called(call);
    bool item = !strcmp(kiln_ir_callee_name(call), KILN_ITEM_FUNCTION);
    if (!item && builtin != KILN_BUILTIN_GLOBAL_ID && builtin != KILN_BUILTIN_LOCAL_ID)
        return false;
    if (shapes->extent == KILN_ACROSS_GROUP)
        *rule = none;
    else
        *rule = linear(KILN_RULE_SAME, item || kiln_builtin_dimension(call) == 0, true);
    return true;
}

static bool is_hinted(LLVMValueRef load, kiln_rule *rule)
{
    int64_t stride;
    if (!kiln_hint_get(load, KILN_HINT_STRIDE, &stride))
        return false;
    *rule = linear(KILN_RULE_HINT, stride, bits_of(load) == 64);
    return true;
}

/* Bailing out of a rare case spares the usual one its masks, and the spills around a call. */
static kiln_rule usual_case(const kiln_shapes *shapes, LLVMValueRef instruction)
{
    if (!shapes->options.optimistic || !LLVMIsACmpInst(instruction))
        return none;
    const kiln_block *block = kiln_block_of(shapes, instruction);
    if (block->successor_count != 2 ||
        LLVMGetCondition(LLVMGetBasicBlockTerminator(block->ref)) != instruction)
        return none;
    for (unsigned i = 0; i < 2; i++)
        if (kiln_block_is_cold(block->successors[i]))
            return on_operand(linear(KILN_RULE_USUAL, 0, true), i, false);
    return none;
}

static kiln_rule by_operands(const kiln_shapes *shapes, LLVMValueRef instruction)
{
    kiln_rule rule;
    if (LLVMIsACallInst(instruction) && is_id(shapes, instruction, &rule))
        return rule;
    if (LLVMIsALoadInst(instruction) && is_hinted(instruction, &rule))
        return rule;
    if (kiln_shim_has_effects(instruction) && !kiln_is_plain_access(instruction) &&
        !LLVMIsAFenceInst(instruction))
        return none;

    operation op = {.shapes = shapes, .instruction = instruction};
    bool any_stride = false, any_likely = false;
    for (int i = 0; i < LLVMGetNumOperands(instruction); i++) {
        kiln_shape shape = kiln_shape_of(shapes, LLVMGetOperand(instruction, i));
        if (shape.kind == KILN_SHAPE_VARYING)
            return none;
        any_stride |= shape.stride != 0;
        any_likely |= shape.kind == KILN_SHAPE_LIKELY;
        if (i < 3) {
            op.value[i] = LLVMGetOperand(instruction, i);
            op.shape[i] = shape;
        }
    }
    if (any_stride)
        return strided(&op);

    /* While its test fails, a likely base is no lane's value: only harmless indices may use it. */
    bool is_index = bits_of(instruction) || LLVMIsAGetElementPtrInst(instruction);
    bool may_trap = LLVMIsALoadInst(instruction) || kiln_is_division(instruction) ||
                    (LLVMIsACallInst(instruction) && !kiln_shim_is_lanewise(instruction));
    return any_likely && (may_trap || !is_index) ? none : linear(KILN_RULE_SAME, 0, true);
}

kiln_rule kiln_rule_for(const kiln_shapes *shapes, LLVMValueRef instruction)
{
    kiln_rule rule = by_operands(shapes, instruction);
    return rule.kind == KILN_RULE_NONE ? usual_case(shapes, instruction) : rule;
}
