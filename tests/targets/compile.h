/* Compiles through a worker, as the runtime does. Results last until the test ends. */
#ifndef KILN_TESTS_TARGETS_COMPILE_H
#define KILN_TESTS_TARGETS_COMPILE_H

#include "common/job.h"
#include "tests/support/support.h"

#include <glib.h>

#define ANY_LAUNCH ((kiln_variant){0})

const kiln_prepared *prepare(kiln_language language, const char *source);
const kiln_prepared *prepare_file(const char *path);
#define OPENCL(source) prepare(KILN_LANGUAGE_OPENCL_C, source)
#define IR(source) prepare(KILN_LANGUAGE_IR, source)

const kiln_binary *compile(const kiln_prepared *module, const char *arch, kiln_variant variant);
/* Also has the code accepted by the vendor's tools. */
const char *assembly(const kiln_prepared *module, const char *arch, kiln_variant variant);
/* The IR that the back end receives. */
const char *lowered_ir(const kiln_prepared *module, const char *arch, kiln_variant variant);
/* The message of a compile that must fail. */
const char *refusal(const kiln_prepared *module, const char *arch, kiln_variant variant);

/* Gives what "ptxas -v" or llvm-readelf says of the code, having found every entry in it. */
const char *inspect(const kiln_binary *binary, const char *arch);

unsigned count_matches(const char *text, const char *pattern);
#define ASSERT_MATCHES(text, pattern) \
    ck_assert_msg(count_matches(text, pattern), "no %s in:\n%.3000s", pattern, text)
#define ASSERT_LACKS(text, pattern) \
    ck_assert_msg(!count_matches(text, pattern), "found %s in:\n%.3000s", pattern, text)

#endif
