#ifndef KILN_JIT_PASSES_CONVERGENCE_H
#define KILN_JIT_PASSES_CONVERGENCE_H

#include "jit/unit.h"

/* Runs on inlined kernels, before their control flow is simplified. */
kiln_status kiln_pass_pin_loops(kiln_unit *unit);

#endif
