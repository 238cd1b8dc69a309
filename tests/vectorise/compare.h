/* Holds a kernel's results on a device, at several vector widths, against host C's. */
#ifndef KILN_TESTS_VECTORISE_COMPARE_H
#define KILN_TESTS_VECTORISE_COMPARE_H

#include <stddef.h>

typedef struct {
    size_t global[3], local[3];
} test_range;

typedef struct {
    const char *arch;              /* of the CPU, or NULL for the default device */
    unsigned width, subgroup_size; /* 0: the compiler's choice */
} test_variant;

/* Runs every kernel of the file, which uses kernels/common.h, over each range as each variant. */
void test_compare_with_host(const char *path, const test_range *ranges, size_t range_count,
                            const test_variant *variants, size_t variant_count);

#endif
