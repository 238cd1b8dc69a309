/* printf and assert. */
#include "tests/conformance/kernels/reports.h"
#include "tests/conformance/single_source.h"

#include <fcntl.h>
#include <glib.h>
#include <stdio.h>
#include <unistd.h>

static void capture_output(void)
{
    int file = open(test_scratch_path("output"), O_WRONLY | O_CREAT, 0600);
    ck_assert_int_ge(file, 0);
    ck_assert_int_eq(fflush(stdout), 0);
    ck_assert_int_eq(dup2(file, STDOUT_FILENO), STDOUT_FILENO);
    close(file);
}

static const char *output(void)
{
    return test_read_file(test_scratch_path("output"), NULL);
}

START_TEST(printf_prints_as_the_hosts_does)
{
    kiln_queue *queue = in_order_queue(test_device(_i));
    sample *s = shared_zeros(queue, sizeof *s);
    *s = (sample){-5000000000000, 2.0 / 3, -1.5F, -70000, 5, "kiln", {'a', 'b', 'c', 'd'}};
    capture_output();
    RUN_KERNEL(queue, print_formats(s), KILN_RANGE(1));

    g_autoptr(GString) expected = g_string_new("");
#define APPEND(...) g_string_append_printf(expected, __VA_ARGS__)
    EACH_FORMAT(APPEND, s);
    APPEND("%s", "kiln\nxy\nchosen 1\n%s %f %d %y %\n(null)\n");
    ck_assert_str_eq(output(), expected->str);
}
END_TEST

START_TEST(every_item_prints_once_and_launches_print_in_order)
{
    enum { LAUNCHES = 12, ITEMS = 70 };
    kiln_queue *queue = in_order_queue(test_device(_i));
    capture_output();
    for (int tag = 0; tag < LAUNCHES; tag++)
        ASSERT_OK(kiln_parallel_for(queue, print_ids(tag), KILN_RANGE(ITEMS)));
    ASSERT_OK(kiln_queue_wait(queue));

    g_auto(GStrv) lines = g_strsplit(output(), "\n", -1);
    ck_assert_uint_eq(g_strv_length(lines), (LAUNCHES * ITEMS) + 1);
    for (int line = 0; line < LAUNCHES * ITEMS; line++) {
        const char *const *own = (const char *const *)&lines[line - (line % ITEMS)];
        g_autofree char *wanted = g_strdup_printf("%d %d", line / ITEMS, line % ITEMS);
        g_autofree const char **launch = g_new0(const char *, ITEMS + 1);
        memcpy((void *)launch, (const void *)own, ITEMS * sizeof *launch);
        if (!g_strv_contains(launch, wanted))
            ck_abort_msg("\"%s\" is missing or out of order", wanted);
    }

    /* More at once than there are reports to lend. */
    kiln_queue *unordered = out_of_order_queue(kiln_queue_device(queue));
    for (int i = 0; i < LAUNCHES; i++)
        ASSERT_OK(kiln_parallel_for(unordered, print_ids(-1), KILN_RANGE(ITEMS)));
    ASSERT_OK(kiln_queue_wait(unordered));
    ck_assert_uint_eq(count_in(output(), "-1 69\n"), LAUNCHES);
}
END_TEST

START_TEST(output_past_the_limit_is_dropped_with_a_warning)
{
    enum { FITS = (4 << 20) / 32 };
    kiln_context *context = new_context(KILN_DESC(kiln_context_desc, .log = gather_log));
    kiln_queue *queue = in_order_queue(selected(context, "cpu"));
    capture_output();
    RUN_KERNEL(queue, print_ids(1), KILN_RANGE(FITS));
    ck_assert_str_eq(gathered_log(), "");
    RUN_KERNEL(queue, print_ids(2), KILN_RANGE(FITS + 1));
    ASSERT_CONTAINS(gathered_log(), "kernel print_ids: some of printf's output was dropped");
    size_t lines = 0;
    for (const char *at = output(); *at; at++)
        lines += *at == '\n';
    ck_assert_uint_eq(lines, 2UL * FITS);
}
END_TEST

