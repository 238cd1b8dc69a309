/* What the tests of kernels/ share. kiln-cc compiles those kernels and the project's own compiler
 * the tests, so every launch here also crosses from one compiler's object to another's. */
#ifndef KILN_TESTS_CONFORMANCE_SINGLE_SOURCE_H
#define KILN_TESTS_CONFORMANCE_SINGLE_SOURCE_H

#include "tests/conformance/fixture.h"

#define RUN_KERNEL(queue, call, ...)                                            \
    do {                                                                        \
        ck_assert_msg(kiln_parallel_for(queue, call, __VA_ARGS__) == KILN_OK && \
                          kiln_queue_wait(queue) == KILN_OK,                    \
                      "%s: %s", #call, kiln_error_message());                   \
    } while (0)

#endif
