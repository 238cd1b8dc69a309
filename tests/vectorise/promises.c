/* What a launch's range and pointers let the CPU's compiler assume must never change a result. */
#include "tests/support/support.h"

#include <glib.h>
#include <string.h>

static const char source[] =
    "#include <kiln.h>\n"
    "KILN_KERNEL void accumulate(int *sum, const int *term, int trips) {\n"
    "    size_t i = kiln_global_id(0);\n"
    "    for (int k = 0; k < trips; k++) sum[i] += term[i];\n"
    "}\n"
    "KILN_KERNEL void through(int *direct, int **hidden, int trips) {\n"
    "    size_t i = kiln_global_id(0);\n"
    "    for (int k = 0; k < trips; k++) direct[i] += hidden[0][i];\n"
    "}\n"
    "KILN_KERNEL void stream(double *out, const double *in, int shift) {\n"
    "    size_t i = kiln_global_id(0);\n"
    "    out[i + shift] = 2 * in[i];\n"
    "}\n"
    "KILN_KERNEL void columns(int *out, const int *in, int scale) {\n"
    "    size_t x = kiln_global_id(0), y = kiln_global_id(1), z = kiln_global_id(2);\n"
    "    size_t at = (x * kiln_global_size(1) + y) * kiln_global_size(2) + z;\n"
    "    out[at] += in[at] * scale + x + 100 * y + 10000 * z + kiln_global_size(0);\n"
    "}\n";

static kiln_queue *queue;
static kiln_module *module;

static void set_up(void)
{
    ASSERT_OK(kiln_queue_create(test_device(0), NULL, &queue));
    ASSERT_OK(kiln_module_register(NULL, source, strlen(source),
                                   KILN_DESC(kiln_module_desc, .language = KILN_LANGUAGE_C),
                                   &module));
}

static void launch(const char *name, void *first, void *second, int number, kiln_range range)
{
    kiln_kernel *kernel;
    ASSERT_OK(kiln_module_kernel(module, name, &kernel));
    kiln_arg args[] = {KILN_ARG(first), KILN_ARG(second), KILN_ARG(number)};
    ASSERT_OK(kiln_launch(queue, kernel, args, G_N_ELEMENTS(args),
                          KILN_DESC(kiln_launch_desc, .global = range)));
    kiln_kernel_release(kernel);
}

static int *counting_numbers(int count)
{
    int *numbers = kiln_malloc_shared(queue, count * sizeof *numbers);
    for (int i = 0; i < count; i++)
        numbers[i] = i;
    return numbers;
}

enum { COUNT = 301, TRIPS = 5 };

static void assert_multiples(const int *numbers, int factor)
{
    ASSERT_OK(kiln_queue_wait(queue));
    for (int i = 0; i < COUNT; i++)
        ck_assert_msg(numbers[i] == i * factor, "%d is not %d * %d", numbers[i], i, factor);
}

START_TEST(pointers_may_meet_after_a_launch_in_which_they_did_not)
{
    set_up();
    int *a = counting_numbers(COUNT), *b = counting_numbers(COUNT), *c = counting_numbers(COUNT);
    launch("accumulate", a, b, TRIPS, KILN_RANGE(COUNT));
    assert_multiples(a, 1 + TRIPS);
    launch("accumulate", b, b, TRIPS, KILN_RANGE(COUNT));
    assert_multiples(b, 1 << TRIPS);

    int **hidden = kiln_malloc_shared(queue, sizeof *hidden);
    *hidden = c;
    launch("through", c, (void *)hidden, TRIPS, KILN_RANGE(COUNT));
    assert_multiples(c, 1 << TRIPS);
}
END_TEST

START_TEST(replay_may_give_two_arguments_one_allocation)
{
    set_up();
    int *a = counting_numbers(COUNT), *b = counting_numbers(COUNT);
    kiln_graph *graph;
    ASSERT_OK(kiln_graph_begin(queue));
    launch("accumulate", a, b, TRIPS, KILN_RANGE(COUNT));
    ASSERT_OK(kiln_graph_bind_memory(queue, b, COUNT * sizeof *b, 0));
    ASSERT_OK(kiln_graph_end(queue, &graph));
    ASSERT_OK(kiln_graph_replay(queue, graph, (kiln_arg[]){KILN_ARG(a)}, 1, NULL));
    assert_multiples(a, 1 << TRIPS);
    kiln_graph_release(graph);
}
END_TEST

START_TEST(large_outputs_arrive_whatever_their_alignment)
{
    /* Only a part is touched, but together the allocations outgrow any cache of two threads. */
    enum { BYTES = 200 << 20, ITEMS = (2 * BYTES / 256) + 3 };
    g_setenv("KILN_THREADS", "2", true);
    set_up();
    double *in = kiln_malloc_shared(queue, BYTES), *out = kiln_malloc_shared(queue, BYTES);
    for (int shift = 0; shift < 3; shift++) {
        for (int i = 0; i < ITEMS; i++)
            in[i] = i + shift;
        launch("stream", out, in, shift, KILN_RANGE(ITEMS));
        ASSERT_OK(kiln_queue_wait(queue));
        int wrong = 0;
        for (int i = 0; i < ITEMS; i++)
            wrong += out[i + shift] != 2.0 * (i + shift);
        ck_assert_int_eq(wrong, 0);
    }
}
END_TEST

START_TEST(vectors_may_run_along_any_dimension)
{
    static const int sizes[][3] = {{19, 37, 1}, {3, 17, 45}, {70, 2, 1}, {1, 1, 99}};
    set_up();
    for (size_t s = 0; s < G_N_ELEMENTS(sizes); s++) {
        int nx = sizes[s][0], ny = sizes[s][1], nz = sizes[s][2], count = nx * ny * nz;
        int *out = counting_numbers(count + 1), *in = counting_numbers(count);
        launch("columns", out, in, 3, KILN_RANGE(nx, ny, nz));
        ASSERT_OK(kiln_queue_wait(queue));
        for (int at = 0; at < count; at++) {
            int x = at / (ny * nz), y = at / nz % ny, z = at % nz;
            ck_assert_msg(out[at] == 4 * at + x + 100 * y + 10000 * z + nx, "%d of %dx%dx%d", at,
                          nx, ny, nz);
        }
        ck_assert_int_eq(out[count], count);
    }
}
END_TEST

TEST_SUITE(promises)
{
    tcase_add_test(tests, pointers_may_meet_after_a_launch_in_which_they_did_not);
    tcase_add_test(tests, replay_may_give_two_arguments_one_allocation);
    tcase_add_test(tests, large_outputs_arrive_whatever_their_alignment);
    tcase_add_test(tests, vectors_may_run_along_any_dimension);
}
