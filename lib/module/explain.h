/* What a module keeps of its source, so that an explanation can name lines. */
#ifndef KILN_LIB_MODULE_EXPLAIN_H
#define KILN_LIB_MODULE_EXPLAIN_H

#include "common/job.h"
#include "lib/module/options.h"

typedef struct kiln_source kiln_source;

/* Takes the options' contents. NULL for IR, or if there is no memory. */
kiln_source *kiln_source_keep(const kiln_prepare_job *job, kiln_options *options);
void kiln_source_free(kiln_source *source);

#endif
