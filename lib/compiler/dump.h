/* KILN_DUMP: a folder for each job, which receives its stages and its device code. */
#ifndef KILN_LIB_COMPILER_DUMP_H
#define KILN_LIB_COMPILER_DUMP_H

#include "common/protocol.h"

/* Creates a new folder under root, named for the job. Its absolute path, from malloc, or NULL with
 * errno set. */
char *kiln_dump_create(const char *root, const kiln_job *job);

/* False, with errno set, on failure. */
bool kiln_dump_code(const kiln_compile_job *job, const kiln_binary *binary);

#endif
