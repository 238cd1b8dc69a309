/* Binds the ICD loader, which in turn finds the vendors' runtimes. */
#include "common/text.h"
#include "lib/opencl/opencl.h"
#include "lib/support/symbols.h"

#include <dirent.h>
#include <dlfcn.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define AS_ENTRY(name) {#name, offsetof(kiln_opencl_api, name)},
static const kiln_symbol symbols[] = {KILN_OPENCL_SYMBOLS(AS_ENTRY){NULL, 0}};

kiln_opencl_api kiln_cl;

kiln_status kiln_opencl_bind(void)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static bool bound;
    static _Atomic(pid_t) user;
    /* A runtime would take a child's commands, and have no threads to run them. */
    pid_t first = 0;
    if (!atomic_compare_exchange_strong(&user, &first, getpid()) && first != getpid())
        return kiln_fail(KILN_ERROR_NOT_FOUND,
                         "this process was forked after its parent had started OpenCL, which "
                         "cannot be used again before exec");
    pthread_mutex_lock(&lock);
    kiln_status status = bound ? KILN_OK : kiln_symbols_load("libOpenCL.so.1", symbols, &kiln_cl);
    bound = status == KILN_OK;
    user = bound ? getpid() : 0;
    pthread_mutex_unlock(&lock);
    return status;
}

/* An .icd file holds the name of a runtime's library. */
static kiln_status try_runtime(const char *folder, const char *file)
{
    char path[PATH_MAX], library[PATH_MAX];
    FILE *stream = KILN_FORMAT(path, "%s/%s", folder, file) ? fopen(path, "re") : NULL;
    if (!stream)
        return KILN_OK;
    bool named = fgets(library, sizeof library, stream);
    fclose(stream);
    if (!named)
        return KILN_OK;
    library[strcspn(library, "\r\n")] = 0;
    if (dlopen(library, RTLD_LAZY))
        return KILN_OK;
    return kiln_fail(KILN_ERROR_NOT_FOUND, "the OpenCL runtime of %s cannot be loaded: %s", path,
                     dlerror());
}

/* The loader is silent about a runtime that fails to load, as one does that needs a newer libstdc++
 * than the application has loaded. */
kiln_status kiln_opencl_explain_no_runtime(void)
{
    const char *chosen = secure_getenv("OCL_ICD_VENDORS");
    const char *path = chosen && *chosen ? chosen : "/etc/OpenCL/vendors";
    kiln_status status = KILN_OK;
    DIR *folder = opendir(path);
    for (const struct dirent *entry; folder && status == KILN_OK && (entry = readdir(folder));)
        if (fnmatch("*.icd", entry->d_name, 0) == 0)
            status = try_runtime(path, entry->d_name);
    if (folder)
        closedir(folder);
    KILN_TRY(status);
    return kiln_fail(KILN_ERROR_NOT_FOUND,
                     "the OpenCL loader finds no runtime: install one that takes SPIR-V, or set "
                     "OCL_ICD_VENDORS to the folder of its .icd file");
}
