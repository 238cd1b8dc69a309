#include "lib/support/symbols.h"

#include "common/error.h"

#include <dlfcn.h>
#include <string.h>

static kiln_status look_up(void *handle, const char *library, const kiln_symbol *symbols,
                           void *functions)
{
    for (const kiln_symbol *symbol = symbols; symbol->name; symbol++) {
        void *address = dlsym(handle, symbol->name);
        if (!address)
            return kiln_fail(KILN_ERROR_NOT_FOUND, "%s is too old: it lacks %s; update it", library,
                             symbol->name);
        memcpy((char *)functions + symbol->offset, (void *)&address, sizeof address);
    }
    return KILN_OK;
}

kiln_status kiln_symbols_load(const char *library, const kiln_symbol *symbols, void *functions)
{
    void *handle = dlopen(library, RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
    if (!handle)
        return kiln_fail(KILN_ERROR_NOT_FOUND, "%s is not installed, or cannot be loaded (%s)",
                         library, dlerror());
    kiln_status status = look_up(handle, library, symbols, functions);
    dlclose(handle); /* RTLD_NODELETE keeps the library. */
    return status;
}
