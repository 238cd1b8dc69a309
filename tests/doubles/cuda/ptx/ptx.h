/* An interpreter for PTX text, after NVIDIA's "Parallel Thread Execution ISA". */
#ifndef KILN_TESTS_DOUBLES_CUDA_PTX_PTX_H
#define KILN_TESTS_DOUBLES_CUDA_PTX_PTX_H

#include "tests/doubles/common/memory.h"

#include <glib.h>

typedef struct {
    uint32_t offset, bytes;
} ptx_span;

typedef struct ptx_function ptx_function;

typedef struct {
    const char *name;
    GArray *parameters; /* of ptx_span */
    uint32_t parameter_bytes, shared_bytes, local_bytes;
    uint32_t required_block[3]; /* .reqntid, or zeros */
    uint32_t max_threads;       /* from .reqntid or .maxntid, or 0 */
    const ptx_function *function;
} ptx_kernel;

typedef struct {
    unsigned version;    /* 71 for .version 7.1 */
    unsigned target;     /* 86 for sm_86 */
    char target_suffix;  /* 'a', 'f' or 0 */
    GHashTable *kernels; /* names to ptx_kernel */
    GHashTable *globals; /* names to fake_block */

    GPtrArray *functions;
    GArray *shared; /* of ptx_span, for each variable; the first stands for dynamic memory */
} ptx_module;

/* Gives NULL, and a message to free, for text that is not PTX. */
ptx_module *ptx_parse(const char *text, char **error);
void ptx_module_free(ptx_module *module);

typedef enum {
    PTX_FINISHED,
    PTX_ILLEGAL_ADDRESS,
    PTX_MISALIGNED_ADDRESS,
    PTX_INVALID_ADDRESS_SPACE,
    PTX_INVALID_PC,
    PTX_STACK_OVERFLOW,
    PTX_DEADLOCK,
    PTX_TRAP,
    PTX_ASSERT,
} ptx_outcome;

typedef struct ptx_launch {
    const ptx_module *module;
    const ptx_kernel *kernel;
    uint32_t grid[3], block[3];
    uint32_t dynamic_shared_bytes;
    uint8_t *parameters;
    bool (*may_access)(const struct ptx_launch *launch, const fake_block *block);
    void *owner;
    GString *printed; /* printf appends to it */
} ptx_launch;

/* Runs the whole grid, or stops at its first fault and notes the cause. Safe on any thread. */
ptx_outcome ptx_run(const ptx_launch *launch);

#endif
