#include "common/job.h"

#include <stdlib.h>

static void clear_kernel(kiln_kernel_info *kernel)
{
    for (uint32_t i = 0; kernel->params && i < kernel->param_count; i++) {
        free(kernel->params[i].name);
        free(kernel->params[i].gaps.data);
    }
    free(kernel->params);
    free(kernel->name);
    free(kernel->texts.data);
    free(kernel->warp_use);
}

void kiln_prepared_clear(kiln_prepared *prepared)
{
    for (uint32_t i = 0; prepared->kernels && i < prepared->kernel_count; i++)
        clear_kernel(&prepared->kernels[i]);
    for (uint32_t i = 0; prepared->includes && i < prepared->include_count; i++)
        free(prepared->includes[i]);
    free(prepared->kernels);
    free((void *)prepared->includes);
    free(prepared->bitcode.data);
    *prepared = (kiln_prepared){0};
}

void kiln_binary_clear(kiln_binary *binary)
{
    for (uint32_t i = 0; binary->entries && i < binary->entry_count; i++) {
        free(binary->entries[i].name);
        free(binary->entries[i].symbol);
    }
    free(binary->entries);
    free(binary->code.data);
    *binary = (kiln_binary){0};
}
