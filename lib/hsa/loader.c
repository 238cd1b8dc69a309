/* Binds and starts the ROCm runtime, and words its failures. */
#include "lib/hsa/hsa.h"
#include "lib/support/symbols.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define AS_ENTRY(name) {#name, offsetof(kiln_hsa_api, name)},
static const kiln_symbol symbols[] = {KILN_HSA_SYMBOLS(AS_ENTRY){NULL, 0}};

kiln_hsa_api kiln_hsa;

kiln_status kiln_hsa_fail(kiln_status status, hsa_status_t code, const char *what, ...)
{
    char text[KILN_ERROR_BYTES];
    va_list arguments;
    va_start(arguments, what);
    (void)vsnprintf(text, sizeof text, what, arguments);
    va_end(arguments);

    /* The runtime's text is the code's name, a colon and a generality. */
    const char *name = NULL;
    if (kiln_hsa.hsa_status_string(code, &name) != HSA_STATUS_SUCCESS || !name)
        return kiln_fail(status, "%s (HSA status %#x)", text, code);
    return kiln_fail(status, "%s (%.*s)", text, (int)strcspn(name, ":"), name);
}

void kiln_hsa_mention(const char *variable)
{
    const char *value = getenv(variable);
    if (value)
        kiln_error_set("%s; %s is '%.64s'", kiln_error_message(), variable, value);
}

/* hsa_init says "out of resources" to all of these. */
static const char *why_not_started(void)
{
    if (access("/dev/kfd", R_OK | W_OK) == 0)
        return "the ROCm runtime cannot start: it found no AMD GPU that it supports, or may not "
               "open /dev/dri/renderD*";
    if (errno == ENOENT)
        return "there is no AMD GPU, or no amdgpu driver for it: /dev/kfd does not exist";
    return "this user may not open /dev/kfd: join its group, which is usually render";
}

kiln_status kiln_hsa_start(void)
{
    KILN_TRY(kiln_symbols_load("libhsa-runtime64.so.1", symbols, &kiln_hsa));
    hsa_status_t code = kiln_hsa.hsa_init();
    if (code == HSA_STATUS_SUCCESS)
        return KILN_OK;
    if (code == HSA_STATUS_ERROR_OUT_OF_RESOURCES)
        kiln_error_set("%s", why_not_started());
    else
        kiln_hsa_fail(KILN_ERROR_NOT_FOUND, code, "the ROCm runtime cannot start");
    kiln_hsa_mention(KILN_HSA_OVERRIDE);
    return KILN_ERROR_NOT_FOUND;
}
