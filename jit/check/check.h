/* Code for the checking device (common/check_abi.h). */
#ifndef KILN_JIT_CHECK_CHECK_H
#define KILN_JIT_CHECK_CHECK_H

#include "jit/unit.h"

/* Takes normal form to normal form. It must come before anything that deletes or merges accesses.
 */
kiln_status kiln_check_instrument(kiln_unit *unit);

#endif
