/* A new user's first mistakes. Each message says what was asked, what is wrong and what to do. */
#include "tests/conformance/fixture.h"

#include <string.h>

static const char add[] = "kernel void add(global float *y, float a) { y[get_global_id(0)] += a; }";

static kiln_status try_to_register(const char *code, size_t bytes, kiln_language language)
{
    kiln_module *module = NULL;
    return kiln_module_register(NULL, code, bytes,
                                KILN_DESC(kiln_module_desc, .name = "mine", .language = language),
                                &module);
}

#define ASSERT_REFUSED(code, language, ...) \
    ASSERT_FAILS(try_to_register(code, strlen(code), language), KILN_ERROR_COMPILE, __VA_ARGS__)

START_TEST(code_that_is_handed_over_wrongly_is_recognised)
{
    ASSERT_REFUSED(add, KILN_LANGUAGE_C, "mine looks like OpenCL C", "unknown type name");
    ASSERT_REFUSED("KILN_KERNEL void f() {}", KILN_LANGUAGE_OPENCL_C, "mine looks like C:");
    ASSERT_REFUSED("__global__ void f() {}", KILN_LANGUAGE_C, "mine looks like CUDA");
    ASSERT_REFUSED(step_ir, KILN_LANGUAGE_C, "mine looks like LLVM IR");
    ASSERT_REFUSED("my kernels/add.cl", KILN_LANGUAGE_OPENCL_C, "mine is a file's name: read");
    ASSERT_REFUSED("add.ll", KILN_LANGUAGE_IR, "mine is a file's name: read");
    ASSERT_FAILS(try_to_register(add, sizeof(char *), KILN_LANGUAGE_OPENCL_C), KILN_ERROR_COMPILE,
                 "Only 8 bytes", "strlen");

    ASSERT_REFUSED("kernel void f() { oops; } // unlike __global__", KILN_LANGUAGE_OPENCL_C,
                   "oops");
    ck_assert_ptr_null(strstr(kiln_error_message(), "looks like"));
}
END_TEST

START_TEST(wrong_arguments_and_sizes_come_with_their_remedy)
{
    kiln_queue *queue = in_order_queue(NULL);
    kiln_kernel *kernel = new_kernel(NULL, KILN_LANGUAGE_OPENCL_C, add, "add");
    float array[100], a = 1, *y = shared_zeros(queue, 100);
    double wide = 1;
    kiln_launch_desc *four = LAUNCH(KILN_RANGE(4));
    ASSERT_INVALID(kiln_launch(queue, kernel, &KILN_ARG(y), 1, four), "takes 2 arguments",
                   "each parameter: y, a");
    ASSERT_INVALID(kiln_launch(queue, kernel, (kiln_arg[]){KILN_ARG(y), KILN_ARG(wide)}, 2, four),
                   "argument 1 (a) has 8 bytes", "the parameter's own type");
    ASSERT_INVALID(kiln_launch(queue, kernel, (kiln_arg[]){KILN_ARG(array), KILN_ARG(a)}, 2, four),
                   "argument 0 (y) has 400 bytes", "a pointer variable");
    ASSERT_INVALID(kiln_launch(queue, kernel, (kiln_arg[]){KILN_ARG(y), KILN_ARG(a)}, 2,
                               LAUNCH(KILN_RANGE(4, 4), .local = KILN_RANGE(4))),
                   "has 1 dimension,", "leave the local one out");
    ASSERT_INVALID(kiln_copy(queue, y, array, sizeof array, NULL), "of 100 bytes", "is in bytes");
    ck_assert_ptr_null(kiln_malloc_device(queue, (size_t)-4));
    ASSERT_CONTAINS(kiln_error_message(), "is the size negative?");
}
END_TEST

TEST_SUITE(messages)
{
    tcase_add_test(tests, code_that_is_handed_over_wrongly_is_recognised);
    tcase_add_test(tests, wrong_arguments_and_sizes_come_with_their_remedy);
}
