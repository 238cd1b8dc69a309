/* One job on one worker, within the limits. */
#ifndef KILN_LIB_COMPILER_WORKER_H
#define KILN_LIB_COMPILER_WORKER_H

#include "common/protocol.h"
#include "lib/compiler/process.h"
#include "lib/compiler/setup.h"

#define KILN_WORKER_FILE "kiln-worker"

/* Starts the worker if it is not running, and leaves it running if it is fit for another job. */
kiln_status kiln_worker_run(const kiln_compiler_setup *setup, kiln_process *worker,
                            const kiln_job *job, kiln_result *result);

#endif
