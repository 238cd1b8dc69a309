/* The compiler's two entry points. They run in the worker, where bad IR may crash LLVM. */
#ifndef KILN_JIT_JIT_H
#define KILN_JIT_JIT_H

#include "common/job.h"

kiln_status kiln_jit_prepare(const kiln_prepare_job *job, kiln_prepared *prepared);
kiln_status kiln_jit_compile(const kiln_compile_job *job, kiln_binary *binary);

#endif
