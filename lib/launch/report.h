/* Lends kernels that print or assert the memory for their reports (common/report.h). */
#ifndef KILN_LIB_LAUNCH_REPORT_H
#define KILN_LIB_LAUNCH_REPORT_H

#include "lib/queue/event.h"

static inline bool kiln_command_reports(const kiln_command *command)
{
    return command->kind == KILN_COMMAND_LAUNCH &&
           (command->launch.program->info->uses & KILN_USES_REPORT);
}

static inline bool kiln_command_prints(const kiln_command *command)
{
    return command->kind == KILN_COMMAND_LAUNCH &&
           (command->launch.program->info->uses & KILN_USES_PRINT);
}

/* Sets memory aside before the kernel's first launch on the device, so that lending cannot fail. */
kiln_status kiln_reports_reserve(kiln_device *device, const kiln_kernel_info *kernel);
void kiln_reports_destroy(kiln_device *device);

/* Gives a launch that is about to start its report. False means that it must wait for one. */
bool kiln_report_lend(kiln_event *event);

/* Prints what a launch that has ended left in its report, and fails the outcome if an assertion
 * did. Gives the waiting launch that now has the report and must be started, or NULL. */
kiln_event *kiln_report_collect(kiln_event *event, kiln_outcome *outcome);

#endif
