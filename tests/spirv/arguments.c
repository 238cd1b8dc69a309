/* Arguments that OpenCL has no direct way to pass, and memory up to the device's limit. */
#include "tests/spirv/fixture.h"

enum { ITEMS = 256 };

static const char awkward[] =
    "declare i64 @kiln_global_id(i32)\n"
    "define void @subject(ptr byval({}) %empty, i8 %tiny, half %h, <3 x i16> %v,\n"
    "                     ptr byval([8 x i32]) align 32 %own, ptr byval([3 x i8]) %odd,\n"
    "                     ptr %out) {\n"
    "  %id = call i64 @kiln_global_id(i32 0)\n"
    "  %index = and i64 %id, 7\n"
    "  %slot = getelementptr i32, ptr %own, i64 %index\n"
    "  store volatile i32 0, ptr %slot\n"
    "  %all = load volatile <8 x i32>, ptr %own, align 32\n"
    "  %a = call i32 @llvm.vector.reduce.add(<8 x i32> %all)\n"
    "  %b = zext i8 %tiny to i32\n"
    "  %c = fptosi half %h to i32\n"
    "  %lane = extractelement <3 x i16> %v, i32 2\n"
    "  %d = zext i16 %lane to i32\n"
    "  %bytes = load i24, ptr %odd, align 1\n"
    "  %e = zext i24 %bytes to i32\n"
    "  %ab = add i32 %a, %b\n"
    "  %cd = add i32 %c, %d\n"
    "  %abcd = add i32 %ab, %cd\n"
    "  %sum = add i32 %abcd, %e\n"
    "  %to = getelementptr i32, ptr %out, i64 %id\n"
    "  store i32 %sum, ptr %to\n"
    "  ret void\n"
    "}\n";

/* Each work-item also clears one element of its struct, which no other may notice. */
START_TEST(values_of_any_shape_arrive)
{
    use_runtime(_i);
    kiln_queue *queue = new_queue();
    kiln_kernel *kernel = build_kernel(KILN_LANGUAGE_IR, awkward, "subject");
    uint8_t tiny = 200;
    uint16_t three_as_half = 0x4200;
    uint16_t vector[4] = {1, 2, 5000};
    int own[8] = {1, 2, 4, 8, 16, 32, 64, 128};
    uint8_t odd[3] = {0, 0, 1};
    int *out = kiln_malloc_shared(queue, ITEMS * sizeof *out);
    ASSERT_OK(run_kernel(queue, kernel,
                         ARGS({.value = ""}, KILN_ARG(tiny), KILN_ARG(three_as_half),
                              KILN_ARG(vector), KILN_ARG(own), KILN_ARG(odd), KILN_ARG(out)),
                         KILN_RANGE(ITEMS), (kiln_range){0}));
    for (int i = 0; i < ITEMS; i++)
        ck_assert_int_eq(out[i], 255 - own[i % 8] + 200 + 3 + 5000 + 65536);
    ASSERT_OK(kiln_free(queue, out));
    kiln_kernel_release(kernel);
    kiln_queue_release(queue);
}
END_TEST

static const char three_blocks[] =
    "kernel void subject(global int *out, local char *a, local char *b, long last) {\n"
    "    local int fixed[32];\n"
    "    size_t i = get_local_id(0);\n"
    "    fixed[i] = 1, a[i] = 2, b[last - i] = 4;\n"
    "    barrier(CLK_LOCAL_MEM_FENCE);\n"
    "    out[i] = fixed[i ^ 1] + a[i ^ 1] + b[last - (i ^ 1)];\n"
    "}\n";

