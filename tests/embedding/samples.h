/* The installed samples, built as a user builds them: in a copy, with their own Makefile. */
#ifndef KILN_TESTS_EMBEDDING_SAMPLES_H
#define KILN_TESTS_EMBEDDING_SAMPLES_H

#include "tests/cc/building.h"

/* The path of a file in the copy, which make brings up to date. All tests share the copy. */
const char *built_sample(const char *name);

#endif
