/* The numbers and arrays that the algorithms are given. function is the public one. */
#ifndef KILN_LIB_ALGORITHMS_ARRAYS_H
#define KILN_LIB_ALGORITHMS_ARRAYS_H

#include "lib/queue/queue.h"

typedef union {
    uint32_t u32;
    uint64_t u64;
    float f32;
    double f64;
} kiln_number;

kiln_status kiln_number_check(const char *function, kiln_number_type type, kiln_op operation);
size_t kiln_number_bytes(kiln_number_type type);
const char *kiln_number_suffix(kiln_number_type type);
kiln_number kiln_number_identity(kiln_number_type type, kiln_op operation);

static inline bool kiln_number_is_real(kiln_number_type type)
{
    return type == KILN_FLOAT || type == KILN_DOUBLE;
}

typedef struct {
    const char *name; /* of the parameter */
    const void *start;
    size_t count, element_bytes, alignment;
} kiln_array;

static inline kiln_array kiln_array_of(const char *name, const void *start, size_t count,
                                       kiln_number_type type)
{
    return (kiln_array){name, start, count, kiln_number_bytes(type), kiln_number_bytes(type)};
}

/* Refuses an array that the queue's kernels cannot use whole. */
kiln_status kiln_array_check(const char *function, const kiln_queue *queue, kiln_array array);
kiln_status kiln_arrays_check_apart(const char *function, kiln_array a, kiln_array b);

#endif
