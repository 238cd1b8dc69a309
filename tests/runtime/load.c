/* Short forms of scripts/bench load, which check results and counts but time nothing. */
#include "bench/load/load.h"
#include "tests/conformance/fixture.h"

START_TEST(sixteen_threads_keep_their_order_on_shared_queues)
{
    enum { COMMANDS = 4000 };
    test_use_device(_i);
    ck_assert_uint_eq(crowd_run(NULL, COMMANDS, 9), COMMANDS);
}
END_TEST

static unsigned loaded_kernels(void)
{
    return count_in(test_read_file("/proc/self/maps", NULL), "kiln-step");
}

START_TEST(released_modules_leave_no_code_behind)
{
    enum { MODULES = 100, DIFFERENT = 4 };
    kiln_queue *queue = in_order_queue(selected(NULL, "cpu"));
    uint32_t *cell = shared_zeros(queue, sizeof *cell), expected = 0;
    kiln_event **start = event_slot();
    ASSERT_OK(kiln_host_event_create(NULL, start));
    for (uint32_t i = 0; i < MODULES; i++) {
        kiln_kernel *step = new_step(NULL, i % DIFFERENT);
        submit_step(queue, step, KILN_ARG(cell), i, KILN_EVENTS(*start), NULL);
        kiln_kernel_release(step);
        expected = (3 * expected) + i + (i % DIFFERENT);
    }
    ck_assert_uint_ge(loaded_kernels(), DIFFERENT);
    ASSERT_OK(kiln_host_event_signal(*start, KILN_OK, NULL));
    ASSERT_OK(kiln_queue_wait(queue));
    ck_assert_uint_eq(*cell, expected);
    while (loaded_kernels() > 0) /* Another thread unloads them. */
        g_usleep(5000);
}
END_TEST

/* It has blocks enough for the compiler to shorten its searches, and to skip slow passes. */
START_TEST(a_long_kernel_sees_its_own_stores)
{
    enum { ROUNDS = 130, CELLS = 7 };
    g_autoptr(GString) source = g_string_new("void lengthy(unsigned *x) {\nunsigned a = 1;\n");
    uint32_t expected[CELLS] = {0}, a = 1;
    for (unsigned i = 0; i < ROUNDS; i++) {
        g_string_append_printf(source, "a = a * 5 + x[%u]; if (a & 8) x[a %% %d] = a >> 3;\n",
                               i % CELLS, CELLS);
        a = (a * 5) + expected[i % CELLS];
        if (a & 8)
            expected[a % CELLS] = a >> 3;
        g_string_append(source, "while (a & 1) a = a / 2 & ~(x[0] & 2);\n");
        while (a & 1)
            a = a / 2 & ~(expected[0] & 2);
    }
    g_string_append(source, "}\n");
    kiln_queue *queue = in_order_queue(test_device(_i));
    uint32_t *x = shared_zeros(queue, sizeof expected);
    ASSERT_OK(kiln_launch(queue, new_kernel(NULL, KILN_LANGUAGE_C, source->str, "lengthy"),
                          &KILN_ARG(x), 1, LAUNCH(KILN_RANGE(1))));
    ASSERT_OK(kiln_queue_wait(queue));
    ck_assert_mem_eq(x, expected, sizeof expected);
}
END_TEST

TEST_SUITE(load)
{
    ADD_DEVICE_TEST(tests, sixteen_threads_keep_their_order_on_shared_queues);
    tcase_add_test(tests, released_modules_leave_no_code_behind);
    ADD_DEVICE_TEST(tests, a_long_kernel_sees_its_own_stores);
}
