#ifndef KILN_JIT_TARGET_AMDGPU_DESCRIPTOR_H
#define KILN_JIT_TARGET_AMDGPU_DESCRIPTOR_H

#include "jit/unit.h"

/* Sets each entry's local and private bytes from its kernel descriptor in binary->code. The back
 * end has the last word on both: it spills, and it moves private arrays to local memory. */
kiln_status kiln_amdgpu_read_descriptors(const kiln_unit *unit, kiln_binary *binary);

#endif
