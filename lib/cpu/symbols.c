/* Debuggers and profilers read a library's symbols from its file, long after it was loaded. So code
 * that they may want is loaded from a file that lasts, under the cache folder. */
#include "lib/context/context.h"
#include "lib/cpu/parts.h"

#include <stdlib.h>
#include <string.h>

static bool has_lines(kiln_bytes code)
{
    static const char section[] = ".debug_line";
    return memmem(code.data, code.size, section, sizeof section) != NULL;
}

/* perf sets this variable for the command that it records. */
static bool is_watched(const kiln_settings *settings)
{
    return settings->debug_kernels || secure_getenv("PERF_BUILDID_DIR");
}

void *kiln_cpu_open_lasting(const kiln_device *device, const kiln_program *program)
{
    kiln_context *context = device->context;
    if (!is_watched(&context->settings) && !has_lines(program->code))
        return NULL;
    char *path = kiln_compiler_keep_code(context->compiler, program->entry->symbol, program->code);
    void *library = path ? kiln_cpu_library_open(path) : NULL;
    free(path);
    return library;
}
