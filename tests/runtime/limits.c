/* The limits that can be adjusted, and the place of the cache. */
#include "tests/conformance/fixture.h"

#include <glib.h>
#include <glib/gstdio.h>
#include <unistd.h>

#define CONTEXT(...) new_context(KILN_DESC(kiln_context_desc, .device = "cpu", __VA_ARGS__))

/* Each work-item fills both ends of its memory, and reads them back after any barrier. */
static const char hoarders[] = "#define HOARD(name, ints, wait) kernel void name(global int *out) {"
                               "  volatile int all[ints]; int i = get_global_id(0);"
                               "  all[out[i]] = i; all[ints - 1 - out[i]] = 2 * i; wait;"
                               "  out[i] = all[0] + all[ints - 1]; }\n"
                               "HOARD(alone, 1 << 20, )\n"
                               "HOARD(together, 1 << 16, barrier(CLK_LOCAL_MEM_FENCE))\n"
                               "kernel void shares(global int *out, local int *all, int last) {"
                               "  int i = get_local_id(0); all[last - i] = 3 * i;"
                               "  barrier(CLK_LOCAL_MEM_FENCE); out[i] = all[last - i]; }\n";

static kiln_status run(kiln_context *context, const char *name, size_t items, size_t local_bytes)
{
    kiln_queue *queue = in_order_queue(selected(context, NULL));
    kiln_kernel *kernel = new_kernel(context, KILN_LANGUAGE_OPENCL_C, hoarders, name);
    int *out = shared_zeros(queue, items * sizeof *out);
    int last = (int)(local_bytes / sizeof(int)) - 1;
    const kiln_arg args[] = {KILN_ARG(out), KILN_LOCAL_ARG(local_bytes), KILN_ARG(last)};
    kiln_status status = kiln_launch(queue, kernel, args, local_bytes ? 3 : 1,
                                     LAUNCH(KILN_RANGE(items), .local = KILN_RANGE(items)));
    if (status == KILN_OK)
        status = kiln_queue_wait(queue);
    if (status != KILN_OK)
        return status;
    for (size_t i = 0; i < items; i++)
        ck_assert_int_eq(out[i], 3 * i);
    return KILN_OK;
}

START_TEST(private_memory_of_a_group_is_limited_and_adjustable)
{
    ASSERT_OK(run(CONTEXT(), "alone", 4096, 0));
    ASSERT_INVALID(run(CONTEXT(), "together", 2048, 0), "together", "KILN_MAX_PRIVATE_MIB",
                   "at most 268435456", "smaller groups");
    g_setenv("KILN_MAX_PRIVATE_MIB", "3", TRUE);
    ASSERT_INVALID(run(CONTEXT(), "alone", 16, 0), "alone needs 4194304 bytes", "at most 3145728");
    ASSERT_OK(run(CONTEXT(.max_private_mib = 4), "alone", 16, 0));
    ASSERT_INVALID(run(CONTEXT(), "together", 64, 0), "at most 3145728");
    ASSERT_OK(run(CONTEXT(.max_private_mib = 17), "together", 64, 0));
    kiln_context *checking = new_context(KILN_DESC(kiln_context_desc, .device = "check"));
    ASSERT_INVALID(run(checking, "together", 16, 0), "together needs", "at most 3145728");
    ASSERT_OK(run(checking, "together", 8, 0));
}
END_TEST

START_TEST(local_memory_of_a_group_is_limited_and_adjustable)
{
    ASSERT_OK(run(CONTEXT(), "shares", 16, 1 << 20));
    ASSERT_INVALID(run(CONTEXT(), "shares", 16, 8 << 20), "shares needs 8388608", "at most 1048576",
                   "KILN_MAX_LOCAL_KIB");
    g_setenv("KILN_MAX_LOCAL_KIB", "8192", TRUE);
    ASSERT_OK(run(CONTEXT(), "shares", 16, 8 << 20));
    kiln_context *small = CONTEXT(.max_local_kib = 48);
    ck_assert_uint_eq(device_property(selected(small, NULL), KILN_DEVICE_MAX_LOCAL_BYTES), 49152);
    ASSERT_INVALID(run(small, "shares", 16, 49156), "at most 49152");
}
END_TEST

