/* Counts calls, and makes chosen ones fail. */
#ifndef KILN_TESTS_DOUBLES_COMMON_CALLS_H
#define KILN_TESTS_DOUBLES_COMMON_CALLS_H

#include <stdint.h>

/* Every entry point starts with this. Gives the code that it must fail with, or 0. The name must
 * last for ever, as __func__ does. */
int fake_call(const char *function);
/* The same for what happens inside the device, such as "kernel". It is left out of the total. */
int fake_event(const char *name);

/* Each double exports these two, for tests to find with dlsym. */

/* How often that function was called, or for NULL all of them together. */
uint64_t fake_gpu_calls(const char *function);
/* Replaces the rules of FAKE_GPU_FAIL. Their counts start from now. */
void fake_gpu_fail(const char *rules);

#endif
