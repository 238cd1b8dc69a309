/* Builds arithmetic on integers that are held as 64-bit limbs. */
#ifndef KILN_JIT_TARGET_SPIRV_LIMBS_H
#define KILN_JIT_TARGET_SPIRV_LIMBS_H

#include "jit/target/spirv/build.h"

enum { KILN_LIMB_BITS = 64, KILN_MAX_LIMBS = 64 };

typedef struct {
    unsigned count;
    LLVMValueRef limb[KILN_MAX_LIMBS]; /* the lowest first */
} kiln_limbs;

static inline unsigned kiln_limbs_needed(unsigned bits)
{
    return (bits + KILN_LIMB_BITS - 1) / KILN_LIMB_BITS;
}

/* Takes the low bits of x, and extends them to count limbs with zeros or with their sign. */
void kiln_limbs_extend(kiln_unit *unit, kiln_limbs *x, unsigned bits, unsigned count,
                       bool is_signed);

/* x = x OPCODE y, for any integer opcode. Division takes single limbs only. */
void kiln_limbs_apply(kiln_unit *unit, LLVMOpcode opcode, kiln_limbs *x, const kiln_limbs *y);

LLVMValueRef kiln_limbs_compare(kiln_unit *unit, LLVMIntPredicate predicate, const kiln_limbs *x,
                                const kiln_limbs *y);

#endif
