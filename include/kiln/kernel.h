/* What kernels can call. Kiln's compiler supplies these functions and libkiln does not, so a
 * kernel built without kiln-cc fails to link rather than running once on the host. */
#ifndef KILN_KERNEL_H
#define KILN_KERNEL_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

#define KILN_KERNEL __attribute__((annotate("kiln.kernel"), noinline))
/* One per work-group, uninitialised; allowed in helpers too. */
#define KILN_LOCAL static __attribute__((annotate("kiln.local")))

/* These two go before a kernel's parameter. KILN_LOCAL_PARAM makes a pointer stand for local
 * memory, which the launch sizes with kiln_local. KILN_CONSTANT has the kernel compiled for the
 * value that it is given; one that keeps changing becomes an ordinary argument again. */
#ifdef __clang__
#define KILN_LOCAL_PARAM __attribute__((annotate("kiln.local")))
#define KILN_CONSTANT __attribute__((annotate("kiln.constant")))
#else
#define KILN_LOCAL_PARAM
#define KILN_CONSTANT
#endif

/* Beyond the range's dims, ids are 0 and sizes are 1. */
size_t kiln_global_id(unsigned dim);
size_t kiln_global_size(unsigned dim);
size_t kiln_local_id(unsigned dim);
size_t kiln_local_size(unsigned dim);
size_t kiln_group_id(unsigned dim);
size_t kiln_group_count(unsigned dim);
unsigned kiln_subgroup_size(void);

/* Orders the group's local and global accesses. At run time all its items reach it, or none. */
#ifdef __clang__
__attribute__((convergent)) /* or an optimiser may give each side of a branch its own copy */
#endif
void kiln_barrier(void);

/* Relaxed, on global or local memory; they give the old value. Integers wrap. */
int kiln_atomic_add_i32(volatile void *pointer, int value);
long long kiln_atomic_add_i64(volatile void *pointer, long long value);
float kiln_atomic_add_f32(volatile void *pointer, float value);
double kiln_atomic_add_f64(volatile void *pointer, double value);

#ifdef __cplusplus
}
#else

/* These give kiln_atomic_add's result the pointee's own type. */
static inline unsigned kiln_atomic_add_uint(volatile void *pointer, unsigned value)
{
    return (unsigned)kiln_atomic_add_i32(pointer, (int)value);
}

static inline long kiln_atomic_add_long(volatile void *pointer, long value)
{
    return (long)kiln_atomic_add_i64(pointer, value);
}

static inline unsigned long kiln_atomic_add_ulong(volatile void *pointer, unsigned long value)
{
    return (unsigned long)kiln_atomic_add_i64(pointer, (long long)value);
}

static inline unsigned long long kiln_atomic_add_ullong(volatile void *pointer,
                                                        unsigned long long value)
{
    return (unsigned long long)kiln_atomic_add_i64(pointer, (long long)value);
}

/* For 32- and 64-bit integers, float and double, whether plain, volatile or _Atomic. */
#define kiln_atomic_add(pointer, value)             \
    __extension__ _Generic(*(pointer),              \
        int: kiln_atomic_add_i32,                   \
        unsigned: kiln_atomic_add_uint,             \
        long: kiln_atomic_add_long,                 \
        unsigned long: kiln_atomic_add_ulong,       \
        long long: kiln_atomic_add_i64,             \
        unsigned long long: kiln_atomic_add_ullong, \
        float: kiln_atomic_add_f32,                 \
        double: kiln_atomic_add_f64)(pointer, value)

#endif

#endif
