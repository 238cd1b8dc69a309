/* The UNSUPPORTED_ARCH switch, which allows what the project's tests do not vouch for. */
#ifndef KILN_ARCH_UNSUPPORTED_H
#define KILN_ARCH_UNSUPPORTED_H

#include "arch/arch.h"

/* Reads a switch spelt 1, on, true or yes, or 0, off, false or no, in any case and with any blanks
 * and quotes around it. NULL or empty text leaves *on as it is. name is for the message. */
bool kiln_arch_read_switch(const char *name, const char *text, bool *on, kiln_arch_error *error);

/* The switch when no flag or context field sets it: KILN_UNSUPPORTED_ARCH, or else what configure
 * chose. Fails if the variable holds something other than a switch. */
bool kiln_arch_unsupported_default(bool *allowed, kiln_arch_error *error);

typedef enum {
    KILN_ARCH_SUPPORTED,
    KILN_ARCH_TOLERATED, /* go on, and show the message as a warning, once */
    KILN_ARCH_REFUSED,   /* fail with KILN_ERROR_UNSUPPORTED_ARCH and the message */
} kiln_arch_verdict;

/* Decides whether arch may be used. device names the GPU behind a stand-in, and may be NULL. */
kiln_arch_verdict kiln_arch_admit(const kiln_arch *arch, const char *device, bool allowed,
                                  kiln_arch_error *message);

#endif
