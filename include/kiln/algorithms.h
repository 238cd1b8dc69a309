/* Commands on whole arrays: reduce, scan and sort.
 *
 * The arrays are memory that the device's kernels can use, and may have any length. Like every
 * command these return at once, apart from compiling their kernels on first use.
 *
 * Errors: COMPILE, as for a launch. */
#ifndef KILN_ALGORITHMS_H
#define KILN_ALGORITHMS_H

#include <kiln/buffer.h>
#include <kiln/types.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum {
    KILN_INT32 = 1,
    KILN_UINT32,
    KILN_INT64,
    KILN_UINT64,
    KILN_FLOAT,
    KILN_DOUBLE,
} kiln_number_type;

/* Of what a pointer points to. */
#define KILN_TYPE_OF(pointer)            \
    __extension__ _Generic(*(pointer),   \
        int: KILN_INT32,                 \
        unsigned: KILN_UINT32,           \
        long: KILN_INT64,                \
        unsigned long: KILN_UINT64,      \
        long long: KILN_INT64,           \
        unsigned long long: KILN_UINT64, \
        float: KILN_FLOAT,               \
        double: KILN_DOUBLE)

/* Sets count results to the operation's identity, so that the reductions of the next kernel replace
 * their old values. As with kiln_fill, they may lie in any memory. For the minimum of reals the
 * identity is infinity. */
kiln_status kiln_reduce_reset(kiln_queue *queue, void *results, size_t count, kiln_number_type type,
                              kiln_op operation, const kiln_submit_desc *desc);

typedef struct {
    size_t struct_size;
    kiln_events after;
    kiln_event **event;
    kiln_op operation;
    bool accumulate; /* the result's old value counts too */
    bool exact;      /* a sum of reals is rounded only once, as in <kiln/exact.h> */
    char reserved[2];
} kiln_reduce_desc;

/* Combines the values, by any operation but KILN_OP_MUL. The result has their type, and may also
 * lie in ordinary host memory. */
kiln_status kiln_reduce(kiln_queue *queue, void *result, const void *values, size_t count,
                        kiln_number_type type, const kiln_reduce_desc *desc);

typedef struct {
    size_t struct_size;
    kiln_events after;
    kiln_event **event;
    const void *initial; /* copied at submission. Default: the operation's identity */
    kiln_op operation;
    bool exclusive; /* to[i] leaves out from[i] */
    char reserved[3];
} kiln_scan_desc;

/* to[i] becomes the combination of the initial value and from[0] to from[i]. The two arrays may be
 * the same, but must not partly overlap. */
kiln_status kiln_scan(kiln_queue *queue, void *to, const void *from, size_t count,
                      kiln_number_type type, const kiln_scan_desc *desc);

typedef struct {
    size_t struct_size;
    kiln_events after;
    kiln_event **event;
    void *values;       /* if set, one for each key, which moves with it */
    size_t value_bytes; /* the size of each */
    bool descending;
    char reserved[7];
} kiln_sort_desc;

/* Sorts in place; equal keys keep their order. Reals are in IEEE's total order: -0 precedes 0, and
 * a NaN lies beyond the infinity of its sign. It borrows as much device memory as it sorts. */
kiln_status kiln_sort(kiln_queue *queue, void *keys, size_t count, kiln_number_type type,
                      const kiln_sort_desc *desc);

/* ---- The same on whole buffers, which order them. For part of one, take a slice. */

/* The result is the first element of its buffer. */
kiln_status kiln_buffer_reduce(kiln_queue *queue, kiln_buffer *result, kiln_buffer *values,
                               kiln_number_type type, const kiln_reduce_desc *desc);
/* to may be longer than from. */
kiln_status kiln_buffer_scan(kiln_queue *queue, kiln_buffer *to, kiln_buffer *from,
                             kiln_number_type type, const kiln_scan_desc *desc);
/* values, which may be NULL, stands for desc's, and holds value_bytes for each key. */
kiln_status kiln_buffer_sort(kiln_queue *queue, kiln_buffer *keys, kiln_buffer *values,
                             kiln_number_type type, const kiln_sort_desc *desc);

#ifdef __cplusplus
}
#endif

#endif
