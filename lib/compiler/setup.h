/* A compiler's settings, with the environment as it was when the compiler was created. */
#ifndef KILN_LIB_COMPILER_SETUP_H
#define KILN_LIB_COMPILER_SETUP_H

#include "lib/compiler/compiler.h"

typedef struct {
    kiln_compiler_settings given; /* without cache_dir, and with every limit filled in */
    char **environment;           /* the workers': NAME=VALUE, ending with NULL */
    size_t source_variable_count; /* the first so many change what clang makes of source */
} kiln_compiler_setup;

kiln_status kiln_compiler_setup_init(kiln_compiler_setup *setup,
                                     const kiln_compiler_settings *settings);
void kiln_compiler_setup_clear(kiln_compiler_setup *setup);

#define kiln_compiler_note(setup, ...) kiln_compiler_log(setup, false, __VA_ARGS__)
#define kiln_compiler_warn(setup, ...) kiln_compiler_log(setup, true, __VA_ARGS__)
__attribute__((format(printf, 3, 4))) void kiln_compiler_log(const kiln_compiler_setup *setup,
                                                             bool warning, const char *format, ...);

#endif
