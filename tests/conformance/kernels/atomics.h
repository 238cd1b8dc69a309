#ifndef KILN_TESTS_CONFORMANCE_KERNELS_ATOMICS_H
#define KILN_TESTS_CONFORMANCE_KERNELS_ATOMICS_H

#include <stdatomic.h>
#include <stdint.h>

enum { ATOMIC_GROUP = 50, ATOMIC_GROUPS = 12, ATOMIC_ITEMS = ATOMIC_GROUP * ATOMIC_GROUPS };
enum { HALF_OF_ITEMS = ATOMIC_ITEMS / 2 };

/* Work-item i offers this: all differ, and half are negative or, if unsigned, huge. */
#define OFFER(T, i) ((T)((int)(i) * 7 % ATOMIC_ITEMS - HALF_OF_ITEMS))

/* last gets each offer in turn, and handed_on the values that it had. */
#define CELLS(T)                                                                          \
    struct {                                                                              \
        T sum, difference, least, greatest, last, handed_on, swapped_sum, stored, loaded; \
    }
typedef struct {
    CELLS(int32_t) i32;
    CELLS(uint32_t) u32;
    CELLS(int64_t) i64;
    CELLS(uint64_t) u64;
    CELLS(float) f32;
    CELLS(double) f64;
    uint32_t cleared, toggled;
    int64_t set;
    float sum_of_group_maxima;
} every_cell;
void update_every_cell(every_cell *cells, int order);

typedef struct {
    atomic_int tickets, winners;
    atomic_ullong sum;
    atomic_uchar bytes[4];
    atomic_short halves[2];
    _Atomic double real;
    atomic_flag flag;
    _Atomic(int *) cursor;
    int parts[ATOMIC_GROUPS], total_of_parts;
} standard_cells;
/* The last group to finish adds up what all have published. */
void use_stdatomic(standard_cells *cells);

#endif
