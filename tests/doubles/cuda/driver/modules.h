/* Loaded modules, and their kernels. */
#ifndef KILN_TESTS_DOUBLES_CUDA_DRIVER_MODULES_H
#define KILN_TESTS_DOUBLES_CUDA_DRIVER_MODULES_H

#include "tests/doubles/cuda/driver/contexts.h"
#include "tests/doubles/cuda/ptx/ptx.h"

typedef struct {
    CUmodule handle;
    context *owner;
    ptx_module *code;
    unsigned wanted_threads; /* CU_JIT_THREADS_PER_BLOCK */
    GHashTable *functions;   /* by name: those that have been asked for */
} module;

typedef struct {
    CUfunction handle;
    module *parent;
    const ptx_kernel *kernel;
    unsigned max_threads, max_dynamic_shared_bytes;
    bool loaded;
} function;

/* Its first use waits for the whole context, as lazy loading may. */
CUresult function_load(function *used);

#endif
