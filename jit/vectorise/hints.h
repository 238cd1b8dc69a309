/* Guesses that are left on instructions. None can change a result. */
#ifndef KILN_JIT_VECTORISE_HINTS_H
#define KILN_JIT_VECTORISE_HINTS_H

#include <llvm-c/Core.h>
#include <stdbool.h>

/* The lanes' values probably differ by this constant. */
#define KILN_HINT_STRIDE "kiln.stride"
/* The thread's later work-items will go on through memory, at this many bytes each. */
#define KILN_HINT_STREAM "kiln.stream"
/* What is stored will not be wanted while the cache could hold it. The number means nothing. */
#define KILN_HINT_UNCACHED "kiln.uncached"
/* The branch may leave its loop early, since another that follows will finish the work. */
#define KILN_HINT_PACE "kiln.pace"

void kiln_hint_set(LLVMValueRef instruction, const char *hint, int64_t number);
bool kiln_hint_get(LLVMValueRef instruction, const char *hint, int64_t *number);

#endif
