/* Leaves only integers of 8, 16, 32 and 64 bits, and i1 as a truth value. The back end rounds
 * other widths up without masking, and aborts beyond 64.
 *
 *   before:  %s = add i24 %x, %y      after:  %t = add i64 %x, %y
 *                                             %s = and i64 %t, 0xffffff
 *
 * Such an integer becomes 64-bit limbs whose spare bits are zero. Intrinsics, switches and what
 * wide_integers.c expands must be gone, addresses computed in i64, and blocks in order. */
#include "jit/ir/shim.h"
#include "jit/target/spirv/limbs.h"
#include "jit/target/spirv/passes.h"

typedef struct {
    kiln_unit *unit;
    GHashTable *limbs;   /* of each odd integer seen so far */
    GPtrArray *replaced; /* instructions, kept until nothing needs their limbs */
} legaliser;

static unsigned width(LLVMValueRef value)
{
    return kiln_spirv_has_kind(value, LLVMIntegerTypeKind) ? LLVMGetIntTypeWidth(LLVMTypeOf(value))
                                                           : 0;
}

static bool is_odd(LLVMValueRef value)
{
    return width(value) > 1 && !kiln_spirv_is_plain(LLVMTypeOf(value));
}

/* A truth value has no size and no order. */
static bool needs_number(LLVMOpcode opcode)
{
    return opcode != LLVMAnd && opcode != LLVMOr && opcode != LLVMXor && opcode != LLVMSelect &&
           opcode != LLVMPHI && opcode != LLVMZExt && opcode != LLVMSExt;
}

static bool is_illegal(LLVMValueRef instruction)
{
    LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
    if (!LLVMIsABinaryOperator(instruction) && !LLVMIsACastInst(instruction) &&
        opcode != LLVMICmp && opcode != LLVMSelect && opcode != LLVMPHI && opcode != LLVMLoad &&
        opcode != LLVMStore)
        return false;
    LLVMValueRef subject = opcode == LLVMLoad ? instruction : LLVMGetOperand(instruction, 0);
    if (width(subject) == 1 && needs_number(opcode))
        return true;
    if (width(instruction) == 1 && (opcode == LLVMFPToSI || opcode == LLVMFPToUI))
        return true;
    return is_odd(instruction) || is_odd(subject);
}

static kiln_limbs limbs_of(const legaliser *self, LLVMValueRef value, bool is_signed)
{
    LLVMBuilderRef b = self->unit->builder;
    LLVMTypeRef limb = kiln_spirv_int(self->unit, KILN_LIMB_BITS);
    kiln_limbs x = {.count = kiln_limbs_needed(width(value))};
    const LLVMValueRef *known = g_hash_table_lookup(self->limbs, value);
    for (unsigned i = 0; i < x.count; i++) {
        /* What is not known is a legal integer, or a constant that the builder folds. */
        LLVMValueRef by = kiln_spirv_like(value, (int64_t)i * KILN_LIMB_BITS);
        x.limb[i] = known ? known[i]
                          : LLVMBuildIntCast2(b, LLVMBuildLShr(b, value, by, ""), limb, false, "");
    }
    if (is_signed)
        kiln_limbs_extend(self->unit, &x, width(value), x.count, true);
    return x;
}

static kiln_limbs operand(const legaliser *self, LLVMValueRef user, unsigned i, bool is_signed)
{
    return limbs_of(self, LLVMGetOperand(user, i), is_signed);
}

static void remember(legaliser *self, LLVMValueRef instruction, const kiln_limbs *x)
{
    g_hash_table_insert(self->limbs, instruction,
                        g_memdup2((const void *)x->limb, x->count * sizeof(LLVMValueRef)));
}

