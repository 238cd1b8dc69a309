/* The stages that take any input to normal form (docs/ir.md), in the order in which they run. */
#ifndef KILN_JIT_DIALECT_DIALECT_H
#define KILN_JIT_DIALECT_DIALECT_H

#include "jit/unit.h"

typedef enum { KILN_DIALECT_KILN, KILN_DIALECT_OPENCL, KILN_DIALECT_CUDA } kiln_dialect;

/* Text without its byte-order mark and trailing NULs. Fails if it is not UTF-8 text. */
kiln_status kiln_dialect_text(const char *name, kiln_bytes code, kiln_bytes *text);
/* Gives the bitcode of a job's source, and adds the files it read to includes. */
kiln_status kiln_dialect_run_clang(const kiln_prepare_job *job, bool line_tables, GBytes **bitcode,
                                   GPtrArray *includes);
/* Sets unit->module to verified IR under the host's triple and layout. */
kiln_status kiln_dialect_read(kiln_unit *unit, kiln_bytes code, kiln_dialect *dialect);
void kiln_dialect_mark_stepped(kiln_unit *unit, const kiln_prepare_job *job);

/* In place of reading: sets unit->module to these parts of the Kiln dialect, joined. */
kiln_status kiln_dialect_link(kiln_unit *unit, const kiln_part *parts, uint32_t count);

/* Runs all that follow, but for describe. */
kiln_status kiln_dialect_normalise(kiln_unit *unit, kiln_dialect dialect, bool from_c);
/* Runs only those that must know the language, which leaves a part to link. */
kiln_status kiln_dialect_make_part(kiln_unit *unit, kiln_dialect dialect, bool from_c);

/* kiln-cc checks a KILN_EXTERNAL function through a kernel of this prefix and its name. */
#define KILN_CALLER_PREFIX "kiln.caller."

/* Settles what annotations say, for a part: it keeps all its functions, and needs no kernel. */
kiln_status kiln_dialect_mark_part(kiln_unit *unit);
kiln_status kiln_dialect_find_kernels(kiln_unit *unit, kiln_dialect dialect);
/* A pointer to a function such as sinf comes to point at a definition that calls it. */
void kiln_dialect_wrap_declarations(kiln_unit *unit);
void kiln_dialect_relax_math(kiln_unit *unit);
kiln_status kiln_dialect_lower_opencl(kiln_unit *unit);
void kiln_dialect_guard_divisions(kiln_unit *unit);
kiln_status kiln_dialect_lower_cuda(kiln_unit *unit);
void kiln_dialect_gather_reports(kiln_unit *unit);
kiln_status kiln_dialect_gather_panics(kiln_unit *unit);
kiln_status kiln_dialect_lower_builtins(kiln_unit *unit);
kiln_status kiln_dialect_lower_atomics(kiln_unit *unit);
kiln_status kiln_dialect_lower_groups(kiln_unit *unit);
kiln_status kiln_dialect_lower_libm(kiln_unit *unit);
kiln_status kiln_dialect_mark_parameters(kiln_unit *unit);
void kiln_dialect_strip_host(kiln_unit *unit);
kiln_status kiln_dialect_declare_reductions(kiln_unit *unit);
/* from_c: a launch passes the source's parameters, which the C ABI may have split. */
void kiln_dialect_shape_kernels(kiln_unit *unit, bool from_c);
void kiln_dialect_protect_barriers(kiln_unit *unit);
kiln_status kiln_dialect_resolve(kiln_unit *unit);
/* For a module with any CUDA in it: the steps that need its calls inlined. */
kiln_status kiln_dialect_finish_cuda(kiln_unit *unit);
/* Checks only that the direct calls can be inlined. */
kiln_status kiln_dialect_validate_calls(kiln_unit *unit);
kiln_status kiln_dialect_validate(kiln_unit *unit);
kiln_status kiln_dialect_lower_reports(kiln_unit *unit);
void kiln_dialect_describe(kiln_unit *unit, kiln_prepared *prepared);

/* ---- What stages lend each other */

/* The set of functions and variables that the source annotated with this text. */
GHashTable *kiln_dialect_annotated(LLVMModuleRef module, const char *text);
/* Gives a function that a later stage declares the attributes of normal form. */
void kiln_dialect_strip_function(LLVMValueRef function);
/* Gives the kernel that replaces this one, with one more parameter. */
LLVMValueRef kiln_dialect_add_parameter(LLVMValueRef kernel, LLVMTypeRef type, const char *name);
/* Whether it is a call or an alloca that resolving has yet to settle. */
bool kiln_dialect_is_unresolved(LLVMValueRef instruction);
/* If the kernel has a report: adds its texts and uses, and stops counting that parameter. */
void kiln_dialect_describe_report(LLVMValueRef kernel, kiln_kernel_info *info);

#endif
