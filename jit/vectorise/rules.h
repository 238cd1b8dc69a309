/* When an instruction's result is linear in the lane. The analysis asks for the stride, and
 * linear.c emits the base and the test for the same rule. */
#ifndef KILN_JIT_VECTORISE_RULES_H
#define KILN_JIT_VECTORISE_RULES_H

#include "jit/vectorise/shapes.h"

typedef enum {
    KILN_RULE_NONE,
    KILN_RULE_SAME,       /* the same instruction, on the operands' bases */
    KILN_RULE_ARITHMETIC, /* the same operation, on their 64-bit bases */
    KILN_RULE_KEEP,       /* the base of the operand */
    /* The rest hold only if their test does. */
    KILN_RULE_EXTEND,    /* the lanes do not wrap */
    KILN_RULE_COMPARE,   /* the first and last lanes agree */
    KILN_RULE_UNEQUAL,   /* no lane is equal */
    KILN_RULE_CLAMP,     /* min, max or abs leaves every lane alone */
    KILN_RULE_CHOOSE,    /* select takes its strided operand */
    KILN_RULE_SHIFT,     /* the lanes do not wrap, and stay evenly spaced or become equal */
    KILN_RULE_QUOTIENT,  /* the lanes lie between two multiples of the divisor */
    KILN_RULE_REMAINDER, /* the same */
    KILN_RULE_LOW_BITS,  /* the same, for the power of two above a mask */
    KILN_RULE_HIGH_BITS, /* the lanes differ only below the bits of a mask */
    /* These test the lanes themselves, whatever the operands' shapes. */
    KILN_RULE_HINT,  /* the loaded lanes have the stride that the metadata suggests */
    KILN_RULE_USUAL, /* no lane's condition leads to a cold block */
} kiln_rule_kind;

typedef struct {
    kiln_rule_kind kind;
    int64_t stride;
    bool wide;
    bool tested;
    bool is_signed;
    unsigned operand; /* the strided one, or the cold successor */
} kiln_rule;

/* Not for phis or terminators. */
kiln_rule kiln_rule_for(const kiln_shapes *shapes, LLVMValueRef instruction);

/* Whether it loads or stores with no ordering, and need not happen once for each lane. */
bool kiln_is_plain_access(LLVMValueRef instruction);
LLVMValueRef kiln_access_address(LLVMValueRef access);
LLVMTypeRef kiln_access_type(LLVMValueRef access);
bool kiln_is_division(LLVMValueRef instruction);

#endif