/* Makes the low bits of x the instruction's result. */
static void define(legaliser *self, LLVMValueRef instruction, kiln_limbs *x)
{
    kiln_limbs_extend(self->unit, x, width(instruction), kiln_limbs_needed(width(instruction)),
                      false);
    if (is_odd(instruction))
        remember(self, instruction, x);
    else
        LLVMReplaceAllUsesWith(instruction, LLVMBuildTrunc(self->unit->builder, x->limb[0],
                                                           LLVMTypeOf(instruction), ""));
}

/* The size of the next access, with so many bytes to go. None crosses from one limb to another. */
static unsigned piece_bytes(unsigned remaining)
{
    return 1U << g_bit_nth_msf(MIN(remaining, 8), -1);
}

static void load(legaliser *self, LLVMValueRef instruction)
{
    kiln_unit *unit = self->unit;
    unsigned bytes = (width(instruction) + 7) / 8;
    kiln_limbs x = {.count = kiln_limbs_needed(width(instruction))};
    for (unsigned at = 0; at < bytes; at += piece_bytes(bytes - at)) {
        LLVMTypeRef type = kiln_spirv_int(unit, 8 * piece_bytes(bytes - at));
        LLVMValueRef piece = kiln_spirv_load_part(unit, instruction, at, type);
        piece = LLVMBuildZExt(unit->builder, piece, kiln_spirv_int(unit, KILN_LIMB_BITS), "");
        piece = LLVMBuildShl(unit->builder, piece, kiln_spirv_like(piece, at % 8 * 8L), "");
        x.limb[at / 8] = at % 8 ? LLVMBuildOr(unit->builder, x.limb[at / 8], piece, "") : piece;
    }
    define(self, instruction, &x);
}

static void store(legaliser *self, LLVMValueRef instruction)
{
    kiln_unit *unit = self->unit;
    unsigned bytes = (width(LLVMGetOperand(instruction, 0)) + 7) / 8;
    kiln_limbs x = operand(self, instruction, 0, false);
    for (unsigned at = 0; at < bytes; at += piece_bytes(bytes - at)) {
        LLVMTypeRef type = kiln_spirv_int(unit, 8 * piece_bytes(bytes - at));
        LLVMValueRef piece = x.limb[at / 8];
        piece = LLVMBuildLShr(unit->builder, piece, kiln_spirv_like(piece, at % 8 * 8L), "");
        kiln_spirv_store_part(unit, instruction, at,
                              LLVMBuildTrunc(unit->builder, piece, type, ""));
    }
}

static void cast(legaliser *self, LLVMValueRef instruction, LLVMOpcode opcode)
{
    LLVMBuilderRef b = self->unit->builder;
    LLVMValueRef from = LLVMGetOperand(instruction, 0);
    kiln_limbs x = {.count = 1};
    if (width(from))
        x = limbs_of(self, from, opcode == LLVMSIToFP);
    else
        x.limb[0] = LLVMBuildCast(b, opcode, from, kiln_spirv_int(self->unit, KILN_LIMB_BITS), "");
    if (opcode == LLVMZExt || opcode == LLVMSExt)
        kiln_limbs_extend(self->unit, &x, width(from), kiln_limbs_needed(width(instruction)),
                          opcode == LLVMSExt);
    if (width(instruction))
        define(self, instruction, &x);
    else
        LLVMReplaceAllUsesWith(instruction,
                               LLVMBuildCast(b, opcode, x.limb[0], LLVMTypeOf(instruction), ""));
}

static void binary(legaliser *self, LLVMValueRef instruction, LLVMOpcode opcode)
{
    bool divides = opcode == LLVMSDiv || opcode == LLVMSRem;
    kiln_limbs x = operand(self, instruction, 0, divides || opcode == LLVMAShr);
    kiln_limbs y = operand(self, instruction, 1, divides);
    kiln_limbs_apply(self->unit, opcode, &x, &y);
    define(self, instruction, &x);
}

