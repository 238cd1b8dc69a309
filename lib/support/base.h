/* Small things that every part of the runtime uses. */
#ifndef KILN_LIB_SUPPORT_BASE_H
#define KILN_LIB_SUPPORT_BASE_H

#include "common/error.h"

#include <stdatomic.h>

#define kiln_invalid(...) kiln_fail(KILN_ERROR_INVALID_ARGUMENT, __VA_ARGS__)
#define kiln_no_memory(what) kiln_fail(KILN_ERROR_OUT_OF_MEMORY, "no memory for %s", what)

/* Refuses a NULL parameter of a public function. */
#define KILN_REQUIRE(pointer)                                          \
    do {                                                               \
        if (!(pointer))                                                \
            return kiln_invalid("%s: %s is NULL", __func__, #pointer); \
    } while (0)

#define KILN_CONTAINER(pointer, type, member) \
    ((type *)(void *)((char *)(pointer) - offsetof(type, member)))

enum { KILN_CACHE_LINE = 64 };

/* Copies a caller's descriptor, which may be NULL, older or newer, into one of this version. */
kiln_status kiln_desc_read(void *to, size_t bytes, const void *from, const char *function);
#define KILN_READ_DESC(to, from) KILN_TRY(kiln_desc_read(&(to), sizeof(to), from, __func__))

static inline void kiln_ref(atomic_size_t *refs)
{
    atomic_fetch_add_explicit(refs, 1, memory_order_relaxed);
}

/* True if that was the last reference. */
static inline bool kiln_unref(atomic_size_t *refs)
{
    return atomic_fetch_sub_explicit(refs, 1, memory_order_acq_rel) == 1;
}

static inline uint64_t kiln_min(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static inline uint64_t kiln_max(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

static inline uint64_t kiln_divide_up(uint64_t value, uint64_t divisor)
{
    return (value + divisor - 1) / divisor;
}

static inline uint64_t kiln_round_up(uint64_t value, uint64_t multiple)
{
    return kiln_divide_up(value, multiple) * multiple;
}

static inline uint64_t kiln_volume(const uint64_t size[3])
{
    return size[0] * size[1] * size[2];
}

/* Appends to the text in a buffer, cutting it short where it does not fit. */
__attribute__((format(printf, 3, 4))) void kiln_append(char *text, size_t capacity,
                                                       const char *format, ...);

#endif
