/* Registers the files of tests/dialect/cuda/. */
#ifndef KILN_TESTS_DIALECT_CUDA_FIXTURE_H
#define KILN_TESTS_DIALECT_CUDA_FIXTURE_H

#include "tests/dialect/cuda/results.h"
#include "tests/dialect/fixture.h"

#define CUDA(...) \
    KILN_DESC(kiln_module_desc, .name = "test.cu", .language = KILN_LANGUAGE_CUDA, __VA_ARGS__)

/* Always with the same options, so that clang reads each file once in a run of the tests. */
static inline kiln_module *cuda_module(const char *file)
{
    const char *folder = test_source_path("tests/dialect/cuda");
    const char *code = test_read_file(test_format("%s/%s", folder, file), NULL);
    const char *option = g_str_equal(file, "blocks.cu") ? "-instantiate=put<short, -4>" : "";
    kiln_module *module;
    ASSERT_OK(kiln_module_register(NULL, code, strlen(code),
                                   CUDA(.options = KILN_STRINGS("-I", folder, option)), &module));
    return module;
}

static inline kiln_kernel *cuda_kernel(const char *file, const char *name)
{
    kiln_module *module = cuda_module(file);
    kiln_kernel *kernel;
    ASSERT_OK(kiln_module_kernel(module, name, &kernel));
    kiln_module_release(module);
    return kernel;
}

#endif
