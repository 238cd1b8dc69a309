/* lld as a library: starting ld.lld would cost more than compiling most kernels. */
#ifndef KILN_JIT_TARGET_LINK_H
#define KILN_JIT_TARGET_LINK_H

#include <glib.h>

G_BEGIN_DECLS

#include "jit/unit.h"

/* Links one ELF object into a shared object, touching no disk. extra_args, which ends with NULL,
 * follows the object on lld's command line. It borrows descriptor 1: one thread only. */
kiln_status kiln_link_shared(kiln_unit *unit, LLVMMemoryBufferRef object,
                             const char *const *extra_args, kiln_bytes *out);

G_END_DECLS

#endif
