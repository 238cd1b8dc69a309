/* Random kernels with divergent control flow, free of undefined behaviour and of races. */
#ifndef KILN_TESTS_VECTORISE_GENERATE_H
#define KILN_TESTS_VECTORISE_GENERATE_H

#include <stdbool.h>

/* The source of one kernel, which uses kernels/common.h. Free it with g_free. */
char *test_generate_kernel(unsigned seed, bool barriers);

#endif
