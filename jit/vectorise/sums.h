/* An address as a pointer plus scaled values plus a constant, which shows how far apart two are.
 *
 *   &p[4 * i + 1]   is   p + 16 * sext(i) + 4,   if the arithmetic cannot wrap */
#ifndef KILN_JIT_VECTORISE_SUMS_H
#define KILN_JIT_VECTORISE_SUMS_H

#include <llvm-c/Target.h>
#include <stdbool.h>

enum { KILN_MAX_TERMS = 8 };

typedef struct {
    LLVMValueRef value;
    bool is_signed; /* how it is extended to 64 bits */
    int64_t scale;
} kiln_term;

typedef struct {
    LLVMValueRef pointer;
    kiln_term terms[KILN_MAX_TERMS];
    unsigned count;
    int64_t offset;
} kiln_sum;

kiln_sum kiln_sum_of(LLVMTargetDataRef layout, LLVMValueRef address);
/* Whether the two differ only in their constants. */
bool kiln_sums_are_parallel(const kiln_sum *a, const kiln_sum *b);

#endif
