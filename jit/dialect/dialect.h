/* The stages that take any input to normal form (docs/ir.md), in the order in which they run. */
#ifndef KILN_JIT_DIALECT_DIALECT_H
#define KILN_JIT_DIALECT_DIALECT_H

#include "jit/unit.h"

typedef enum { KILN_DIALECT_KILN, KILN_DIALECT_OPENCL } kiln_dialect;

/* Text without its byte-order mark and trailing NULs. Fails if it is not UTF-8 text. */
kiln_status kiln_dialect_text(const char *name, kiln_bytes code, kiln_bytes *text);
/* Gives the bitcode of a job's source, and adds the files it read to includes. */
kiln_status kiln_dialect_run_clang(const kiln_prepare_job *job, bool line_tables, GBytes **bitcode,
                                   GPtrArray *includes);
/* Sets unit->module to verified IR under the host's triple and layout. */
kiln_status kiln_dialect_read(kiln_unit *unit, kiln_bytes code, kiln_dialect *dialect);
void kiln_dialect_mark_stepped(kiln_unit *unit, const kiln_prepare_job *job);

/* Runs all that follow, but for describe. */
kiln_status kiln_dialect_normalise(kiln_unit *unit, kiln_dialect dialect, bool from_c);

kiln_status kiln_dialect_find_kernels(kiln_unit *unit, kiln_dialect dialect);
/* A pointer to a function such as sinf comes to point at a definition that calls it. */
void kiln_dialect_wrap_declarations(kiln_unit *unit);
void kiln_dialect_relax_math(kiln_unit *unit);
kiln_status kiln_dialect_lower_opencl(kiln_unit *unit);
kiln_status kiln_dialect_lower_builtins(kiln_unit *unit);
kiln_status kiln_dialect_lower_libm(kiln_unit *unit);
void kiln_dialect_strip_host(kiln_unit *unit);
kiln_status kiln_dialect_declare_reductions(kiln_unit *unit);
/* from_c: a launch passes the source's parameters, which the C ABI may have split. */
void kiln_dialect_shape_kernels(kiln_unit *unit, bool from_c);
void kiln_dialect_protect_barriers(kiln_unit *unit);
kiln_status kiln_dialect_resolve(kiln_unit *unit);
/* Checks only that the direct calls can be inlined. */
kiln_status kiln_dialect_validate_calls(kiln_unit *unit);
kiln_status kiln_dialect_validate(kiln_unit *unit);
void kiln_dialect_describe(kiln_unit *unit, kiln_prepared *prepared);

#endif
