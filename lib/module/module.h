#ifndef KILN_LIB_MODULE_MODULE_H
#define KILN_LIB_MODULE_MODULE_H

#include "lib/context/context.h"
#include "lib/module/embedded.h"
#include "lib/module/explain.h"
#include "lib/module/program.h"

/* Its module owns it, so a reference to a kernel is one to the module. */
struct kiln_kernel {
    kiln_module *module;
    const kiln_kernel_info *info;
    /* Newest first. Readers take no lock; compile_lock stops two threads adding the same one. */
    _Atomic(kiln_cached_program *) programs;
    pthread_mutex_t compile_lock;
};

struct kiln_module {
    atomic_size_t refs;
    kiln_context *context;
    char *name;
    kiln_prepared prepared;
    kiln_source *source; /* or NULL */
    bool partial;

    bool embedded; /* the context owns it, and references are not counted */
    kiln_module_id id;
    kiln_module *next_embedded;

    kiln_kernel kernels[]; /* sorted by name */
};

kiln_status kiln_module_prepare(kiln_context *context, kiln_prepare_job job, kiln_module **module);

void kiln_embedded_destroy(kiln_context *context);

#endif
