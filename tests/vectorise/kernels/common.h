/* Every kernel here takes the same arguments, so that one harness runs them all. */
#ifndef KILN_TESTS_VECTORISE_KERNELS_COMMON_H
#define KILN_TESTS_VECTORISE_KERNELS_COMMON_H

#include <kiln.h>
#include <stdint.h>

/* in holds INPUTS random words. out holds SLOTS words for each work-item, then SHARED more.
 * Both lie between pages that fault. n is N_VALUE, but the compiler does not know that. */
enum { INPUTS = 4096, SLOTS = 8, SHARED = 16, N_VALUE = 37, MAX_GROUP = 256 };

#define KERNEL(name) KILN_KERNEL void name(const uint32_t *in, uint32_t *out, int n)

#define ITEMS ((int)(kiln_global_size(0) * kiln_global_size(1) * kiln_global_size(2)))
#define ID                                                                                       \
    ((int)((kiln_global_id(2) * kiln_global_size(1) + kiln_global_id(1)) * kiln_global_size(0) + \
           kiln_global_id(0)))
#define GROUP ((int)(kiln_local_size(0) * kiln_local_size(1) * kiln_local_size(2)))
#define ME                                                                                   \
    ((int)((kiln_local_id(2) * kiln_local_size(1) + kiln_local_id(1)) * kiln_local_size(0) + \
           kiln_local_id(0)))

#define OUT(slot) out[(slot) * ITEMS + ID]
#define COUNTER(index) (&out[SLOTS * ITEMS + (index)])
#define MINE in[ID % INPUTS]

#endif