START_TEST(limits_are_read_as_people_type_them_and_fields_beat_them)
{
    static const char *const names[] = {"KILN_MAX_MODULE_MIB",  "KILN_MAX_COMPILE_SECONDS",
                                        "KILN_MAX_COMPILE_MIB", "KILN_MAX_CACHE_MIB",
                                        "KILN_MAX_LOCAL_KIB",   "KILN_MAX_PRIVATE_MIB"};
    kiln_context *context = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_setenv(names[i], "2G", TRUE);
        ASSERT_INVALID(kiln_context_create(NULL, &context), names[i], "2G", "from 1 to");
        CONTEXT(.max_module_mib = 1, .max_compile_seconds = 1, .max_compile_mib = 1,
                .max_cache_mib = 1, .max_local_kib = 1, .max_private_mib = 1);
        g_setenv(names[i], " \"01\"\r\n", TRUE);
    }
    const char *large = test_format("%*s", (1 << 20) + 1, step_ir);
    kiln_module *module = NULL;
    ASSERT_INVALID(kiln_module_register(CONTEXT(), large, strlen(large), NULL, &module), "1 MiB");
    new_module(CONTEXT(.max_module_mib = 2, .max_compile_seconds = 100, .max_compile_mib = 4000),
               KILN_LANGUAGE_IR, large);
}
END_TEST

static const char *log_of_a_run(void)
{
    size_t before = strlen(gathered_log());
    step_kernel(CONTEXT(.log = gather_log, .log_level = KILN_LOG_INFO));
    return test_format("%s", gathered_log() + before);
}

static const char *lose_home(bool unset)
{
    g_unsetenv("KILN_CACHE_DIR");
    g_unsetenv("XDG_CACHE_HOME");
    g_setenv("HOME", test_write_file("not a folder", ""), TRUE);
    if (unset)
        g_unsetenv("HOME");
    g_setenv("TMPDIR", test_scratch_path(""), TRUE);
    return test_scratch_path(test_format("kiln-cache-%u", geteuid()));
}

START_TEST(with_no_usable_home_the_cache_is_in_the_temporary_folder)
{
    const char *folder = lose_home(_i);
    ASSERT_CONTAINS(log_of_a_run(), "started the worker");
    ck_assert_ptr_null(strstr(log_of_a_run(), "started the worker"));
    GStatBuf info;
    ck_assert(g_stat(folder, &info) == 0 && (info.st_mode & ALLPERMS) == 0700);
}
END_TEST

START_TEST(temporary_cache_that_another_could_have_made_is_not_used)
{
    const char *folder = lose_home(true);
    const char *other = _i ? test_scratch_path("other") : folder;
    ck_assert_int_eq(g_mkdir(other, 0700), 0);
    ck_assert_int_eq(_i ? symlink(other, folder) : chmod(folder, 0777), 0);
    ASSERT_CONTAINS(log_of_a_run(), "set KILN_CACHE_DIR");
    ck_assert_msg(g_rmdir(other) == 0, "something was written");
}
END_TEST

TEST_SUITE(limits)
{
    tcase_add_test(tests, private_memory_of_a_group_is_limited_and_adjustable);
    tcase_add_test(tests, local_memory_of_a_group_is_limited_and_adjustable);
    tcase_add_test(tests, limits_are_read_as_people_type_them_and_fields_beat_them);
    tcase_add_loop_test(tests, with_no_usable_home_the_cache_is_in_the_temporary_folder, 0, 2);
    tcase_add_loop_test(tests, temporary_cache_that_another_could_have_made_is_not_used, 0, 2);
}
