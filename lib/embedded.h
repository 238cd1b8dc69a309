/* Modules that kiln-cc embedded in the program. Their context owns them, so handles to them and
 * their kernels need no release and last exactly as long as it does. */
#ifndef KILN_LIB_EMBEDDED_H
#define KILN_LIB_EMBEDDED_H

#include "arch/arch.h"
#include "common/job.h"

/* Identifies an image by content, as its address may be reused after dlclose. */
typedef struct {
    uint64_t words[2];
} kiln_module_id;

/* Gives the module that the context has adopted under this id, or NULL. Takes no lock. */
kiln_module *kiln_module_find(kiln_context *context, kiln_module_id id);

/* As kiln_module_register would. */
kiln_status kiln_module_prepare(kiln_context *context, const void *code, size_t bytes,
                                const kiln_module_desc *desc, kiln_prepared *prepared);
/* Takes the contents of prepared, even on failure. Its bitcode is what later compiles are given. */
kiln_status kiln_module_create(kiln_context *context, const char *name, kiln_prepared *prepared,
                               kiln_module **module);
/* Adds code compiled ahead of time with a variant of zeros, before the module is adopted. It is
 * used for that very architecture, and for any that can run it when the compiler fails. Takes the
 * contents of binary, even on failure. */
kiln_status kiln_module_add_binary(kiln_module *module, const kiln_arch *arch, kiln_binary *binary);
/* Hands a new module to its context. If another thread was first, gives that one instead. */
kiln_module *kiln_module_adopt(kiln_module *module, kiln_module_id id);

#endif
