/* Turns a module's options, as people write them, into one compiler argument each. */
#ifndef KILN_LIB_MODULE_OPTIONS_H
#define KILN_LIB_MODULE_OPTIONS_H

#include <kiln.h>

typedef struct {
    char **arguments;
    uint32_t count;
} kiln_options;

/* module is its name, for messages. A failure leaves nothing to clear. */
kiln_status kiln_options_read(kiln_strings given, const char *module, kiln_options *options);
void kiln_options_clear(kiln_options *options);

#endif
