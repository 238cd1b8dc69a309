/* kiln-jit's command line. */
#ifndef KILN_TOOLS_JIT_OPTIONS_H
#define KILN_TOOLS_JIT_OPTIONS_H

#include "common/job.h"

#include <glib.h>

enum { EXIT_USAGE = 2 };

typedef struct {
    const char *input, *output;           /* "-": the standard stream */
    const char *arch, *kernel, *dump_dir; /* or NULL */
    const char *language_name;            /* from -x, or NULL */
    kiln_language language;
    kiln_variant variant;
    bool unsupported_arch, bundle;
    GPtrArray *clang; /* its arguments, with paths made absolute */
} jit_options;

/* Exits after --help, --version or a usage error. */
void jit_options_parse(int argc, char **argv, jit_options *options);

G_GNUC_PRINTF(1, 2) _Noreturn void jit_usage_error(const char *format, ...);

#endif
