/* Loads a kernel's shared object from memory, so that no folder need be writable or executable. */
#include "lib/compiler/descriptor.h"
#include "lib/compiler/files.h"
#include "lib/cpu/parts.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { PATH_BYTES = 256 };

/* Given a name that it has loaded before, dlopen returns that library, and descriptors' numbers are
 * reused once closed. So each path spells a serial number in steps that lead nowhere: "/" for a 0
 * bit and "/." for a 1. It names the process, as a debugger would take /proc/self for its own. */
static void unique_path(int file, char path[PATH_BYTES])
{
    static atomic_size_t loads;
    char process[32] = "";
    if (readlink("/proc/self", process, sizeof process - 1) < 0)
        strcpy(process, "self");
    path[0] = '\0';
    kiln_append(path, PATH_BYTES, "/proc/%s/fd", process);
    for (size_t serial = atomic_fetch_add(&loads, 1) + 1; serial > 0; serial /= 2)
        kiln_append(path, PATH_BYTES, "%s", serial % 2 ? "/." : "/");
    kiln_append(path, PATH_BYTES, "/%d", file);
}

static kiln_status open_library(const kiln_program *program, void **library)
{
    const char *kernel = program->info->name;
    char path[PATH_BYTES] = "";
    kiln_append(path, PATH_BYTES / 2, "kiln-%s", kernel);
    kiln_descriptor file = kiln_descriptor_keep(memfd_create(path, MFD_CLOEXEC));
    kiln_status status = KILN_OK;
    if (file.number < 0 || !kiln_write_all(file.number, program->code)) {
        status = kiln_fail(
            KILN_ERROR_OUT_OF_MEMORY,
            "cannot hold kernel %s in a memory file: %s; free some memory, or raise ulimit -n",
            kernel, strerror(errno));
    } else {
        unique_path(file.number, path);
        *library = kiln_cpu_library_open(path);
        if (!*library)
            status = kiln_fail(KILN_ERROR_COMPILE, "cannot load kernel %s: %s", kernel, dlerror());
    }
    kiln_descriptor_close(&file);
    return status;
}

kiln_status kiln_cpu_load(kiln_device *device, kiln_program *program)
{
    kiln_cpu_code *code = calloc(1, sizeof *code);
    if (!code)
        return kiln_no_memory("a kernel's code");
    program->state = code;
    code->library = kiln_cpu_open_lasting(device, program);
    kiln_status status = code->library ? KILN_OK : open_library(program, &code->library);
    if (status == KILN_OK)
        code->function = (kiln_cpu_kernel *)dlsym(code->library, program->entry->symbol);
    if (status == KILN_OK && !code->function)
        status = kiln_fail(KILN_ERROR_COMPILE, "cannot load kernel %s: %s", program->info->name,
                           dlerror());
    if (status != KILN_OK)
        kiln_cpu_unload(device, program);
    return status;
}

void kiln_cpu_unload(kiln_device *device, kiln_program *program)
{
    (void)device;
    kiln_cpu_code_free(program->state);
}