START_TEST(opencl_prints_vectors)
{
    kiln_queue *queue = in_order_queue(test_device(_i));
    kiln_kernel *kernel = new_kernel(
        NULL, KILN_LANGUAGE_OPENCL_C,
        "kernel void k(int n) {"
        "  printf(\"%2.1v4hlf|%#v2hhx|%v3ld|%s %f\\n\", (float4)(1, 2, 3, n), (uchar2)(250, n),"
        "         (long3)(-n), \"text\", 0.5f); }",
        "k");
    int n = 4;
    capture_output();
    ASSERT_OK(kiln_launch(queue, kernel, &KILN_ARG(n), 1, LAUNCH(KILN_RANGE(1))));
    ASSERT_OK(kiln_queue_wait(queue));
    ck_assert_str_eq(output(), "1.0,2.0,3.0,4.0|0xfa,0x4|-4,-4,-4|text 0.500000\n");
}
END_TEST

START_TEST(a_failed_assertion_fails_its_event_and_skips_what_it_guards)
{
    enum { WIDTH = 40, ITEMS = 3 * WIDTH, BAD = (2 * WIDTH) + 7, LAUNCHES = 300 };
    kiln_queue *queue = in_order_queue(test_device(_i));
    int *table = shared_zeros(queue, sizeof *table);
    int *index = shared_zeros(queue, ITEMS * sizeof *index);
    int *out = shared_zeros(queue, ITEMS * sizeof *out);
    *table = 9;
    index[BAD] = INT32_MAX;
    kiln_event **failed = event_slot(), **next = event_slot();
    atomic_int count = 0;
    ASSERT_OK(kiln_parallel_for(queue, look_up(out, table, index, 1), KILN_RANGE(WIDTH, 3),
                                .event = failed));
    ASSERT_OK(kiln_host_task(queue, count_task, &count, SUBMIT(.event = next)));
    ASSERT_FAILS(kiln_event_wait(*failed), KILN_ERROR_KERNEL, "reports.c:30: ",
                 "assertion 'at >= 0 && at < count' failed in work-item (7, 2) of kernel look_up");
    ASSERT_FAILS(kiln_event_wait(*next), KILN_ERROR_DEPENDENCY, "at < count");
    ASSERT_FAILS(kiln_queue_wait(queue), KILN_ERROR_KERNEL, "at < count");
    ck_assert_int_eq(count, 0);
    for (int i = 0; i < ITEMS; i++)
        ck_assert_int_eq(out[i], i == BAD ? 0 : 9);

    /* More than there are reports, and none may hold the old failure. */
    index[BAD] = 0;
    for (int i = 0; i < LAUNCHES; i++)
        ASSERT_OK(kiln_parallel_for(queue, look_up(out, table, index, 1), KILN_RANGE(WIDTH, 3)));
    ASSERT_OK(kiln_queue_wait(queue));
    ck_assert_int_eq(out[BAD], 9);
}
END_TEST

START_TEST(a_failure_before_a_barrier_stops_its_group_alone)
{
    enum { GROUPS = 3, ITEMS = GROUPS * SUM_GROUP, STEPS = 6 };
    kiln_queue *queue = in_order_queue(test_device(_i));
    int *numbers = shared_zeros(queue, ITEMS * sizeof *numbers);
    for (unsigned step = 0; step <= STEPS; step++) {
        for (int i = 0; i < ITEMS; i++)
            numbers[i] = 1;
        unsigned bad = SUM_GROUP + (SUM_GROUP >> step) - 1;
        ASSERT_OK(kiln_parallel_for(queue, checked_sum(numbers, bad, step), KILN_RANGE(ITEMS),
                                    .local = KILN_RANGE(SUM_GROUP)));
        ASSERT_FAILS(kiln_queue_wait(queue), KILN_ERROR_KERNEL,
                     step ? "bad_step != step" : "bad_step != 0",
                     test_format("work-item %u of", bad));
        for (size_t group = 0; group < GROUPS; group++)
            ck_assert_int_eq(numbers[group * SUM_GROUP], group == 1 ? 1 : SUM_GROUP);
    }
    RUN_KERNEL(queue, checked_sum(numbers, ITEMS, 0), KILN_RANGE(ITEMS),
               .local = KILN_RANGE(SUM_GROUP));
    ck_assert_int_eq(numbers[SUM_GROUP], SUM_GROUP);
}
END_TEST

