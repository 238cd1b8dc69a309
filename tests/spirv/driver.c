/* The OpenCL driver, on devices that layer.c makes poorer or less reliable than they are. */
#include "tests/spirv/fixture.h"

#include <string.h>

static void behave(const char *behaviours)
{
    g_setenv("KILN_TEST_LAYER", behaviours, true);
}

static void use_layer(int runtime, const char *behaviours)
{
    use_runtime(runtime);
    g_setenv("OPENCL_LAYERS", test_build_path("tests/spirv/.libs/layer.so"), true);
    behave(behaviours);
}

static kiln_kernel *c_kernel(const char *source)
{
    return build_kernel(KILN_LANGUAGE_C, test_format("#include <kiln.h>\n%s", source), "subject");
}

static const char counter[] = "KILN_KERNEL void subject(int *out) { out[kiln_global_id(0)]++; }";

static kiln_status run_one_item(kiln_queue *queue, kiln_kernel *kernel, void *memory)
{
    return run_kernel(queue, kernel, ARGS(KILN_ARG(memory)), KILN_RANGE(1), (kiln_range){0});
}

static void assert_refused(const char *source, const char *cause)
{
    kiln_queue *queue = new_queue();
    kiln_kernel *kernel = c_kernel(source);
    void *memory = kiln_malloc_device(queue, 64);
    ck_assert_int_ne(run_one_item(queue, kernel, memory), KILN_OK);
    ASSERT_CONTAINS(kiln_error_message(), cause);
    ASSERT_CONTAINS(kiln_error_message(), "subject");
    ASSERT_CONTAINS(kiln_error_message(), kiln_device_name(kiln_queue_device(queue)));
    ASSERT_OK(kiln_free(queue, memory));
    kiln_kernel_release(kernel);
    kiln_queue_release(queue);
}

static const char *const memory_models[] = {"", "device-usm", "no-usm needs-two-pointers",
                                            "no-usm coarse-svm old-spirv"};

START_TEST(kernels_follow_pointers_in_every_memory_model)
{
    use_layer(_i % RUNTIME_COUNT, memory_models[_i / RUNTIME_COUNT]);
    kiln_queue *queue = new_queue();
    kiln_kernel *kernel = c_kernel("KILN_KERNEL void subject(int **table, int **end, int *none) {"
                                   "    end[-1][kiln_global_id(0)] += end - table + !none;"
                                   "}");
    int values[6] = {0};
    int *data = kiln_malloc_device(queue, sizeof values);
    int **table = kiln_malloc_device(queue, sizeof data);
    int **end = table + 1;
    int *none = NULL;
    ASSERT_OK(kiln_copy(queue, table, &data, sizeof data, NULL));
    ASSERT_OK(kiln_fill(queue, data, &(int){7}, sizeof(int), 1, NULL));
    ASSERT_OK(kiln_fill(queue, data + 1, (char[]){1, 0, 0, 0, 0}, 5, 4, NULL));
    ASSERT_OK(run_kernel(queue, kernel, ARGS(KILN_ARG(table), KILN_ARG(end), KILN_ARG(none)),
                         KILN_RANGE(4), (kiln_range){0}));
    ASSERT_OK(kiln_copy(queue, values, data, sizeof values, NULL));
    ASSERT_OK(kiln_free(queue, data));
    ASSERT_OK(kiln_free(queue, table));
    ASSERT_OK(kiln_queue_wait(queue));
    static const int expected[] = {9, 3, 0x102, 0x10002, 0x1000000, 0};
    for (size_t i = 0; i < G_N_ELEMENTS(expected); i++)
        ck_assert_int_eq(values[i], expected[i]);
    kiln_kernel_release(kernel);
    kiln_queue_release(queue);
}
END_TEST

