#include "lib/cuda/api.h"

#include "lib/support/symbols.h"

#include <pthread.h>

#define AS_ENTRY(name, suffix, version) {"cu" #name suffix, offsetof(kiln_cuda_api, name)},
static const kiln_symbol symbols[] = {KILN_CUDA_SYMBOLS(AS_ENTRY){NULL, 0}};

kiln_cuda_api kiln_cu;

kiln_status kiln_cuda_bind(void)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static bool bound;
    pthread_mutex_lock(&lock);
    kiln_status status = bound ? KILN_OK : kiln_symbols_load("libcuda.so.1", symbols, &kiln_cu);
    bound = status == KILN_OK;
    pthread_mutex_unlock(&lock);
    return status;
}
