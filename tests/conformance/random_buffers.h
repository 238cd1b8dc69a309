#ifndef KILN_TESTS_CONFORMANCE_RANDOM_BUFFERS_H
#define KILN_TESTS_CONFORMANCE_RANDOM_BUFFERS_H

#include "tests/conformance/fixture.h"

/* Submits random commands on ranges of a few buffers to two queues of each device, naming no
 * event. The data and the failures must be those of running them one by one. */
void assert_random_buffer_commands_are_serial(kiln_device *const *devices, size_t count,
                                              unsigned graphs);

#endif
