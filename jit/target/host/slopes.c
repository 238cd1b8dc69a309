#include "jit/target/host/slopes.h"

#include <math.h>

kiln_slope kiln_slope_of(GHashTable *slopes, LLVMValueRef value)
{
    const kiln_slope *slope = g_hash_table_lookup(slopes, value);
    return slope ? *slope : (kiln_slope){0};
}

static double of_operand(GHashTable *slopes, LLVMValueRef instruction, int index)
{
    return kiln_slope_of(slopes, LLVMGetOperand(instruction, index)).step;
}

/* Groups follow one another, while local ids only come round again. */
static double of_query(const kiln_host_kernel *k, LLVMValueRef call, unsigned dimension)
{
    kiln_builtin query = kiln_builtin_called(call);
    if (kiln_builtin_dimension(call) != dimension)
        return 0;
    return query == KILN_BUILTIN_GROUP_ID ? k->local_size[dimension]
                                          : query == KILN_BUILTIN_GLOBAL_ID;
}

static double of_address(const kiln_host_kernel *k, GHashTable *slopes, LLVMValueRef gep)
{
    LLVMTypeRef type = LLVMGetGEPSourceElementType(gep);
    double step = of_operand(slopes, gep, 0);
    for (int i = 1; i < LLVMGetNumOperands(gep); i++) {
        if (i > 1 && LLVMGetTypeKind(type) == LLVMStructTypeKind)
            type = LLVMStructGetTypeAtIndex(type, LLVMConstIntGetZExtValue(LLVMGetOperand(gep, i)));
        else if (i > 1)
            type = LLVMGetElementType(type);
        step += of_operand(slopes, gep, i) * (double)LLVMABISizeOfType(k->layout, type);
    }
    return step;
}

static double constant_operand(LLVMValueRef instruction)
{
    LLVMValueRef number = LLVMIsAConstantInt(LLVMGetOperand(instruction, 1));
    return number && LLVMGetIntTypeWidth(LLVMTypeOf(number)) <= 64
               ? (double)LLVMConstIntGetSExtValue(number)
               : NAN;
}

static double first_moving(GHashTable *slopes, LLVMValueRef instruction, int from)
{
    double step = 0;
    for (int i = from; i < LLVMGetNumOperands(instruction) && step == 0; i++)
        step = of_operand(slopes, instruction, i);
    return step;
}

/* Some operand moves. */
static double of_operation(const kiln_host_kernel *k, GHashTable *slopes, LLVMValueRef instruction)
{
    double a = of_operand(slopes, instruction, 0);
    switch (LLVMGetInstructionOpcode(instruction)) {
    case LLVMAdd:
    case LLVMOr:
        return a + of_operand(slopes, instruction, 1);
    case LLVMSub:
        return a - of_operand(slopes, instruction, 1);
    case LLVMMul:
        return a * constant_operand(instruction);
    case LLVMShl:
        return a * exp2(constant_operand(instruction));
    case LLVMAShr:
    case LLVMLShr:
        return a / exp2(constant_operand(instruction));
    case LLVMGetElementPtr:
        return of_address(k, slopes, instruction);
    case LLVMSelect:
        return first_moving(slopes, instruction, 1);
    case LLVMCall: /* min, max or abs, as a rule */
        return LLVMIsAIntrinsicInst(instruction) ? first_moving(slopes, instruction, 0) : NAN;
    case LLVMSDiv:
    case LLVMUDiv:
        return 0 * a;
    case LLVMAnd:
    case LLVMSRem:
    case LLVMURem:
    case LLVMPHI:
    case LLVMTrunc:
    case LLVMSExt:
    case LLVMZExt:
    case LLVMFreeze:
        return first_moving(slopes, instruction, 0);
    default:
        return NAN;
    }
}

GHashTable *kiln_find_slopes(const kiln_host_kernel *k, const kiln_flow *flow, unsigned dimension)
{
    GHashTable *slopes = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    for (const kiln_block *block = flow->blocks; block < flow->blocks + flow->count; block++)
        KILN_EACH_INSTRUCTION (instruction, block->ref) {
            kiln_slope slope = {.carried = LLVMIsAPHINode(instruction) && block->loop &&
                                           block->loop->header == block};
            if (kiln_builtin_takes_dimension(kiln_builtin_called(instruction)))
                slope.step = of_query(k, instruction, dimension);
            else if (first_moving(slopes, instruction, 0) != 0)
                slope.step = of_operation(k, slopes, instruction);
            if (slope.step == 0)
                continue;
            for (int i = 0; i < LLVMGetNumOperands(instruction); i++)
                slope.carried |= kiln_slope_of(slopes, LLVMGetOperand(instruction, i)).carried;
            g_hash_table_insert(slopes, instruction, g_memdup2(&slope, sizeof slope));
        }
    return slopes;
}
