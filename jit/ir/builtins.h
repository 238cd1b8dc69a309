/* The vocabulary of normal form (docs/ir.md): kernels, built-ins and address spaces. */
#ifndef KILN_JIT_IR_BUILTINS_H
#define KILN_JIT_IR_BUILTINS_H

#include <llvm-c/Core.h>
#include <stdbool.h>

#define KILN_KERNEL_ATTRIBUTE "kiln-kernel"
#define KILN_MATH_PREFIX "kiln.math."

enum { KILN_SPACE_GENERIC = 0, KILN_SPACE_LOCAL = 3 };

typedef enum {
    KILN_BUILTIN_NONE,
    /* i64 (i32 dimension) */
    KILN_BUILTIN_GLOBAL_ID,
    KILN_BUILTIN_GLOBAL_SIZE,
    KILN_BUILTIN_LOCAL_ID,
    KILN_BUILTIN_LOCAL_SIZE,
    KILN_BUILTIN_GROUP_ID,
    KILN_BUILTIN_GROUP_COUNT,
    /* i32 () */
    KILN_BUILTIN_SUBGROUP_SIZE,
    KILN_BUILTIN_FLAT_DIMENSIONS, /* see common/dimensions.h */
    /* void () */
    KILN_BUILTIN_BARRIER,
    /* i32 () */
    KILN_BUILTIN_SUBGROUP_ID,
    KILN_BUILTIN_SUBGROUP_LANE,
    /* The exchanges, which a sub-group's active lanes make together. */
    KILN_BUILTIN_SUBGROUP_BALLOT,     /* i64 (i1) */
    KILN_BUILTIN_SUBGROUP_SHUFFLE_32, /* i32 (i32, i32 lane) */
    KILN_BUILTIN_SUBGROUP_SHUFFLE_64, /* i64 (i64, i32 lane) */
    KILN_BUILTIN_SUBGROUP_BARRIER,    /* void () */
} kiln_builtin;

bool kiln_is_kernel(LLVMValueRef function);
void kiln_set_kernel(LLVMValueRef function, bool kernel);
/* Whether a value points into address space 3. */
bool kiln_is_local(LLVMValueRef value);
/* The scope that an atomic on that pointer needs, for LLVM's builders. */
unsigned kiln_atomic_scope(LLVMValueRef pointer);

const char *kiln_builtin_name(kiln_builtin builtin);
kiln_builtin kiln_builtin_named(const char *name);
/* Which built-in value calls, if any. */
kiln_builtin kiln_builtin_called(LLVMValueRef value);
bool kiln_is_barrier(LLVMValueRef instruction);
bool kiln_has_barriers(LLVMValueRef function);
LLVMValueRef kiln_build_barrier(LLVMBuilderRef builder);
bool kiln_is_exchange(kiln_builtin builtin);
bool kiln_builtin_takes_dimension(kiln_builtin builtin);
/* The dimension that a query asks about. For targets, where it is a constant below 3. */
unsigned kiln_builtin_dimension(LLVMValueRef call);

/* Says that a declaration's result depends on its arguments alone. */
void kiln_declare_pure(LLVMValueRef function);
/* Says that it matters which work-items call a declaration together. */
void kiln_declare_convergent(LLVMValueRef function);

/* The C name, such as "sinf", of the math function that value calls; or NULL. */
const char *kiln_math_called(LLVMValueRef value);

#endif
