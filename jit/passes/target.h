/* The calls by which code asks what it is compiled for. */
#ifndef KILN_JIT_PASSES_TARGET_H
#define KILN_JIT_PASSES_TARGET_H

#include "jit/unit.h"

#define KILN_QUERY_TARGET "kiln_current_target"
#define KILN_QUERY_VERSION "kiln_target_version"

/* Variables must be in registers. */
kiln_status kiln_pass_drop_host_branches(kiln_unit *unit);
void kiln_pass_specialise_target(kiln_unit *unit);

#endif
