/* What preparing source took from the file system, kept in its cache entry to tell whether the
 * result still holds.
 *
 * An input is an included file, or a folder where a new header could hide an included one. Each has
 * a digest of what matters in it, and a stamp from stat that spares working the digest out again.
 */
#ifndef KILN_LIB_COMPILER_INPUTS_H
#define KILN_LIB_COMPILER_INPUTS_H

#include "common/job.h"
#include "lib/compiler/hash.h"
#include "lib/compiler/setup.h"

#include <time.h>

/* Writes the inputs of a job that began at the given time. False if its result must not be kept:
 * an input changed while it ran, or the source asks for what no file records, such as the date. */
bool kiln_inputs_record(const kiln_compiler_setup *setup, const kiln_prepare_job *job,
                        const kiln_prepared *prepared, struct timespec began, kiln_wire *writer);

/* Reads the rest of the wire as such a record, and checks it. */
bool kiln_inputs_unchanged(const kiln_compiler_setup *setup, const kiln_prepared *prepared,
                           kiln_wire *reader);

#endif
