#ifndef KILN_LIB_CONTEXT_LOG_H
#define KILN_LIB_CONTEXT_LOG_H

#include <kiln.h>

/* To the context's callback or stderr, if its level allows. NULL is the default context. */
__attribute__((format(printf, 3, 4))) void kiln_log(const kiln_context *context,
                                                    kiln_log_level level, const char *format, ...);

#endif