START_TEST(the_host_shares_fine_grained_svm_with_atomics_if_there_are_any)
{
    use_layer(_i % RUNTIME_COUNT, _i < RUNTIME_COUNT ? "no-usm" : "no-usm fine-svm");
    kiln_queue *queue = new_queue();
    kiln_kernel *kernel = c_kernel(counter);
    int *shared = kiln_malloc_shared(queue, sizeof *shared);
    ck_assert_ptr_nonnull(shared);
    *shared = 41;
    ASSERT_OK(run_one_item(queue, kernel, shared));
    ck_assert_int_eq(*shared, 42);
    ASSERT_OK(kiln_free(queue, shared));
    kiln_kernel_release(kernel);
    kiln_queue_release(queue);
}
END_TEST

START_TEST(no_device_is_asked_to_copy_another_s_host_memory)
{
    use_layer(POCL, "no-usm own-svm-only");
    g_setenv("POCL_DEVICES", "cpu cpu", true);
    kiln_device *second = NULL;
    kiln_queue *queues[] = {new_queue(), NULL};
    ASSERT_OK(kiln_device_select(NULL, "opencl:1", &second));
    ASSERT_OK(kiln_queue_create(second, NULL, &queues[1]));
    int *first = kiln_malloc_host(queues[0], sizeof(int));
    int *on_device = kiln_malloc_device(queues[0], sizeof(int));
    int *foreign = kiln_malloc_host(queues[1], 2 * sizeof(int));
    for (int i = 0; i < 2; i++) {
        *first = 41 + i;
        ASSERT_OK(kiln_copy(queues[i], foreign, first, sizeof(int), NULL));
        ASSERT_OK(kiln_copy(queues[i], on_device, foreign, sizeof(int), NULL));
        ASSERT_OK(kiln_copy(queues[i], foreign + 1, on_device, sizeof(int), NULL));
        ASSERT_OK(kiln_queue_wait(queues[i]));
        ck_assert_int_eq(foreign[1], 41 + i);
    }
    ASSERT_OK(kiln_free(queues[0], first));
    ASSERT_OK(kiln_free(queues[0], on_device));
    ASSERT_OK(kiln_free(queues[1], foreign));
    kiln_queue_release(queues[0]);
    kiln_queue_release(queues[1]);
}
END_TEST

START_TEST(a_free_waits_for_each_kernel_that_was_told_of_its_svm)
{
    use_layer(_i, "no-usm strict-free");
    kiln_queue *queue = new_queue(), *other = new_queue();
    kiln_kernel *kernel = c_kernel("KILN_KERNEL void subject(int **table) { ++**table; }");
    int *count = kiln_malloc_shared(queue, sizeof *count);
    int **table = kiln_malloc_shared(queue, sizeof count);
    void *unrelated = kiln_malloc_device(other, 1);
    *count = 0;
    *table = count;
    ASSERT_OK(run_one_item(queue, kernel, (void *)table));
    ASSERT_OK(kiln_launch(queue, kernel, &KILN_ARG(table), 1,
                          KILN_DESC(kiln_launch_desc, .global = KILN_RANGE(1))));
    ASSERT_OK(kiln_free(other, unrelated));
    ASSERT_OK(kiln_queue_wait(other));
    ASSERT_OK(kiln_queue_wait(queue));
    ck_assert_int_eq(*count, 2);
    ASSERT_OK(kiln_free(queue, count));
    ASSERT_OK(kiln_free(queue, (void *)table));
    kiln_kernel_release(kernel);
    kiln_queue_release(other);
    kiln_queue_release(queue);
}
END_TEST

START_TEST(coarse_svm_refuses_shared_memory)
{
    use_layer(POCL, "no-usm coarse-svm");
    kiln_queue *queue = new_queue();
    ck_assert_ptr_null(kiln_malloc_shared(queue, 4));
    ASSERT_CONTAINS(kiln_error_message(), "use kiln_malloc_device");
    kiln_queue_release(queue);
}
END_TEST

static const struct {
    const char *behaviour, *reason;
} unusable[] = {
    {"no-spirv", "(Portable Computing Language): it does not take SPIR-V"},
    {"no-usm no-svm", "neither unified shared memory nor SVM"},
    {"embedded", "it has no 64-bit integers"},
};