static void compare(legaliser *self, LLVMValueRef instruction)
{
    LLVMIntPredicate predicate = LLVMGetICmpPredicate(instruction);
    kiln_limbs x = operand(self, instruction, 0, predicate >= LLVMIntSGT);
    kiln_limbs y = operand(self, instruction, 1, predicate >= LLVMIntSGT);
    LLVMReplaceAllUsesWith(instruction, kiln_limbs_compare(self->unit, predicate, &x, &y));
}

static void choose(legaliser *self, LLVMValueRef instruction)
{
    kiln_limbs x = operand(self, instruction, 1, false);
    kiln_limbs y = operand(self, instruction, 2, false);
    for (unsigned i = 0; i < x.count; i++)
        x.limb[i] = LLVMBuildSelect(self->unit->builder, LLVMGetOperand(instruction, 0), x.limb[i],
                                    y.limb[i], "");
    remember(self, instruction, &x);
}

static void begin_phi(legaliser *self, LLVMValueRef phi)
{
    kiln_limbs x = {.count = kiln_limbs_needed(width(phi))};
    for (unsigned i = 0; i < x.count; i++)
        x.limb[i] =
            LLVMBuildPhi(self->unit->builder, kiln_spirv_int(self->unit, KILN_LIMB_BITS), "");
    remember(self, phi, &x);
}

static void finish_phi(legaliser *self, LLVMValueRef phi)
{
    kiln_limbs x = limbs_of(self, phi, false);
    for (unsigned edge = 0; edge < LLVMCountIncoming(phi); edge++) {
        LLVMBasicBlockRef from = LLVMGetIncomingBlock(phi, edge);
        kiln_limbs incoming = operand(self, phi, edge, false);
        for (unsigned i = 0; i < x.count; i++)
            LLVMAddIncoming(x.limb[i], &incoming.limb[i], &from, 1);
    }
}

static void legalise(legaliser *self, LLVMValueRef instruction)
{
    LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
    LLVMPositionBuilderBefore(self->unit->builder, instruction);
    if (opcode == LLVMLoad)
        load(self, instruction);
    else if (opcode == LLVMStore)
        store(self, instruction);
    else if (opcode == LLVMICmp)
        compare(self, instruction);
    else if (opcode == LLVMSelect)
        choose(self, instruction);
    else if (opcode == LLVMPHI)
        begin_phi(self, instruction);
    else if (LLVMIsACastInst(instruction))
        cast(self, instruction, opcode);
    else
        binary(self, instruction, opcode);
    g_ptr_array_add(self->replaced, instruction);
}

static kiln_status legalise_kernel(kiln_unit *unit, LLVMValueRef kernel)
{
    g_autoptr(GHashTable) limbs = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autoptr(GPtrArray) replaced = g_ptr_array_new();
    legaliser self = {unit, limbs, replaced};
    KILN_EACH_INSTRUCTION_IN (instruction, kernel) {
        if (kiln_limbs_needed(width(instruction)) > KILN_MAX_LIMBS)
            return kiln_spirv_refuse(unit, kernel,
                                     "it needs an integer of %u bits; the limit is %u",
                                     width(instruction), KILN_MAX_LIMBS * KILN_LIMB_BITS);
        if (is_illegal(instruction))
            legalise(&self, instruction);
    }
    for (unsigned i = 0; i < replaced->len; i++)
        if (LLVMIsAPHINode(replaced->pdata[i]))
            finish_phi(&self, replaced->pdata[i]);
    for (unsigned i = 0; i < replaced->len; i++)
        kiln_ir_replace(replaced->pdata[i], LLVMGetPoison(LLVMTypeOf(replaced->pdata[i])));
    return replaced->len ? kiln_unit_run_on(unit, kernel, "instsimplify,dce") : KILN_OK;
}

kiln_status kiln_spirv_legalise_integers(kiln_unit *unit)
{
    kiln_ir_unfold_constants(unit->module);
    KILN_EACH_FUNCTION (function, unit->module)
        if (!LLVMIsDeclaration(function))
            KILN_TRY(legalise_kernel(unit, function));
    return KILN_OK;
}
