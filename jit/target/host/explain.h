#ifndef KILN_JIT_TARGET_HOST_EXPLAIN_H
#define KILN_JIT_TARGET_HOST_EXPLAIN_H

#include "jit/target/host/host.h"

/* For a region whose width is chosen, and whose function is still scalar. */
void kiln_host_explain(const kiln_host_kernel *k, const char *kernel, const kiln_region *region,
                       kiln_vector_options options);

#endif
