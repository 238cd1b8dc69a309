#ifndef KILN_TESTS_CONFORMANCE_KERNELS_RANGES_H
#define KILN_TESTS_CONFORMANCE_KERNELS_RANGES_H

#include <stddef.h>

/* One more than a range can have. */
enum { ASKED_DIMS = 4 };

typedef struct {
    size_t global_id, global_size, local_id, local_size, group_id, group_count;
} position;

/* Adds x + 1000 y + 1000000 z + 1 to the work-item's own cell. It cannot see its group. */
void visit(unsigned *cells);
/* Writes ASKED_DIMS positions for each work-item. */
void locate(position *positions, unsigned *subgroup_size);

#endif
