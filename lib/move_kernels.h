/* Copies and fills as launches, for a device whose streams run nothing but kernels. */
#ifndef KILN_LIB_MOVE_KERNELS_H
#define KILN_LIB_MOVE_KERNELS_H

#include "lib/driver.h"

/* What each work-item moves. A fill's pattern must divide it. */
enum { KILN_MOVE_BYTES = 16 };

/* Submits a launch that has the command's effect. */
kiln_status kiln_move_launch(kiln_queue *queue, const kiln_command *command,
                             const kiln_submit_desc *options);

#endif
