/* Binds the ICD loader, which in turn finds the vendors' runtimes. */
#include "lib/opencl/opencl.h"
#include "lib/symbols.h"

#define AS_ENTRY(name) {#name, offsetof(kiln_opencl_api, name)},
static const kiln_symbol symbols[] = {KILN_OPENCL_SYMBOLS(AS_ENTRY){NULL, 0}};

kiln_opencl_api kiln_cl;

kiln_status kiln_opencl_bind(void)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static bool bound;
    pthread_mutex_lock(&lock);
    kiln_status status = bound ? KILN_OK : kiln_symbols_load("libOpenCL.so.1", symbols, &kiln_cl);
    bound = status == KILN_OK;
    pthread_mutex_unlock(&lock);
    return status;
}