/* Halves the size until the launch is accepted, and then it must work. */
START_TEST(local_memory_works_up_to_the_limit)
{
    use_runtime(_i);
    kiln_queue *queue = new_queue();
    kiln_kernel *kernel = build_kernel(KILN_LANGUAGE_OPENCL_C, three_blocks, "subject");
    int *out = kiln_malloc_shared(queue, 2 * sizeof *out);
    kiln_status status = KILN_ERROR_INVALID_ARGUMENT;
    for (size_t total = 4 << 20; status != KILN_OK && total > 256; total /= 2) {
        int64_t last = (int64_t)total - 257;
        status = run_kernel(queue, kernel,
                            ARGS(KILN_ARG(out), {.bytes = 2}, {.bytes = last + 1}, KILN_ARG(last)),
                            KILN_RANGE(2), KILN_RANGE(2));
        if (status != KILN_OK)
            ASSERT_CONTAINS(kiln_error_message(), "bytes of local memory");
    }
    ASSERT_OK(status);
    ck_assert(out[0] == 7 && out[1] == 7);
    ASSERT_OK(kiln_free(queue, out));
    kiln_kernel_release(kernel);
    kiln_queue_release(queue);
}
END_TEST

START_TEST(groups_are_no_larger_than_their_private_memory_allows)
{
    enum { ITEMS = 1024 };
    use_runtime(_i);
    kiln_queue *queue = new_queue();
    kiln_kernel *kernel = build_kernel(KILN_LANGUAGE_OPENCL_C,
                                       "kernel void subject(global int *out) {\n"
                                       "    int i = get_global_id(0);\n"
                                       "    volatile int all[100000];\n"
                                       "    all[out[i]] = i;\n"
                                       "    barrier(CLK_LOCAL_MEM_FENCE);\n"
                                       "    out[i] = all[0];\n"
                                       "}\n",
                                       "subject");
    int *out = memset(kiln_malloc_shared(queue, ITEMS * sizeof *out), 0, ITEMS * sizeof *out);
    ck_assert_int_eq(
        run_kernel(queue, kernel, ARGS(KILN_ARG(out)), KILN_RANGE(ITEMS), KILN_RANGE(ITEMS)),
        KILN_ERROR_INVALID_ARGUMENT);
    ASSERT_CONTAINS(kiln_error_message(), "in groups of at most");
    ASSERT_OK(run_kernel(queue, kernel, ARGS(KILN_ARG(out)), KILN_RANGE(ITEMS), (kiln_range){0}));
    for (int i = 0; i < ITEMS; i++)
        ck_assert_int_eq(out[i], i);
    ASSERT_OK(kiln_free(queue, out));
    kiln_kernel_release(kernel);
    kiln_queue_release(queue);
}
END_TEST

/* The range is a prime, for which Kiln would like three parameters of its own. */
START_TEST(a_kernel_may_have_255_parameters_and_no_more)
{
    enum { MOST = 255, PRIME = 101 };
    use_runtime(INTEL);
    size_t count = MOST + _i;
    kiln_queue *queue = new_queue();
    int *out = kiln_malloc_shared(queue, PRIME * sizeof *out);
    char value = 42;
    kiln_arg args[MOST + 1] = {KILN_ARG(out)};
    g_autoptr(GString) source = g_string_new("kernel void subject(global int *out");
    for (size_t i = 1; i < count; i++) {
        args[i] = KILN_ARG(value);
        g_string_append_printf(source, ", char a%zu", i);
    }
    g_string_append(source, ") { out[get_global_id(0)] = a254; }");
    kiln_kernel *kernel = build_kernel(KILN_LANGUAGE_OPENCL_C, source->str, "subject");
    kiln_status status = run_kernel(queue, kernel, args, count, KILN_RANGE(PRIME), (kiln_range){0});
    if (count == MOST) {
        ASSERT_OK(status);
        ck_assert_int_eq(out[PRIME - 1], value);
    } else {
        ck_assert_int_eq(status, KILN_ERROR_COMPILE);
        ASSERT_CONTAINS(kiln_error_message(), "256 parameters, and the limit is 255");
    }
    ASSERT_OK(kiln_free(queue, out));
    kiln_kernel_release(kernel);
    kiln_queue_release(queue);
}
END_TEST

TEST_SUITE(arguments)
{
    tcase_add_loop_test(tests, a_kernel_may_have_255_parameters_and_no_more, 0, 2);
    tcase_add_loop_test(tests, groups_are_no_larger_than_their_private_memory_allows, 0,
                        RUNTIME_COUNT);
    tcase_add_loop_test(tests, values_of_any_shape_arrive, 0, RUNTIME_COUNT);
    tcase_add_loop_test(tests, local_memory_works_up_to_the_limit, 0, RUNTIME_COUNT);
}
