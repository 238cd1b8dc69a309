/* The text behind kiln_error_message: one message per thread. */
#ifndef KILN_COMMON_ERROR_H
#define KILN_COMMON_ERROR_H

#include <kiln.h>

enum { KILN_ERROR_BYTES = 4096 };

/* Follows the text of a fault that a kernel's own bug can cause on a real device. */
#define KILN_ADVISE_CHECKING "\nRun the program with KILN_DEVICE=check to find the access at fault."

/* The arguments may include the current message, to add context to it. */
__attribute__((format(printf, 1, 2))) void kiln_error_set(const char *format, ...);

/* Records why a call fails and gives the status. A macro, so analysers see which one. */
#define kiln_fail(status, ...) (kiln_error_set(__VA_ARGS__), (status))

/* Passes a failure up, where there is nothing to undo. */
#define KILN_TRY(expression)              \
    do {                                  \
        kiln_status tried = (expression); \
        if (tried != KILN_OK)             \
            return tried;                 \
    } while (0)

#endif
