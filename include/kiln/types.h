/* What the type-generic functions share: their six types, and the ways to combine two values. */
#ifndef KILN_TYPES_H
#define KILN_TYPES_H

#include <stdint.h>

/* Integers wrap. The minimum and maximum pass over NaNs, as fmin and fmax do. The last three are
 * for integers only. */
typedef enum {
    KILN_OP_ADD,
    KILN_OP_MUL,
    KILN_OP_MIN,
    KILN_OP_MAX,
    KILN_OP_AND,
    KILN_OP_OR,
    KILN_OP_XOR,
} kiln_op;

/* The rest is for Kiln's own headers. */

#ifdef __clang__
#define KILN_CONVERGENT __attribute__((convergent))
#else
#define KILN_CONVERGENT
#endif

#define KILN_EACH_INTEGER(X) X(int32_t, i32) X(uint32_t, u32) X(int64_t, i64) X(uint64_t, u64)
#define KILN_EACH_NUMBER(X) KILN_EACH_INTEGER(X) X(float, f32) X(double, f64)

/* The function name_i32, name_f64 or so on that suits an expression's type. */
/* clang-format off */
#define KILN_INTEGER_CASES(name) \
    int: name##_i32, unsigned: name##_u32, long: name##_i64, unsigned long: name##_u64, \
    long long: name##_i64, unsigned long long: name##_u64
#define KILN_FOR_INTEGER(like, name) __extension__ _Generic(like, KILN_INTEGER_CASES(name))
#define KILN_FOR_NUMBER(like, name) \
    __extension__ _Generic(like, KILN_INTEGER_CASES(name), float: name##_f32, double: name##_f64)
/* clang-format on */

#endif
