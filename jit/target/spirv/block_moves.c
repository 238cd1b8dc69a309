/* Turns memcpy, memmove and memset into loads and stores, as wide as their alignment allows.
 * SPIR-V has an instruction for the first only.
 *
 *   before:  call @llvm.memset(align 4 %p, i8 1, i64 8)      after:  store i32 0x01010101, %p
 *                                                                    store i32 0x01010101, (%p + 4)
 *
 * A long or variable length gives a loop. */
#include "jit/target/spirv/passes.h"

#include <string.h>

enum { MAX_WORD_BYTES = 8, MAX_UNROLLED_WORDS = 32 };

typedef struct {
    kiln_unit *unit;
    LLVMValueRef to, from; /* from is the word itself, for memset */
    LLVMValueRef words;
    unsigned word_bytes;
    bool may_overlap, is_volatile;
} block_move;

static bool copies(const block_move *move)
{
    return kiln_spirv_has_kind(move->from, LLVMPointerTypeKind);
}

static LLVMValueRef address(const block_move *move, LLVMValueRef base, LLVMValueRef index)
{
    return LLVMBuildInBoundsGEP2(
        move->unit->builder, kiln_spirv_int(move->unit, 8 * move->word_bytes), base, &index, 1, "");
}

static LLVMValueRef read_word(const block_move *move, LLVMValueRef index)
{
    if (!copies(move))
        return move->from;
    LLVMValueRef load =
        LLVMBuildLoad2(move->unit->builder, kiln_spirv_int(move->unit, 8 * move->word_bytes),
                       address(move, move->from, index), "");
    LLVMSetVolatile(load, move->is_volatile);
    return load;
}

static void write_word(const block_move *move, LLVMValueRef index, LLVMValueRef word)
{
    LLVMSetVolatile(LLVMBuildStore(move->unit->builder, word, address(move, move->to, index)),
                    move->is_volatile);
}

/* Reads everything before it writes anything, which serves memmove too. */
static void unroll(const block_move *move, unsigned count)
{
    LLVMValueRef words[MAX_UNROLLED_WORDS];
    for (unsigned i = 0; i < count; i++)
        words[i] = read_word(move, kiln_spirv_const(move->unit, 64, i));
    for (unsigned i = 0; i < count; i++)
        write_word(move, kiln_spirv_const(move->unit, 64, i), words[i]);
}

/* Counts down if the source lies below the destination. */
static LLVMValueRef safe_index(const block_move *move, LLVMValueRef step, LLVMValueRef steps_done)
{
    LLVMBuilderRef b = move->unit->builder;
    if (!move->may_overlap)
        return step;
    LLVMTypeRef generic = LLVMPointerTypeInContext(move->unit->context, 0);
    LLVMValueRef from = LLVMBuildPointerCast(b, move->from, generic, "");
    LLVMValueRef downwards =
        LLVMBuildICmp(b, LLVMIntULT, from, LLVMBuildPointerCast(b, move->to, generic, ""), "");
    return LLVMBuildSelect(b, downwards, LLVMBuildSub(b, move->words, steps_done, ""), step, "");
}

static void loop(block_move move)
{
    kiln_unit *unit = move.unit;
    LLVMBuilderRef b = unit->builder;
    LLVMValueRef args[] = {move.to, move.from, move.words};
    kiln_spirv_outline(unit, LLVMVoidTypeInContext(unit->context), args, G_N_ELEMENTS(args));
    move.to = args[0];
    move.from = args[1];
    move.words = args[2];

    LLVMBasicBlockRef start = LLVMGetInsertBlock(b);
    LLVMBasicBlockRef body = kiln_spirv_block(unit);
    LLVMBasicBlockRef end = kiln_spirv_block(unit);
    LLVMBuildCondBr(b, LLVMBuildIsNull(b, move.words, ""), end, body);

    LLVMPositionBuilderAtEnd(b, body);
    LLVMValueRef step = LLVMBuildPhi(b, LLVMTypeOf(move.words), "");
    LLVMValueRef next = LLVMBuildAdd(b, step, kiln_spirv_like(step, 1), "");
    LLVMAddIncoming(step, (LLVMValueRef[]){kiln_spirv_like(step, 0), next},
                    (LLVMBasicBlockRef[]){start, body}, 2);
    LLVMValueRef index = safe_index(&move, step, next);
    write_word(&move, index, read_word(&move, index));
    LLVMBuildCondBr(b, LLVMBuildICmp(b, LLVMIntEQ, next, move.words, ""), end, body);

    LLVMPositionBuilderAtEnd(b, end);
    LLVMBuildRetVoid(b);
}

static uint64_t alignment_of_argument(LLVMValueRef call, unsigned i)
{
    if (!kiln_spirv_has_kind(LLVMGetOperand(call, i), LLVMPointerTypeKind))
        return MAX_WORD_BYTES;
    unsigned kind = LLVMGetEnumAttributeKindForName("align", strlen("align"));
    LLVMAttributeRef align = LLVMGetCallSiteEnumAttribute(call, i + 1, kind);
    return align ? LLVMGetEnumAttributeValue(align) : 1;
}

static unsigned widest_word(LLVMValueRef call)
{
    LLVMValueRef length = LLVMIsAConstantInt(LLVMGetOperand(call, 2));
    uint64_t all = MAX_WORD_BYTES | alignment_of_argument(call, 0) |
                   alignment_of_argument(call, 1) | (length ? LLVMConstIntGetZExtValue(length) : 1);
    return all & -all;
}

static LLVMValueRef expand(kiln_unit *unit, LLVMValueRef call)
{
    if (!LLVMIsAMemIntrinsic(call))
        return NULL;
    LLVMBuilderRef b = unit->builder;
    block_move move = {
        .unit = unit,
        .to = LLVMGetOperand(call, 0),
        .from = LLVMGetOperand(call, 1),
        .word_bytes = widest_word(call),
        .may_overlap = LLVMIsAMemMoveInst(call),
        .is_volatile = !LLVMIsNull(LLVMGetOperand(call, 3)),
    };
    LLVMValueRef bytes = LLVMBuildZExt(b, LLVMGetOperand(call, 2), kiln_spirv_int(unit, 64), "");
    move.words =
        LLVMBuildLShr(b, bytes, kiln_spirv_like(bytes, __builtin_ctz(move.word_bytes)), "");
    if (!copies(&move)) {
        LLVMValueRef byte =
            LLVMBuildZExt(b, move.from, kiln_spirv_int(unit, 8 * move.word_bytes), "");
        int64_t ones = INT64_C(0x0101010101010101) >> (64 - 8 * move.word_bytes);
        move.from = LLVMBuildMul(b, byte, kiln_spirv_like(byte, ones), "");
    }
    if (LLVMIsAConstantInt(move.words) &&
        LLVMConstIntGetZExtValue(move.words) <= MAX_UNROLLED_WORDS)
        unroll(&move, LLVMConstIntGetZExtValue(move.words));
    else
        loop(move);
    return call;
}

kiln_status kiln_spirv_expand_block_moves(kiln_unit *unit)
{
    return kiln_spirv_rewrite(unit, expand) ? kiln_unit_run(unit, "always-inline") : KILN_OK;
}
