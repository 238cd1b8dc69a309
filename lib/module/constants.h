/* Gathers the values that a launch wants compiled into its kernel. */
#ifndef KILN_LIB_MODULE_CONSTANTS_H
#define KILN_LIB_MODULE_CONSTANTS_H

#include "common/constants.h"
#include "common/job.h"

typedef struct {
    size_t size;
    char records[KILN_MAX_CONSTANT_BYTES];
} kiln_constants;

/* From checked arguments. Those that do not fit are left out. */
void kiln_constants_gather(const kiln_kernel_info *kernel, const kiln_arg *args,
                           kiln_constants *constants);

/* Leaves only those that have the same value in the other list. */
void kiln_constants_intersect(kiln_constants *constants, kiln_bytes other);

#endif