START_TEST(a_trap_fails_its_event_and_the_device_goes_on)
{
    enum { ITEMS = 2 * SUM_GROUP, BAD = SUM_GROUP + 5 };
    kiln_queue *queue = in_order_queue(test_device(_i));
    int *numbers = shared_zeros(queue, ITEMS * sizeof *numbers);
    numbers[0] = numbers[SUM_GROUP] = 7;
    numbers[BAD] = -1;
    ASSERT_OK(kiln_parallel_for(queue, spread_first(numbers), KILN_RANGE(ITEMS),
                                .local = KILN_RANGE(SUM_GROUP)));
    ASSERT_FAILS(kiln_queue_wait(queue), KILN_ERROR_KERNEL,
                 test_format("trapped in work-item %d of kernel spread_first", BAD));
    ck_assert_int_eq(numbers[1], 7);
    ck_assert_int_eq(numbers[SUM_GROUP + 1], 0);

    numbers[BAD] = 0;
    RUN_KERNEL(queue, spread_first(numbers), KILN_RANGE(ITEMS), .local = KILN_RANGE(SUM_GROUP));
    ck_assert_int_eq(numbers[BAD], 7);
}
END_TEST

START_TEST(a_trap_has_its_line_with_debug_information)
{
    static const char code[] = "#include <kiln.h>\n"
                               "static void stop(void) { __builtin_trap(); }\n"
                               "KILN_KERNEL void k(void) { stop(); }\n";
    kiln_module *module = NULL;
    kiln_kernel *kernel = NULL;
    ASSERT_OK(
        kiln_module_register(NULL, code, sizeof code - 1,
                             KILN_DESC(kiln_module_desc, .name = "stop.c",
                                       .language = KILN_LANGUAGE_C, .options = KILN_STRINGS("-g")),
                             &module));
    ASSERT_OK(kiln_module_kernel(module, "k", &kernel));
    kiln_queue *queue = in_order_queue(test_device(_i));
    ASSERT_OK(kiln_launch(queue, kernel, NULL, 0, LAUNCH(KILN_RANGE(1))));
    ASSERT_FAILS(kiln_queue_wait(queue), KILN_ERROR_KERNEL,
                 "stop.c:2:26, called from stop.c:3:28: trapped in work-item 0 of kernel k");
    kiln_kernel_release(kernel);
    kiln_module_release(module);
}
END_TEST

TEST_SUITE(reports)
{
    ADD_DEVICE_TEST(tests, printf_prints_as_the_hosts_does);
    ADD_DEVICE_TEST(tests, every_item_prints_once_and_launches_print_in_order);
    tcase_add_test(tests, output_past_the_limit_is_dropped_with_a_warning);
    ADD_DEVICE_TEST(tests, opencl_prints_vectors);
    ADD_DEVICE_TEST(tests, a_failed_assertion_fails_its_event_and_skips_what_it_guards);
    ADD_DEVICE_TEST(tests, a_failure_before_a_barrier_stops_its_group_alone);
    ADD_DEVICE_TEST(tests, a_trap_fails_its_event_and_the_device_goes_on);
    tcase_add_test(tests, a_trap_has_its_line_with_debug_information);
}
