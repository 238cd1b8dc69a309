/* Copies and fills as launches: any, for a device whose streams run nothing but kernels, and
 * strided copies for every device. */
#ifndef KILN_LIB_MEMORY_MOVE_KERNELS_H
#define KILN_LIB_MEMORY_MOVE_KERNELS_H

#include "lib/driver.h"

/* What each work-item moves. A fill's pattern must divide it. */
enum { KILN_MOVE_BYTES = 16 };

/* Builds a launch that has the command's effect. */
kiln_status kiln_move_build(kiln_queue *queue, const kiln_command *command, kiln_events after,
                            kiln_event **event);

#endif
