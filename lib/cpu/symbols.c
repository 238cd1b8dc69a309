/* Debuggers and profilers read a library's symbols from its file, long after it was loaded. So code
 * that they may want is loaded from a file that lasts, under the cache folder. */
#include "lib/compiler/files.h"
#include "lib/compiler/hash.h"
#include "lib/context.h"
#include "lib/cpu/parts.h"

#include <dlfcn.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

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

static bool is_private(const char *path)
{
    struct stat info;
    return stat(path, &info) == 0 && info.st_uid == geteuid() &&
           !(info.st_mode & (S_IWGRP | S_IWOTH));
}

static bool holds(const char *path, kiln_bytes code)
{
    kiln_bytes found = {0};
    struct stat info;
    bool same = kiln_read_file(path, &found, &info) && found.size == code.size &&
                memcmp(found.data, code.data, code.size) == 0 && is_private(path);
    free(found.data);
    return same;
}

void *kiln_cpu_open_lasting(const kiln_device *device, const kiln_program *program)
{
    const kiln_settings *settings = &device->context->settings;
    if (!settings->cache_dir || !(is_watched(settings) || has_lines(program->code)))
        return NULL;
    char path[PATH_MAX] = "";
    kiln_append(path, sizeof path, "%s/symbols", settings->cache_dir);
    if (!kiln_make_folders(settings->cache_dir, S_IRWXU) || !is_private(settings->cache_dir) ||
        !kiln_make_folders(path, S_IRWXU) || !is_private(path))
        return NULL;
    kiln_hash hash = kiln_hash_of(program->code.data, program->code.size);
    kiln_append(path, sizeof path, "/%.64s-%016" PRIx64 "%016" PRIx64 ".so", program->entry->symbol,
                hash.high, hash.low);
    if (strlen(path) + 1 == sizeof path ||
        !(holds(path, program->code) || kiln_write_file(path, program->code)))
        return NULL;
    return dlopen(path, RTLD_NOW | RTLD_LOCAL);
}