START_TEST(a_skipped_device_is_explained)
{
    use_layer(POCL, unusable[_i].behaviour);
    kiln_device *device = NULL;
    ck_assert_int_eq(kiln_device_select(NULL, "opencl", &device), KILN_ERROR_NOT_FOUND);
    ASSERT_CONTAINS(kiln_error_message(), unusable[_i].reason);
}
END_TEST

START_TEST(a_missing_runtime_is_explained)
{
    kiln_device *device = NULL;
    ck_assert_int_eq(kiln_device_select(NULL, "opencl", &device), KILN_ERROR_NOT_FOUND);
    ASSERT_CONTAINS(kiln_error_message(), "OCL_ICD_VENDORS");
}
END_TEST

#define SUBJECT(body) "KILN_KERNEL void subject(int *p) { " body "; }"

static const struct {
    const char *behaviour, *source, *cause;
} refusals[] = {
    {"no-double", "KILN_KERNEL void subject(double *p) { p[0] *= p[1]; }", "double"},
    {"no-extensions", "KILN_KERNEL void subject(long *p) { kiln_atomic_add(p, 1); }",
     "64-bit atomics"},
    {"no-generic",
     "KILN_KERNEL void subject(int *p) { KILN_LOCAL int l[4]; (*p ? l : p)[p[1]] = 1; p[2] = *l; }",
     "generic pointers"},
    {"no-globals", SUBJECT("static const char *const t[] = {\"ab\", \"c\"}; *p = t[*p][p[1]]"),
     "tables in global memory"},
    {"no-host-atomics", "#include <assert.h>\n" SUBJECT("assert(*p)"), "atomics on host memory"},
    {"least-orders", SUBJECT("kiln_atomic_store(p, 1, KILN_ORDER_RELEASE, KILN_SCOPE_GROUP)"),
     "acquire and release atomics"},
    {"group-orders", SUBJECT("kiln_atomic_fetch_or(p, 1, KILN_ORDER_SEQ_CST, KILN_SCOPE_GROUP)"),
     "sequentially consistent atomics"},
    {"group-orders", SUBJECT("p[1] = kiln_atomic_load(p, KILN_ORDER_ACQUIRE, KILN_SCOPE_DEVICE)"),
     "ordered atomics between groups"},
    {"least-orders", SUBJECT("kiln_atomic_fence(KILN_ORDER_SEQ_CST, KILN_SCOPE_GROUP)"),
     "sequentially consistent fences"},
    {"least-orders", SUBJECT("kiln_atomic_fence(KILN_ORDER_ACQUIRE, KILN_SCOPE_SYSTEM)"),
     "fences between groups"},
    {"bad-build", counter, "the layer's own complaint"},
    {"bad-launch", counter, "ran out of resources"},
};

START_TEST(a_refusal_names_kernel_device_and_cause)
{
    use_layer(POCL, refusals[_i].behaviour);
    assert_refused(refusals[_i].source, refusals[_i].cause);
}
END_TEST

/* Scopes 0, 1 and 2 are the system, the device and the group. Semantics 776 are acquire-release,
 * and 784 sequential. PoCL has the system's scope for atomics, but not for fences. */
static const struct {
    const char *behaviours, *order, *expected[3];
} fittings[] = {
    {"no-usm",
     "KILN_ORDER_SEQ_CST, KILN_SCOPE_SYSTEM",
     {"OpAtomicIAdd \\S+ \\S+ %(uint_0|\\d)", "OpMemoryBarrier %uint_1(_0)? %uint_784",
      "OpControlBarrier %uint_2 %uint_2 %uint_784"}},
    {"no-usm least-orders",
     "KILN_ORDER_ACQ_REL, KILN_SCOPE_GROUP",
     {"OpAtomicIAdd \\S+ \\S+ %uint_1(_0)? ", "OpMemoryBarrier %uint_2 %uint_776",
      "OpControlBarrier %uint_2 %uint_2 %uint_776"}},
    {"no-usm least-orders version-2",
     "KILN_ORDER_SEQ_CST, KILN_SCOPE_SYSTEM",
     {"OpAtomicIAdd \\S+ \\S+ %(uint_0|\\d)", "OpMemoryBarrier %(uint_0|\\d+) %uint_784",
      "OpControlBarrier %uint_2 %uint_2 %uint_784"}},
};

