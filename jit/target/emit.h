/* The steps of code generation that every target shares. */
#ifndef KILN_JIT_TARGET_EMIT_H
#define KILN_JIT_TARGET_EMIT_H

#include "jit/unit.h"

/* Sets unit->machine, for position-independent code. The LLVM target must be initialised. */
kiln_status kiln_target_create_machine(kiln_unit *unit, const char *triple, const char *processor,
                                       const char *features, LLVMCodeGenOptLevel level);

/* Gives the module the machine's triple and data layout. */
void kiln_target_adopt_module(kiln_unit *unit);

/* Generates code. Fails if LLVM reported an error, as it may do and still write a file. */
kiln_status kiln_target_emit(kiln_unit *unit, LLVMCodeGenFileType type, kiln_bytes *code);

#endif
