/* Spells out LLVM's integer intrinsics as plain instructions, at any width. The back end turns
 * some into instructions that OpenCL drivers reject, and aborts on others.
 *
 *   before:  %s = call i24 @llvm.uadd.sat(%x, %y)      after:  %t = add i24 %x, %y
 *                                                              %s = select (%t < %x), -1, %t
 *
 * Drivers recognise these idioms again. Runs on scalars, and before integers are made legal. */
#include "jit/target/spirv/passes.h"

typedef struct {
    kiln_unit *unit;
    LLVMBuilderRef b;
    LLVMValueRef call, x, y; /* y is NULL if there is one argument */
    unsigned bits;           /* of x */
    int how;                 /* the table's, for the function to interpret */
    bool is_signed;
} operation;

static LLVMValueRef number(const operation *op, int64_t value)
{
    return kiln_spirv_like(op->x, value);
}

static LLVMValueRef is_negative(const operation *op, LLVMValueRef value)
{
    return LLVMBuildICmp(op->b, LLVMIntSLT, value, kiln_spirv_like(value, 0), "");
}

static LLVMValueRef resize(const operation *op, LLVMValueRef value, unsigned bits)
{
    return LLVMBuildIntCast2(op->b, value, kiln_spirv_int(op->unit, bits), op->is_signed, "");
}

static LLVMValueRef extreme(const operation *op)
{
    return LLVMBuildSelect(op->b, LLVMBuildICmp(op->b, op->how, op->x, op->y, ""), op->x, op->y,
                           "");
}

static LLVMValueRef magnitude(const operation *op)
{
    return LLVMBuildSelect(op->b, is_negative(op, op->x), LLVMBuildNeg(op->b, op->x, ""), op->x,
                           "");
}

static LLVMValueRef three_way(const operation *op)
{
    LLVMValueRef less = LLVMBuildICmp(op->b, op->how, op->x, op->y, "");
    LLVMValueRef differ = LLVMBuildICmp(op->b, LLVMIntNE, op->x, op->y, "");
    return LLVMBuildSelect(op->b, less, kiln_spirv_like(op->call, -1),
                           LLVMBuildZExt(op->b, differ, LLVMTypeOf(op->call), ""), "");
}

/* Whether wrapped differs from the true result of the opcode on x and y. */
static LLVMValueRef overflowed(const operation *op, LLVMValueRef wrapped)
{
    LLVMBuilderRef b = op->b;
    if (op->how == LLVMMul) {
        LLVMValueRef x = resize(op, op->x, 2 * op->bits);
        LLVMValueRef exact = LLVMBuildMul(b, x, resize(op, op->y, 2 * op->bits), "");
        return LLVMBuildICmp(b, LLVMIntNE, exact, resize(op, wrapped, 2 * op->bits), "");
    }
    /* A sum should lie below x, and a difference above it, only if y is negative. */
    LLVMValueRef low = op->how == LLVMAdd ? wrapped : op->x;
    LLVMValueRef high = op->how == LLVMAdd ? op->x : wrapped;
    if (!op->is_signed)
        return LLVMBuildICmp(b, LLVMIntULT, low, high, "");
    LLVMValueRef below = LLVMBuildICmp(b, LLVMIntSLT, low, high, "");
    return LLVMBuildXor(b, below, is_negative(op, op->y), "");
}

static LLVMValueRef with_overflow(const operation *op)
{
    LLVMValueRef wrapped = LLVMBuildBinOp(op->b, op->how, op->x, op->y, "");
    LLVMValueRef pair =
        LLVMBuildInsertValue(op->b, LLVMGetPoison(LLVMTypeOf(op->call)), wrapped, 0, "");
    return LLVMBuildInsertValue(op->b, pair, overflowed(op, wrapped), 1, "");
}

static LLVMValueRef saturating(const operation *op)
{
    LLVMBuilderRef b = op->b;
    LLVMValueRef wrapped = LLVMBuildBinOp(b, op->how, op->x, op->y, "");
    LLVMValueRef limit = number(op, op->how == LLVMSub ? 0 : -1);
    if (op->is_signed) {
        LLVMValueRef largest = kiln_spirv_largest(op->unit, LLVMTypeOf(op->x), true);
        limit = LLVMBuildSelect(b, is_negative(op, op->x), LLVMConstNot(largest), largest, "");
    }
    return LLVMBuildSelect(b, overflowed(op, wrapped), limit, wrapped, "");
}

static LLVMValueRef funnel_shift(const operation *op)
{
    LLVMBuilderRef b = op->b;
    bool left = op->how == LLVMShl;
    LLVMValueRef by = LLVMGetOperand(op->call, 2);
    by = op->bits & (op->bits - 1) ? LLVMBuildURem(b, by, number(op, op->bits), "")
                                   : LLVMBuildAnd(b, by, number(op, op->bits - 1), "");
    LLVMValueRef rest = LLVMBuildSub(b, number(op, op->bits), by, "");
    LLVMValueRef high = LLVMBuildShl(b, op->x, left ? by : rest, "");
    LLVMValueRef low = LLVMBuildLShr(b, op->y, left ? rest : by, "");
    LLVMValueRef unmoved = LLVMBuildIsNull(b, by, "");
    return LLVMBuildSelect(b, unmoved, left ? op->x : op->y, LLVMBuildOr(b, high, low, ""), "");
}

