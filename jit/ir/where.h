/* An instruction's place in the source, for messages at run time. */
#ifndef KILN_JIT_IR_WHERE_H
#define KILN_JIT_IR_WHERE_H

#include <llvm-c/Core.h>

/* Its own line and, if that is in a helper, the kernel's: "a.c:4:5, called from a.c:9:3". Without
 * debug information it is "". For g_free. */
char *kiln_ir_where(LLVMValueRef instruction);

#endif