START_TEST(a_module_names_only_scopes_and_orders_that_its_device_has)
{
    const char *module = test_scratch_path("given.spv");
    g_setenv("KILN_TEST_LAYER_MODULE", module, true);
    use_layer(POCL, fittings[_i].behaviours);
    kiln_queue *queue = new_queue();
    kiln_kernel *kernel = c_kernel(
        test_format(SUBJECT("kiln_atomic_fetch_add(p, 5, KILN_ORDER_RELAXED, KILN_SCOPE_SYSTEM);"
                            "kiln_atomic_fence(%s); kiln_barrier(); ++*p"),
                    fittings[_i].order));
    int *sum = kiln_malloc_shared(queue, sizeof *sum);
    *sum = 36;
    ASSERT_OK(run_one_item(queue, kernel, sum));
    ck_assert_int_eq(*sum, 42);
    TEST_RUN_OK("spirv-val", module);
    const char *text = TEST_RUN("spirv-dis", module).out;
    for (size_t i = 0; i < G_N_ELEMENTS(fittings[_i].expected); i++)
        ck_assert_msg(g_regex_match_simple(fittings[_i].expected[i], text, 0, 0), "%.3000s", text);
    ASSERT_OK(kiln_free(queue, sum));
    kiln_kernel_release(kernel);
    kiln_queue_release(queue);
}
END_TEST

START_TEST(a_kernel_may_lower_the_largest_group)
{
    use_layer(POCL, "small-groups");
    kiln_queue *queue = new_queue();
    kiln_kernel *kernel = c_kernel(counter);
    int *out = kiln_malloc_device(queue, 4096 * sizeof *out);
    ck_assert_int_ne(run_kernel(queue, kernel, ARGS(KILN_ARG(out)), KILN_RANGE(64), KILN_RANGE(64)),
                     KILN_OK);
    ASSERT_CONTAINS(kiln_error_message(), "subject");
    ASSERT_CONTAINS(kiln_error_message(), "48");
    ASSERT_OK(run_kernel(queue, kernel, ARGS(KILN_ARG(out)), KILN_RANGE(4096), (kiln_range){0}));
    ASSERT_OK(kiln_free(queue, out));
    kiln_kernel_release(kernel);
    kiln_queue_release(queue);
}
END_TEST

START_TEST(a_prime_range_runs_in_large_groups)
{
    enum { WIDTH = 101, HEIGHT = 7, ITEMS = WIDTH * HEIGHT };
    use_layer(_i, "large-groups-only");
    kiln_queue *queue = new_queue();
    kiln_kernel *kernel =
        c_kernel("KILN_KERNEL void subject(int *out) {"
                 "    out[kiln_global_id(1) * kiln_global_size(0) + kiln_global_id(0)] +="
                 "        kiln_global_size(1);"
                 "}");
    int *out = kiln_malloc_shared(queue, 2 * sizeof *out * ITEMS);
    memset(out, 0, 2 * sizeof *out * ITEMS);
    ASSERT_OK(
        run_kernel(queue, kernel, ARGS(KILN_ARG(out)), KILN_RANGE(WIDTH, HEIGHT), (kiln_range){0}));
    for (int i = 0; i < 2 * ITEMS; i++)
        ck_assert_int_eq(out[i], i < ITEMS ? HEIGHT : 0);
    ASSERT_OK(kiln_free(queue, out));
    kiln_kernel_release(kernel);
    kiln_queue_release(queue);
}
END_TEST

