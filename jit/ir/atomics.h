/* Builds atomic instructions from the orders and scopes of kiln/atomic.h. */
#ifndef KILN_JIT_IR_ATOMICS_H
#define KILN_JIT_IR_ATOMICS_H

#include <llvm-c/Core.h>
#include <stdbool.h>

/* An order or a scope that is not a constant counts as the strongest. */
typedef struct {
    LLVMValueRef pointer, expected, value; /* NULL where the operation has none */
    LLVMValueRef order, scope;
    LLVMTypeRef type;
    bool is_signed;
} kiln_atomic;

/* name is "fence", "load", "store", "exchange", "compare_exchange" or one like "fetch_add". Gives
 * what C's function of that name does (anything, for void), or NULL if the type has no such one. */
LLVMValueRef kiln_atomic_build(LLVMBuilderRef builder, const char *name, const kiln_atomic *atomic);

/* Whether this declares one of kiln/atomic.h's functions. If so, gives the type it should have. */
LLVMTypeRef kiln_atomic_function_type(LLVMValueRef function);
/* Builds what such a function does with these arguments. */
LLVMValueRef kiln_atomic_build_function(LLVMBuilderRef builder, LLVMValueRef function,
                                        const LLVMValueRef *args);

#endif