/* Reverses the order of groups of bits, of which how gives the size. */
static LLVMValueRef reverse(const operation *op)
{
    LLVMBuilderRef b = op->b;
    unsigned padded = 1U << g_bit_storage(op->bits - 1);
    LLVMValueRef value = resize(op, op->x, padded);
    LLVMValueRef mask = kiln_spirv_like(value, -1);
    for (int step = (int)padded / 2; step >= op->how; step /= 2) {
        LLVMValueRef by = kiln_spirv_like(value, step);
        mask = LLVMBuildXor(b, mask, LLVMBuildShl(b, mask, by, ""), "");
        LLVMValueRef up = LLVMBuildShl(b, LLVMBuildAnd(b, value, mask, ""), by, "");
        LLVMValueRef down = LLVMBuildAnd(b, LLVMBuildLShr(b, value, by, ""), mask, "");
        value = LLVMBuildOr(b, up, down, "");
    }
    value = LLVMBuildLShr(b, value, kiln_spirv_like(value, padded - op->bits), "");
    return resize(op, value, op->bits);
}

/* OpenCL counts bits in whole words, of which x takes one or more. */
static unsigned word_bits(const operation *op)
{
    return op->bits <= 32 ? 32 : 64;
}

static LLVMValueRef word_at(const operation *op, LLVMValueRef value, unsigned bit)
{
    return resize(op, LLVMBuildLShr(op->b, value, number(op, bit), ""), word_bits(op));
}

static LLVMValueRef count_ones_in(const operation *op, LLVMValueRef value)
{
    LLVMValueRef total = kiln_spirv_const(op->unit, word_bits(op), 0);
    for (unsigned bit = 0; bit < op->bits; bit += word_bits(op)) {
        LLVMValueRef ones = kiln_spirv_call(op->unit, "__spirv_ocl_popcount", LLVMTypeOf(total),
                                            KILN_VALUES(word_at(op, value, bit)));
        total = LLVMBuildAdd(op->b, ones, total, "");
    }
    return resize(op, total, op->bits);
}

static LLVMValueRef count_ones(const operation *op)
{
    return count_ones_in(op, op->x);
}

static LLVMValueRef trailing_zeros(const operation *op)
{
    LLVMValueRef below = LLVMBuildSub(op->b, op->x, number(op, 1), "");
    return count_ones_in(op, LLVMBuildAnd(op->b, below, LLVMBuildNot(op->b, op->x, ""), ""));
}

static LLVMValueRef leading_zeros(const operation *op)
{
    LLVMValueRef count = NULL;
    for (unsigned bit = 0; bit < op->bits; bit += word_bits(op)) {
        LLVMValueRef word = word_at(op, op->x, bit);
        LLVMValueRef zeros =
            kiln_spirv_call(op->unit, "__spirv_ocl_clz", LLVMTypeOf(word), KILN_VALUES(word));
        int64_t above = (int64_t)op->bits - bit - word_bits(op);
        zeros = LLVMBuildAdd(op->b, zeros, kiln_spirv_like(word, above), "");
        count = count ? LLVMBuildSelect(op->b, LLVMBuildIsNull(op->b, word, ""), count, zeros, "")
                      : zeros;
    }
    return resize(op, count, op->bits);
}

static const struct {
    const char *name;
    LLVMValueRef (*build)(const operation *op);
    int how;
    bool is_signed;
} expansions[] = {
    {"llvm.smin", extreme, LLVMIntSLT, true},
    {"llvm.smax", extreme, LLVMIntSGT, true},
    {"llvm.umin", extreme, LLVMIntULT, false},
    {"llvm.umax", extreme, LLVMIntUGT, false},
    {"llvm.abs", magnitude, 0, true},
    {"llvm.scmp", three_way, LLVMIntSLT, true},
    {"llvm.ucmp", three_way, LLVMIntULT, false},
    {"llvm.sadd.with.overflow", with_overflow, LLVMAdd, true},
    {"llvm.uadd.with.overflow", with_overflow, LLVMAdd, false},
    {"llvm.ssub.with.overflow", with_overflow, LLVMSub, true},
    {"llvm.usub.with.overflow", with_overflow, LLVMSub, false},
    {"llvm.smul.with.overflow", with_overflow, LLVMMul, true},
    {"llvm.umul.with.overflow", with_overflow, LLVMMul, false},
    {"llvm.sadd.sat", saturating, LLVMAdd, true},
    {"llvm.uadd.sat", saturating, LLVMAdd, false},
    {"llvm.ssub.sat", saturating, LLVMSub, true},
    {"llvm.usub.sat", saturating, LLVMSub, false},
    {"llvm.fshl", funnel_shift, LLVMShl, false},
    {"llvm.fshr", funnel_shift, LLVMLShr, false},
    {"llvm.bswap", reverse, 8, false},
    {"llvm.bitreverse", reverse, 1, false},
    {"llvm.ctpop", count_ones, 0, false},
    {"llvm.cttz", trailing_zeros, 0, false},
    {"llvm.ctlz", leading_zeros, 0, false},
};

static LLVMValueRef expand(kiln_unit *unit, LLVMValueRef call)
{
    for (size_t i = 0; i < G_N_ELEMENTS(expansions); i++) {
        if (!kiln_ir_calls_intrinsic(call, expansions[i].name))
            continue;
        LLVMValueRef x = LLVMGetOperand(call, 0);
        return expansions[i].build(&(operation){
            .unit = unit,
            .b = unit->builder,
            .call = call,
            .x = x,
            .y = LLVMGetNumArgOperands(call) > 1 ? LLVMGetOperand(call, 1) : NULL,
            .bits = kiln_spirv_bits(unit, LLVMTypeOf(x)),
            .how = expansions[i].how,
            .is_signed = expansions[i].is_signed,
        });
    }
    return NULL;
}

kiln_status kiln_spirv_expand_integer_intrinsics(kiln_unit *unit)
{
    if (!kiln_spirv_rewrite(unit, expand))
        return KILN_OK;
    KILN_TRY(kiln_unit_run(unit, "instsimplify,dce"));
    return kiln_spirv_split_aggregates(unit); /* for the pairs that reach a phi */
}
