/* Random kernels with divergent control flow, free of undefined behaviour and of races. */
#ifndef KILN_TESTS_VECTORISE_GENERATE_H
#define KILN_TESTS_VECTORISE_GENERATE_H

/* The source of the kernel seed_SEED, which uses kernels/random.h. Free it with g_free. */
char *test_generate_kernel(unsigned seed);

#endif
