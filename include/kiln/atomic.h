/* Atomics and fences in kernels, with an order and a scope. They work on 32- and 64-bit integers,
 * float and double in global or local memory, whether plain, volatile or _Atomic. */
#ifndef KILN_ATOMIC_H
#define KILN_ATOMIC_H

#include <kiln/types.h>
#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

/* C11's orders, with C11's numbers. */
typedef enum {
    KILN_ORDER_RELAXED = 0,
    KILN_ORDER_ACQUIRE = 2,
    KILN_ORDER_RELEASE = 3,
    KILN_ORDER_ACQ_REL = 4,
    KILN_ORDER_SEQ_CST = 5,
} kiln_order;

/* Whose accesses an operation is atomic with, and orders. The system includes the host. */
typedef enum {
    KILN_SCOPE_SUBGROUP,
    KILN_SCOPE_GROUP,
    KILN_SCOPE_DEVICE,
    KILN_SCOPE_SYSTEM,
} kiln_scope;

void kiln_atomic_fence(kiln_order order, kiln_scope scope);

/* The functions behind the macros below, such as kiln_atomic_fetch_max_u64. */
#define KILN_DECLARE_UPDATE(T, name) \
    T name(volatile void *pointer, T value, kiln_order order, kiln_scope scope);
#define KILN_DECLARE_ATOMICS(T, t)                                                            \
    T kiln_atomic_load_##t(const volatile void *pointer, kiln_order order, kiln_scope scope); \
    void kiln_atomic_store_##t(volatile void *pointer, T value, kiln_order order,             \
                               kiln_scope scope);                                             \
    bool kiln_atomic_compare_exchange_##t(volatile void *pointer, void *expected, T value,    \
                                          kiln_order order, kiln_scope scope);                \
    KILN_DECLARE_UPDATE(T, kiln_atomic_exchange_##t)                                          \
    KILN_DECLARE_UPDATE(T, kiln_atomic_fetch_add_##t)                                         \
    KILN_DECLARE_UPDATE(T, kiln_atomic_fetch_sub_##t)                                         \
    KILN_DECLARE_UPDATE(T, kiln_atomic_fetch_min_##t)                                         \
    KILN_DECLARE_UPDATE(T, kiln_atomic_fetch_max_##t)
#define KILN_DECLARE_BITWISE_ATOMICS(T, t)            \
    KILN_DECLARE_UPDATE(T, kiln_atomic_fetch_and_##t) \
    KILN_DECLARE_UPDATE(T, kiln_atomic_fetch_or_##t)  \
    KILN_DECLARE_UPDATE(T, kiln_atomic_fetch_xor_##t)
KILN_EACH_NUMBER(KILN_DECLARE_ATOMICS)
KILN_EACH_INTEGER(KILN_DECLARE_BITWISE_ATOMICS)

#ifdef __cplusplus
}
#else

#define kiln_atomic_load(pointer, order, scope) \
    KILN_FOR_NUMBER(*(pointer), kiln_atomic_load)(pointer, order, scope)
#define kiln_atomic_store(pointer, value, order, scope) \
    KILN_FOR_NUMBER(*(pointer), kiln_atomic_store)(pointer, value, order, scope)

/* Stores the value, and gives true, if *pointer has the bits of *expected. Otherwise it copies
 * *pointer to *expected. The array's size is negative if the two differ in size. */
#define kiln_atomic_compare_exchange(pointer, expected, value, order, scope)                       \
    KILN_FOR_NUMBER(*(pointer), kiln_atomic_compare_exchange)(                                     \
        ((void)sizeof(char[sizeof *(pointer) == sizeof *(expected) ? 1 : -1]), pointer), expected, \
        value, order, scope)

/* These give the old value. Integers wrap; the minimum and maximum pass over NaNs. */
#define kiln_atomic_exchange(pointer, value, order, scope) \
    KILN_FOR_NUMBER(*(pointer), kiln_atomic_exchange)(pointer, value, order, scope)
#define kiln_atomic_fetch_add(pointer, value, order, scope) \
    KILN_FOR_NUMBER(*(pointer), kiln_atomic_fetch_add)(pointer, value, order, scope)
#define kiln_atomic_fetch_sub(pointer, value, order, scope) \
    KILN_FOR_NUMBER(*(pointer), kiln_atomic_fetch_sub)(pointer, value, order, scope)
#define kiln_atomic_fetch_min(pointer, value, order, scope) \
    KILN_FOR_NUMBER(*(pointer), kiln_atomic_fetch_min)(pointer, value, order, scope)
#define kiln_atomic_fetch_max(pointer, value, order, scope) \
    KILN_FOR_NUMBER(*(pointer), kiln_atomic_fetch_max)(pointer, value, order, scope)
#define kiln_atomic_fetch_and(pointer, value, order, scope) \
    KILN_FOR_INTEGER(*(pointer), kiln_atomic_fetch_and)(pointer, value, order, scope)
#define kiln_atomic_fetch_or(pointer, value, order, scope) \
    KILN_FOR_INTEGER(*(pointer), kiln_atomic_fetch_or)(pointer, value, order, scope)
#define kiln_atomic_fetch_xor(pointer, value, order, scope) \
    KILN_FOR_INTEGER(*(pointer), kiln_atomic_fetch_xor)(pointer, value, order, scope)

/* Like kiln_atomic_add, these are relaxed and have the device's scope. */
#define kiln_atomic_sub(pointer, value) \
    kiln_atomic_fetch_sub(pointer, value, KILN_ORDER_RELAXED, KILN_SCOPE_DEVICE)
#define kiln_atomic_min(pointer, value) \
    kiln_atomic_fetch_min(pointer, value, KILN_ORDER_RELAXED, KILN_SCOPE_DEVICE)
#define kiln_atomic_max(pointer, value) \
    kiln_atomic_fetch_max(pointer, value, KILN_ORDER_RELAXED, KILN_SCOPE_DEVICE)
#define kiln_atomic_and(pointer, value) \
    kiln_atomic_fetch_and(pointer, value, KILN_ORDER_RELAXED, KILN_SCOPE_DEVICE)
#define kiln_atomic_or(pointer, value) \
    kiln_atomic_fetch_or(pointer, value, KILN_ORDER_RELAXED, KILN_SCOPE_DEVICE)
#define kiln_atomic_xor(pointer, value) \
    kiln_atomic_fetch_xor(pointer, value, KILN_ORDER_RELAXED, KILN_SCOPE_DEVICE)

#endif

#endif
