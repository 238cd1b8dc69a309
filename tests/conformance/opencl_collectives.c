#include "tests/conformance/fixture.h"

#include <glib.h>

enum { ROW = 14, ROWS = 5, ITEMS = ROW * ROWS, RESULTS = 12 };

static const char source[] =
    "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n"
    "kernel void k(global int *results, global atomic_uint *cells) {\n"
    "    int me = get_local_linear_id(), x = me * 37 % 101 - 50;\n"
    "    global int *out = results + 12 * me;\n"
    "    *out++ = get_sub_group_id() << 16 | get_sub_group_local_id() << 8 | "
    "get_sub_group_size();\n"
    "    *out++ = sub_group_reduce_add(x);\n"
    "    *out++ = sub_group_scan_exclusive_min((char)x);\n"
    "    *out++ = sub_group_scan_inclusive_max((half)x);\n"
    "    *out++ = sub_group_broadcast((long2)(1, x), 0).y;\n"
    "    *out++ = sub_group_ballot_exclusive_scan(sub_group_ballot(x > 0));\n"
    "    *out++ = x > 0 ? sub_group_broadcast_first(x) + 1000 * sub_group_elect() : 0;\n"
    "    *out++ = sub_group_non_uniform_scan_exclusive_logical_and(x + 50 & 6);\n"
    "    *out++ = sub_group_non_uniform_all_equal(me / 8);\n"
    "    sub_group_barrier(CLK_GLOBAL_MEM_FENCE, memory_scope_sub_group);\n"
    "    *out++ = work_group_scan_inclusive_add(x);\n"
    "    *out++ = work_group_broadcast(x, 3, 2);\n"
    "    *out++ = work_group_all(me);\n"
    "    atomic_fetch_max_explicit(cells, x, memory_order_release, memory_scope_work_group);\n"
    "    uint seen = 0;\n"
    "    while (!atomic_compare_exchange_weak_explicit(cells + 1, &seen, seen + me,\n"
    "               memory_order_acq_rel, memory_order_relaxed, memory_scope_device)) {}\n"
    "    if (!atomic_flag_test_and_set((global atomic_flag *)cells + 2))\n"
    "        atomic_fetch_add(cells + 3, 1);\n"
    "    atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_seq_cst, memory_scope_device);\n"
    "    work_group_barrier(CLK_GLOBAL_MEM_FENCE, memory_scope_work_group);\n"
    "    if (me == 0)\n"
    "        atomic_store(cells + 2, atomic_load_explicit(cells + 1, memory_order_acquire));\n"
    "}\n";

static int x_of(int item)
{
    return item * 37 % 101 - 50;
}

static void check_item(const int *got, int me, int size)
{
    int first = me - me % size, end = MIN(first + size, ITEMS);
    int sum = 0, least = INT8_MAX, greatest = x_of(me), positives = 0, elected = me, all = 1;
    int running = 0;
    for (int i = 0; i <= me; i++)
        running += x_of(i);
    for (int i = first; i < end; i++)
        sum += x_of(i);
    for (int i = me - 1; i >= first; i--) {
        least = MIN(least, x_of(i));
        greatest = MAX(greatest, x_of(i));
        positives += x_of(i) > 0;
        elected = x_of(i) > 0 ? i : elected;
        all = all && (x_of(i) + 50) & 6;
    }
    const int expected[RESULTS] = {(me / size) << 16 | (me - first) << 8 | (end - first),
                                   sum,
                                   least,
                                   greatest,
                                   x_of(first),
                                   positives,
                                   x_of(me) > 0 ? x_of(elected) + 1000 * (elected == me) : 0,
                                   all,
                                   first / 8 == (end - 1) / 8,
                                   running,
                                   x_of(2 * ROW + 3),
                                   0};
    for (int i = 0; i < RESULTS; i++)
        if (got[i] != expected[i])
            ck_abort_msg("result %d of item %d is %d, not %d", i, me, got[i], expected[i]);
}

START_TEST(opencl_c_has_collectives_and_c11s_atomics)
{
    kiln_device *device = test_device(_i);
    kiln_queue *queue = in_order_queue(device);
    kiln_module *module;
    kiln_kernel *kernel;
    ASSERT_OK(kiln_module_register(kiln_device_context(device), source, sizeof source - 1,
                                   KILN_DESC(kiln_module_desc, .language = KILN_LANGUAGE_OPENCL_C,
                                             .options = KILN_STRINGS("-cl-std=CL2.0")),
                                   &module));
    ASSERT_OK(kiln_module_kernel(module, "k", &kernel));
    int *results = shared_zeros(queue, sizeof(int[ITEMS][RESULTS]));
    unsigned *cells = shared_zeros(queue, sizeof(unsigned[4])), greatest = 0;
    kiln_arg args[] = {KILN_ARG(results), KILN_ARG(cells)};
    ASSERT_OK(kiln_launch(queue, kernel, args, 2,
                          LAUNCH(KILN_RANGE(ROW, ROWS), .local = KILN_RANGE(ROW, ROWS))));
    ASSERT_OK(kiln_queue_wait(queue));

    for (int me = 0; me < ITEMS; me++) {
        check_item(&results[(size_t)me * RESULTS], me,
                   (int)device_property(device, KILN_DEVICE_SUBGROUP_SIZE));
        greatest = MAX(greatest, (unsigned)x_of(me));
    }
    ck_assert_uint_eq(cells[0], greatest);
    ck_assert_uint_eq(cells[2], ITEMS * (ITEMS - 1) / 2);
    ck_assert_uint_eq(cells[3], 1);
    kiln_kernel_release(kernel);
    kiln_module_release(module);
}
END_TEST

TEST_SUITE(opencl_collectives)
{
    ADD_DEVICE_TEST(tests, opencl_c_has_collectives_and_c11s_atomics);
}