START_TEST(the_queue_outlives_the_runtime_s_failures)
{
    use_layer(POCL, "");
    kiln_queue *queue = new_queue();
    kiln_kernel *kernel = c_kernel(counter);
    int *count = kiln_malloc_shared(queue, sizeof *count);
    behave("bad-event");
    ck_assert_int_eq(run_one_item(queue, kernel, count), KILN_ERROR_DEVICE_LOST);
    ASSERT_CONTAINS(kiln_error_message(), "stopped working");
    behave("quiet-failure");
    ck_assert_int_eq(run_one_item(queue, kernel, count), KILN_ERROR_OUT_OF_MEMORY);
    ASSERT_CONTAINS(kiln_error_message(), "a kernel faulted");
    *count = 0;
    behave("bad-launch");
    ck_assert_int_eq(run_one_item(queue, kernel, count), KILN_ERROR_OUT_OF_MEMORY);
    behave("bad-callback");
    ASSERT_OK(run_one_item(queue, kernel, count));
    behave("");
    ASSERT_OK(run_one_item(queue, kernel, count));
    ck_assert_int_eq(*count, 2);
    ASSERT_OK(kiln_free(queue, count));
    kiln_kernel_release(kernel);
    kiln_queue_release(queue);
}
END_TEST

/* Each of these means something to a runtime, to its linker or to its file system. */
START_TEST(a_kernel_may_have_any_name)
{
    use_runtime(_i);
    g_autofree char *long_name = g_strnfill(400, 'n');
    const char *names[] = {"a/b \xc3\xa9.1", "barrier", "memset", "sinf", "printf", long_name};
    kiln_queue *queue = new_queue();
    int *out = kiln_malloc_shared(queue, 256 * sizeof *out);
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        const char *ir = test_format("define void @\"%s\"(ptr %%p) \"kiln-kernel\" {\n"
                                     "  %%n = load i32, ptr %%p\n"
                                     "  call void @llvm.memset(ptr %%p, i8 1, i32 %%n, i1 0)\n"
                                     "  call void @kiln_barrier()\n"
                                     "  ret void\n"
                                     "}\n"
                                     "declare void @kiln_barrier()\n",
                                     names[i]);
        kiln_kernel *kernel = build_kernel(KILN_LANGUAGE_IR, ir, names[i]);
        out[0] = 256 * sizeof *out;
        out[255] = 0;
        ASSERT_OK(run_one_item(queue, kernel, out));
        ck_assert_int_eq(out[255], 0x01010101);
        kiln_kernel_release(kernel);
    }
    ASSERT_OK(kiln_free(queue, out));
    kiln_queue_release(queue);
}
END_TEST

TEST_SUITE(driver)
{
    tcase_add_loop_test(tests, kernels_follow_pointers_in_every_memory_model, 0,
                        G_N_ELEMENTS(memory_models) * RUNTIME_COUNT);
    tcase_add_loop_test(tests, the_host_shares_fine_grained_svm_with_atomics_if_there_are_any, 0,
                        RUNTIME_COUNT + 1);
    tcase_add_test(tests, no_device_is_asked_to_copy_another_s_host_memory);
    tcase_add_loop_test(tests, a_free_waits_for_each_kernel_that_was_told_of_its_svm, 0,
                        RUNTIME_COUNT);
    tcase_add_test(tests, coarse_svm_refuses_shared_memory);
    tcase_add_loop_test(tests, a_skipped_device_is_explained, 0, G_N_ELEMENTS(unusable));
    tcase_add_test(tests, a_missing_runtime_is_explained);
    tcase_add_loop_test(tests, a_refusal_names_kernel_device_and_cause, 0, G_N_ELEMENTS(refusals));
    tcase_add_loop_test(tests, a_module_names_only_scopes_and_orders_that_its_device_has, 0,
                        G_N_ELEMENTS(fittings));
    tcase_add_test(tests, a_kernel_may_lower_the_largest_group);
    tcase_add_loop_test(tests, a_prime_range_runs_in_large_groups, 0, RUNTIME_COUNT);
    tcase_add_test(tests, the_queue_outlives_the_runtime_s_failures);
    tcase_add_loop_test(tests, a_kernel_may_have_any_name, 0, RUNTIME_COUNT);
}
