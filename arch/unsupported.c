#include "arch/unsupported.h"

#include "arch/text.h"
#include "config.h"

#include <stdlib.h>

bool kiln_arch_read_switch(const char *name, const char *text, bool *on, kiln_arch_error *error)
{
    static const char *const words[][2] = {
        {"0", "1"}, {"off", "on"}, {"false", "true"}, {"no", "yes"}};
    span value = trim(span_of(text ? text : ""), BLANKS QUOTES);
    if (span_length(value) == 0)
        return true;
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        if (span_is(value, words[i][0]) || span_is(value, words[i][1])) {
            *on = span_is(value, words[i][1]);
            return true;
        }
    }
    return refuse(error, "%s is '%.*s', but it is a switch: write 1 or 0", name, SPAN_ARGS(value));
}

bool kiln_arch_unsupported_default(bool *allowed, kiln_arch_error *error)
{
    static const char variable[] = "KILN_UNSUPPORTED_ARCH";
    *allowed = KILN_UNSUPPORTED_ARCH_DEFAULT;
    return kiln_arch_read_switch(variable, getenv(variable), allowed, error);
}

kiln_arch_verdict kiln_arch_admit(const kiln_arch *arch, const char *device, bool allowed,
                                  kiln_arch_error *message)
{
    if (!arch->processor || (arch->processor->supported && !arch->stand_in))
        return KILN_ARCH_SUPPORTED;

    const char *name = arch->processor->name;
    const char *outcome = allowed ? "going on because the KILN_UNSUPPORTED_ARCH switch is on"
                                  : "set KILN_UNSUPPORTED_ARCH=1 to try it anyway";
    /* The ROCm runtime loads only code for the ISA that it reports. */
    const char *override = arch->processor->family == KILN_FAMILY_AMD
                               ? " (HSA_OVERRIDE_GFX_VERSION must name it too)"
                               : "";
    if (arch->stand_in)
        snprintf(message->text, sizeof message->text,
                 "%.200s is unknown to LLVM 22 and can only run as its nearest relative, %s%s; %s",
                 device ? device : "the device", name, override, outcome);
    else
        snprintf(message->text, sizeof message->text,
                 "%s is unsupported: LLVM can target it, but Kiln's tests do not cover it; %s",
                 name, outcome);
    return allowed ? KILN_ARCH_TOLERATED : KILN_ARCH_REFUSED;
}
