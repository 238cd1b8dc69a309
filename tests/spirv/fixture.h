/* What the tests of the SPIR-V target and of the OpenCL driver share. */
#ifndef KILN_TESTS_SPIRV_FIXTURE_H
#define KILN_TESTS_SPIRV_FIXTURE_H

#include "tests/support/support.h"

#include <glib.h>

enum { POCL, INTEL, RUNTIME_COUNT };

/* Makes that runtime's device the default. */
void use_runtime(int runtime);
kiln_queue *new_queue(void);
kiln_kernel *build_kernel(kiln_language language, const char *code, const char *name);

#define ARGS(...) (kiln_arg[]){__VA_ARGS__}, sizeof((kiln_arg[]){__VA_ARGS__}) / sizeof(kiln_arg)
/* Launches and waits. Gives the failure of either. */
kiln_status run_kernel(kiln_queue *queue, kiln_kernel *kernel, const kiln_arg *args, size_t count,
                       kiln_range global, kiln_range local);

/* ---- Differential tests: the function `void item(ptr in, ptr out)` runs on many inputs, once
 * through Kiln on an OpenCL device and once as the host's clang compiles it. */

enum { SLOT_BYTES = 256, INPUT_SLOTS = 4 };

/* labels says what each slot of the output holds. */
void assert_same_as_host(const char *ir, const GPtrArray *labels);

/* Writes such a function, instruction by instruction. */
typedef struct {
    GString *ir;
    GPtrArray *labels;
    unsigned values;
    const char *last; /* instruction */
} program;

program *program_new(void);
/* Adds an instruction, and gives the name of its result. */
__attribute__((format(printf, 2, 3))) const char *emit(program *p, const char *format, ...);
const char *input(program *p, const char *type, unsigned slot);
/* Makes a value part of the output. All NaNs count as equal. */
void output(program *p, const char *type, const char *value);
/* Ends the function, compares, and frees the program. */
void program_check(program *p);

#endif
