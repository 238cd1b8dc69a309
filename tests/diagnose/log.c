/* What KILN_LOG=info says of each launch. */
#include "tests/conformance/fixture.h"

static void launch_in_groups(const size_t *sizes, size_t count)
{
    static const char source[] = "kernel void ids(global int *out) { *out = get_local_size(0); }";
    kiln_context *context =
        new_context(KILN_DESC(kiln_context_desc, .log = gather_log, .log_level = KILN_LOG_INFO,
                              .cache_dir = test_scratch_path("cache")));
    kiln_queue *queue = in_order_queue(selected(context, "cpu"));
    kiln_kernel *ids = new_kernel(context, KILN_LANGUAGE_OPENCL_C, source, "ids");
    int *out = shared_zeros(queue, sizeof *out);
    for (size_t i = 0; i < count; i++)
        ASSERT_OK(kiln_launch(queue, ids, &KILN_ARG(out), 1,
                              LAUNCH(KILN_RANGE(sizes[i]), .local = KILN_RANGE(sizes[i]))));
    ASSERT_OK(kiln_queue_wait(queue));
}

START_TEST(each_launch_says_where_it_ran_and_where_its_code_came_from)
{
    launch_in_groups((size_t[]){64, 64, 32}, 3);
    launch_in_groups((size_t[]){32}, 1);
    const char *log = gathered_log();
    ck_assert_uint_eq(count_in(log, "launch of ids"), 4);
    ASSERT_CONTAINS(log, "over 64 on cpu:0 (cpu): cache miss, so compiled: the disk cache has");
    ASSERT_CONTAINS(log, "over 64 on cpu:0 (cpu): cache hit in memory\n");
    ASSERT_CONTAINS(log, "over 32 on cpu:0 (cpu): cache miss, so recompiled: the local size is 32, "
                         "and was 64\n");
    ASSERT_CONTAINS(log, "over 32 on cpu:0 (cpu): cache hit on disk\n");
}
END_TEST

TEST_SUITE(launch_log)
{
    tcase_add_test(tests, each_launch_says_where_it_ran_and_where_its_code_came_from);
}
