/* Code object readers, executables and their symbols. */
#ifndef KILN_TESTS_DOUBLES_HSA_RUNTIME_EXECUTABLES_H
#define KILN_TESTS_DOUBLES_HSA_RUNTIME_EXECUTABLES_H

#include "tests/doubles/hsa/runtime/loader.h"

void executables_start(void);
void executables_stop(void);

/* The kernel of a frozen executable whose descriptor is there, or NULL. Needs the lock. */
const loaded_symbol *executables_find_kernel(uint64_t kernel_object);

#endif
