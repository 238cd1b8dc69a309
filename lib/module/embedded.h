/* Modules that kiln-cc embedded in the program. Their context owns them, so handles to them and
 * their kernels need no release and last exactly as long as it does. */
#ifndef KILN_LIB_MODULE_EMBEDDED_H
#define KILN_LIB_MODULE_EMBEDDED_H

#include <kiln.h>

/* Identifies an image by content, as its address may be reused after dlclose. */
typedef struct {
    uint64_t words[2];
} kiln_module_id;

/* Gives the module that the context has adopted under this id, or NULL. Takes no lock. */
kiln_module *kiln_module_find(kiln_context *context, kiln_module_id id);

/* Hands a newly registered module to its context. If another thread was first, gives that one. */
kiln_module *kiln_module_adopt(kiln_module *module, kiln_module_id id);

#endif
