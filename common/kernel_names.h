/* Finds C++ kernels by the names that people type. */
#ifndef KILN_COMMON_KERNEL_NAMES_H
#define KILN_COMMON_KERNEL_NAMES_H

#include "common/job.h"

/* The name of the one kernel that this stands for, or else the same name. Blanks do not count, and
 * template arguments or parameters may be left out if that leaves no doubt. */
const char *kiln_kernel_name_in_full(const kiln_prepared *prepared, const char *name);

#endif
