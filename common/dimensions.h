/* How a kernel learns its range's number of dimensions. Sizes show all but trailing ones of size 1,
 * so only a kernel that asks, launched over such a range, needs a variant that says. */
#ifndef KILN_COMMON_DIMENSIONS_H
#define KILN_COMMON_DIMENSIONS_H

/* Among a kernel's uses (kernel_info.h). */
enum { KILN_USES_DIMENSIONS = 1 << 16 };

/* Two bits of a variant's flags (job.h) hold that number, or 0. */
enum { KILN_VARIANT_DIMENSIONS_SHIFT = 10, KILN_VARIANT_DIMENSIONS_MASK = 3 };

#endif
