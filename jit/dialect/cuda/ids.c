/* Finds the global id and size in CUDA's ways of spelling them. A kernel that uses no more than
 * those cannot see its group, and so runs in whatever tiles suit the device.
 *
 *   before:  %start = mul i32 %blockIdx.x, %blockDim.x      after:  %i = trunc @kiln_global_id(0)
 *            %i = add i32 %start, %threadIdx.x
 *
 * Either holds in 32 bits, where both sides wrap alike, and in 64, as no factor exceeds 31 bits. */
#include "jit/dialect/cuda/cuda.h"
#include "jit/ir/builtins.h"
#include "jit/ir/ir.h"

enum { MAX_DEPTH = 4 }; /* of the sums that are searched for a term */

/* A query, or the product of one and the local size. */
typedef struct {
    kiln_builtin query;
    unsigned dimension;
    bool scaled;
} term;

static bool is_index(LLVMValueRef value)
{
    LLVMTypeRef type = LLVMTypeOf(value);
    return LLVMGetTypeKind(type) == LLVMIntegerTypeKind &&
           (LLVMGetIntTypeWidth(type) == 32 || LLVMGetIntTypeWidth(type) == 64);
}

static bool is_query(LLVMValueRef value, kiln_builtin query, unsigned dimension)
{
    while ((LLVMIsATruncInst(value) || LLVMIsAZExtInst(value) || LLVMIsASExtInst(value)) &&
           is_index(value))
        value = LLVMGetOperand(value, 0);
    return kiln_builtin_called(value) == query && LLVMIsAConstantInt(LLVMGetOperand(value, 0)) &&
           kiln_builtin_dimension(value) == dimension;
}

static bool is_term(LLVMValueRef value, term wanted)
{
    if (!wanted.scaled)
        return is_query(value, wanted.query, wanted.dimension);
    for (unsigned side = 0; kiln_ir_is(value, LLVMMul) && side < 2; side++)
        if (is_query(LLVMGetOperand(value, side), wanted.query, wanted.dimension) &&
            is_query(LLVMGetOperand(value, !side), KILN_BUILTIN_LOCAL_SIZE, wanted.dimension))
            return true;
    return false;
}

/* How many of its operands a value adds, as opposed to subtracts. */
static unsigned added_operands(LLVMValueRef value)
{
    return kiln_ir_is(value, LLVMAdd) ? 2 : kiln_ir_is(value, LLVMSub);
}

static bool has_term(LLVMValueRef sum, term wanted, unsigned depth)
{
    for (unsigned i = 0; depth > 0 && i < added_operands(sum); i++)
        if (has_term(LLVMGetOperand(sum, i), wanted, depth - 1))
            return true;
    return is_term(sum, wanted);
}

/* A copy of the sum, with another value for a term that it has. NULL stands for zero. */
static LLVMValueRef substitute(LLVMBuilderRef builder, LLVMValueRef sum, term wanted,
                               LLVMValueRef value, unsigned depth)
{
    if (is_term(sum, wanted))
        return value;
    LLVMValueRef operands[] = {LLVMGetOperand(sum, 0), LLVMGetOperand(sum, 1)};
    unsigned side = !has_term(operands[0], wanted, depth - 1);
    operands[side] = substitute(builder, operands[side], wanted, value, depth - 1);
    if (operands[side])
        return LLVMBuildBinOp(builder, LLVMGetInstructionOpcode(sum), operands[0], operands[1], "");
    return kiln_ir_is(sum, LLVMAdd) ? operands[!side] : LLVMBuildNeg(builder, operands[1], "");
}

static LLVMValueRef ask(kiln_unit *unit, kiln_builtin query, unsigned dimension, LLVMValueRef place)
{
    kiln_ir_build_before(unit->builder, place);
    LLVMValueRef call = kiln_ir_call(
        unit->builder, kiln_builtin_name(query), LLVMInt64TypeInContext(unit->context),
        KILN_VALUES(LLVMConstInt(LLVMInt32TypeInContext(unit->context), dimension, false)));
    kiln_declare_pure(LLVMGetCalledValue(call));
    return LLVMBuildTruncOrBitCast(unit->builder, call, LLVMTypeOf(place), "");
}

static LLVMValueRef fold(kiln_unit *unit, LLVMValueRef value, unsigned dimension)
{
    term size = {KILN_BUILTIN_GROUP_COUNT, dimension, true};
    term start = {KILN_BUILTIN_GROUP_ID, dimension, true};
    term place = {KILN_BUILTIN_LOCAL_ID, dimension, false};
    if (is_term(value, size))
        return ask(unit, KILN_BUILTIN_GLOBAL_SIZE, dimension, value);
    if (!has_term(value, start, MAX_DEPTH) || !has_term(value, place, MAX_DEPTH))
        return NULL;
    LLVMValueRef id = ask(unit, KILN_BUILTIN_GLOBAL_ID, dimension, value);
    LLVMValueRef rest = substitute(unit->builder, value, start, id, MAX_DEPTH);
    return substitute(unit->builder, rest, place, NULL, MAX_DEPTH);
}

void kiln_cuda_fold_ids(kiln_unit *unit, LLVMValueRef kernel)
{
    for (unsigned dimension = 0; dimension < 3; dimension++)
        KILN_EACH_INSTRUCTION_IN (instruction, kernel) {
            LLVMValueRef folded = LLVMIsABinaryOperator(instruction) && is_index(instruction)
                                      ? fold(unit, instruction, dimension)
                                      : NULL;
            if (folded)
                kiln_ir_replace(instruction, folded);
        }
}
