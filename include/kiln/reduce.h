/* Reductions inside kernels. OpenCL C may include this header by itself.
 *
 *   kiln_reduce_add(pointer, value)     kiln_reduce_and(pointer, value)
 *   kiln_reduce_min(pointer, value)     kiln_reduce_or(pointer, value)
 *   kiln_reduce_max(pointer, value)     kiln_reduce_xor(pointer, value)
 *
 * When the kernel ends, *pointer has been combined with every value, in no fixed order. Until then
 * the kernel must use it for that one operation alone. The pointer is any global one, to a 32- or
 * 64-bit integer or, for the first three, to a float or a double. Integers wrap. The minimum and
 * maximum pass over NaNs, as fmin and fmax do. */
#ifndef KILN_REDUCE_H
#define KILN_REDUCE_H

#ifdef __OPENCL_C_VERSION__
#define KILN_REDUCE_SPACE __global
#else
#define KILN_REDUCE_SPACE
#endif
typedef volatile KILN_REDUCE_SPACE void *kiln_reduce_pointer;

/* OpenCL C has no _Generic for functions, so there each also gets an overload. */
#ifdef __OPENCL_C_VERSION__
#define KILN_REDUCE_DECLARE(name, suffix, type)                                            \
    void name##_##suffix(kiln_reduce_pointer pointer, type value);                         \
    static inline __attribute__((overloadable)) void name(volatile __global type *pointer, \
                                                          type value)                      \
    {                                                                                      \
        name##_##suffix(pointer, value);                                                   \
    }
#else
#define KILN_REDUCE_DECLARE(name, suffix, type) \
    void name##_##suffix(kiln_reduce_pointer pointer, type value);
#endif
#define KILN_REDUCE_DECLARE_INTEGERS(name)   \
    KILN_REDUCE_DECLARE(name, i32, int)      \
    KILN_REDUCE_DECLARE(name, u32, unsigned) \
    KILN_REDUCE_DECLARE(name, i64, long)     \
    KILN_REDUCE_DECLARE(name, u64, unsigned long)
#define KILN_REDUCE_DECLARE_NUMBERS(name) \
    KILN_REDUCE_DECLARE_INTEGERS(name)    \
    KILN_REDUCE_DECLARE(name, f32, float) \
    KILN_REDUCE_DECLARE(name, f64, double)

#ifdef __cplusplus
extern "C" {
#endif

/* The functions behind the macros, such as kiln_reduce_max_u64. */
KILN_REDUCE_DECLARE_NUMBERS(kiln_reduce_add)
KILN_REDUCE_DECLARE_NUMBERS(kiln_reduce_min)
KILN_REDUCE_DECLARE_NUMBERS(kiln_reduce_max)
KILN_REDUCE_DECLARE_INTEGERS(kiln_reduce_and)
KILN_REDUCE_DECLARE_INTEGERS(kiln_reduce_or)
KILN_REDUCE_DECLARE_INTEGERS(kiln_reduce_xor)

#ifdef __cplusplus
}
#elif !defined(__OPENCL_C_VERSION__)

/* clang-format off */
#define KILN_REDUCE_INTEGERS(name) \
    int: name##_i32, unsigned: name##_u32, long: name##_i64, unsigned long: name##_u64, \
    long long: name##_i64, unsigned long long: name##_u64
#define KILN_REDUCE_NUMBERS(name) KILN_REDUCE_INTEGERS(name), float: name##_f32, double: name##_f64
/* clang-format on */
#define KILN_REDUCE(types, name, pointer, value) \
    __extension__ _Generic(*(pointer), types(name))(pointer, value)

#define kiln_reduce_add(pointer, value) \
    KILN_REDUCE(KILN_REDUCE_NUMBERS, kiln_reduce_add, pointer, value)
#define kiln_reduce_min(pointer, value) \
    KILN_REDUCE(KILN_REDUCE_NUMBERS, kiln_reduce_min, pointer, value)
#define kiln_reduce_max(pointer, value) \
    KILN_REDUCE(KILN_REDUCE_NUMBERS, kiln_reduce_max, pointer, value)
#define kiln_reduce_and(pointer, value) \
    KILN_REDUCE(KILN_REDUCE_INTEGERS, kiln_reduce_and, pointer, value)
#define kiln_reduce_or(pointer, value) \
    KILN_REDUCE(KILN_REDUCE_INTEGERS, kiln_reduce_or, pointer, value)
#define kiln_reduce_xor(pointer, value) \
    KILN_REDUCE(KILN_REDUCE_INTEGERS, kiln_reduce_xor, pointer, value)

#endif

#endif
