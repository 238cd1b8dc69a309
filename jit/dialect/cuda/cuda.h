/* The CUDA dialect: source, and IR for nvptx64 (docs/cuda.md). */
#ifndef KILN_JIT_DIALECT_CUDA_CUDA_H
#define KILN_JIT_DIALECT_CUDA_CUDA_H

#include "jit/unit.h"

/* Of the library's functions, and of what else this dialect adds to a module. */
#define KILN_CUDA_PREFIX "kiln.cuda."

/* ---- source.c */

/* Adds what clang needs to read CUDA. headers is the folder of Kiln's public ones. */
void kiln_cuda_add_options(GStrvBuilder *line, const char *headers);
/* The source, of the same size, with its launches as clang wants them. For g_free. */
char *kiln_cuda_mend_launches(kiln_bytes text);
/* The NAME of an option -instantiate=NAME, which is not clang's; or NULL. */
const char *kiln_cuda_instance(const kiln_prepare_job *job, unsigned option);
/* The lines that those options add to the source, for g_free. */
char *kiln_cuda_instantiations(const kiln_prepare_job *job);
/* The option itself, unless it is one of NVRTC's that clang has another way to say. */
const char *kiln_cuda_option_for_clang(const kiln_prepare_job *job, unsigned option);

/* ---- Before the kernels are found. A part keeps these marks until it is linked. */

void kiln_cuda_mark_module(kiln_unit *unit);
bool kiln_cuda_is_marked(const kiln_unit *unit);
void kiln_cuda_mark_variables(kiln_unit *unit);

/* ---- After that: the steps of kiln_dialect_lower_cuda */

void kiln_cuda_unpack_prints(kiln_unit *unit);
void kiln_cuda_clamp_shifts(kiln_unit *unit);
/* Makes inline PTX a call of an undefined function, so that it is refused as CUDA's. */
void kiln_cuda_expose_assembly(kiln_unit *unit);

/* ---- Once calls are inlined: the steps of kiln_dialect_finish_cuda */

void kiln_cuda_fold_ids(kiln_unit *unit, LLVMValueRef kernel);
void kiln_cuda_settle_warps(kiln_unit *unit, LLVMValueRef kernel);
void kiln_cuda_use_readable_names(kiln_unit *unit);
void kiln_cuda_pass_variables(kiln_unit *unit);

/* ---- For messages */

/* A symbol's name in the source, for g_free. */
char *kiln_cuda_readable_name(const char *symbol);
/* What to do about the first of clang's errors, or NULL. */
const char *kiln_cuda_advice(const char *diagnostics);
/* Takes the fault of calling an undefined function (rules.h). Gives a better one if it is CUDA's.
 */
char *kiln_cuda_explain_refusal(const char *function, char *fault);

#endif
