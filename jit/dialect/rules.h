/* What a kernel may not do. Each check gives NULL, or the rest of a sentence that begins with the
 * kernel's name, for g_free. */
#ifndef KILN_JIT_DIALECT_RULES_H
#define KILN_JIT_DIALECT_RULES_H

#include <glib.h>
#include <llvm-c/Core.h>

char *kiln_rules_check_interface(LLVMValueRef kernel);
/* passed holds the constants that have been checked already. */
char *kiln_rules_check_instruction(LLVMValueRef instruction, GHashTable *passed);

/* A sentence on what to do about a call of this undefined function. */
const char *kiln_rules_advice(const char *function);

#endif
