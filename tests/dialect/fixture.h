/* Registers and runs small kernels through the public API. */
#ifndef KILN_TESTS_DIALECT_FIXTURE_H
#define KILN_TESTS_DIALECT_FIXTURE_H

#include "tests/support/support.h"

#include <glib.h>
#include <string.h>

#define IR KILN_DESC(kiln_module_desc, .name = "test.ll")
#define C_SOURCE(...) \
    KILN_DESC(kiln_module_desc, .name = "test.c", .language = KILN_LANGUAGE_C, __VA_ARGS__)
#define OPENCL(...) \
    KILN_DESC(kiln_module_desc, .name = "test.cl", .language = KILN_LANGUAGE_OPENCL_C, __VA_ARGS__)

#define ADD_DEVICE_TEST(tests, name) tcase_add_loop_test(tests, name, 0, test_device_count())
#define ADD_TABLE_TEST(tests, name, table) tcase_add_loop_test(tests, name, 0, G_N_ELEMENTS(table))

/* The kernel named k. */
kiln_kernel *kernel_of(const void *code, size_t bytes, const kiln_module_desc *desc);

typedef struct {
    kiln_device *device;      /* NULL: the default one */
    kiln_range global, local; /* default: one work-item */
    const void *in;           /* if set, it is the kernel's second argument */
    size_t in_bytes;
    const kiln_arg *args; /* the rest */
    size_t count;
} run_options;

/* Runs a kernel whose first argument points to a copy of out, copies that back, and releases it. */
void run_kernel(kiln_kernel *kernel, void *out, size_t bytes, const run_options *options);
#define RUN(code, desc, out, ...)                                        \
    run_kernel(kernel_of(code, strlen(code), desc), &(out), sizeof(out), \
               &(run_options){__VA_ARGS__})
#define INPUT(object) .in = &(object), .in_bytes = sizeof(object)
#define ARGS(...) \
    .args = (kiln_arg[]){__VA_ARGS__}, .count = G_N_ELEMENTS(((kiln_arg[]){__VA_ARGS__}))

/* Registering must fail as a compile error. Gives the message. */
const char *refusal_of(const void *code, size_t bytes, const kiln_module_desc *desc);

/* Within a relative error. NaNs match each other, and with no error zeros must match in sign. */
bool is_close(double got, double expected, double error);

#endif
