#include "tests/conformance/fixture.h"

#include <glib.h>
#include <jansson.h>
#include <sys/stat.h>

#define INFO(...) TEST_RUN(test_build_path("bin/kiln-info"), __VA_ARGS__)

START_TEST(devices_and_absent_drivers_are_listed)
{
    g_setenv("KILN_THREADS", "13", TRUE);
    test_result result = TEST_RUN_OK(test_build_path("bin/kiln-info"));
    ASSERT_CONTAINS(result.out, "cpu:0  ");
    ASSERT_CONTAINS(result.out, "compute units     13\n");
    ASSERT_CONTAINS(result.out, "cuda is absent: ");
    ASSERT_CONTAINS(result.out, "opencl is absent: ");
}
END_TEST

START_TEST(json_describes_every_device)
{
    test_use_device(_i);
    test_result result = INFO("--json");
    ck_assert_msg(result.status == 0, "%s", result.err);
    json_t *report = json_loads(result.out, 0, NULL);
    const char *chosen = NULL, *selector = NULL, *absent = NULL, *reason = NULL;
    int usable = 0, group = 0;
    ck_assert_int_eq(json_unpack(report, "{ss s[{ss sb si}] s[{ss ss}]}", "default", &chosen,
                                 "devices", "selector", &selector, "usable", &usable,
                                 "max_group_size", &group, "absent_drivers", "driver", &absent,
                                 "reason", &reason),
                     0);
    ck_assert_str_eq(chosen, test_format("%s:0", g_getenv("KILN_DEVICE")));
    ck_assert_str_eq(selector, chosen);
    ck_assert(usable && group >= 256 && *absent && *reason);
    json_decref(report);
}
END_TEST

START_TEST(a_failed_selection_is_reported_beside_the_list)
{
    g_setenv("KILN_DEVICE", "a\"b\\\xff", TRUE);
    test_result result = INFO("--json");
    ck_assert_int_eq(result.status, 1);
    json_t *report = json_loads(result.out, 0, NULL);
    ASSERT_CONTAINS(json_string_value(json_object_get(report, "error")), "KILN_DEVICE=a\"b\\");
    json_t *first = json_array_get(json_object_get(report, "devices"), 0);
    ck_assert_str_eq(json_string_value(json_object_get(first, "selector")), "cpu:0");
    json_decref(report);
}
END_TEST

START_TEST(canonical_arch_prints_the_list_or_fails)
{
    ck_assert_str_eq(INFO("--canonical-arch").out, "native\n");
    ck_assert_str_eq(INFO("--canonical-arch", "8.6;GFX908").out, "sm_86,gfx908\n");
    ck_assert_str_eq(INFO("--canonical-arch=86", "90").out, "sm_86,sm_90\n");
    ck_assert_str_eq(INFO("--canonical-arch", "-arch", "sm_80").out, "sm_80\n");
    g_setenv("KILN_ARCH", "Hopper", TRUE);
    ck_assert_str_eq(INFO("--canonical-arch").out, "sm_90\n");

    test_result typo = INFO("--canonical-arch", "gfx9o8");
    ck_assert_int_eq(typo.status, 1);
    ck_assert_str_eq(typo.out, "");
    ASSERT_CONTAINS(typo.err, "gfx9o8");
    ck_assert_int_eq(INFO("--jsn").status, 2);
}
END_TEST

static int files_shown_by(const char *option, const char *folder)
{
    test_result result = INFO(option, "--json");
    ck_assert_msg(result.status == 0, "%s", result.err);
    json_t *report = json_loads(result.out, 0, NULL);
    const char *shown = NULL;
    int files = -1, bytes = -1, limit = -1;
    ck_assert_int_eq(json_unpack(report, "{ss si si si sn}", "folder", &shown, "files", &files,
                                 "bytes", &bytes, "limit_bytes", &limit, "refusal"),
                     0);
    ck_assert_str_eq(shown, folder);
    ck_assert(bytes == 4096 * files && limit == 7 << 20);
    json_decref(report);
    return files;
}

START_TEST(the_cache_is_shown_and_cleared)
{
    const char *folder = test_scratch_path("a \"caché\"\\");
    g_setenv("KILN_CACHE_DIR", folder, TRUE);
    g_setenv("KILN_MAX_CACHE_MIB", "7", TRUE);
    ck_assert_int_eq(files_shown_by("--cache", folder), 0);
    step_kernel(NULL);
    ck_assert_int_eq(files_shown_by("--cache", folder), 1);
    ASSERT_CONTAINS(INFO("--cache").out, "4 KiB of 7 MiB");
    ck_assert_int_eq(files_shown_by("--clear-cache", folder), 0);
    ck_assert_int_eq(files_shown_by("--cache", folder), 0);

    ck_assert_int_eq(chmod(folder, 0777), 0);
    ASSERT_CONTAINS(INFO("--cache").out, "not used  other users can write");
    g_setenv("KILN_CACHE_DIR", test_write_file("file", ""), TRUE);
    test_result refused = INFO("--clear-cache");
    ck_assert_int_eq(refused.status, 1);
    ASSERT_CONTAINS(refused.err, "Not a directory");
}
END_TEST

TEST_SUITE(kiln_info)
{
    tcase_add_test(tests, the_cache_is_shown_and_cleared);
    tcase_add_test(tests, devices_and_absent_drivers_are_listed);
    tcase_add_loop_test(tests, json_describes_every_device, 0, test_device_count());
    tcase_add_test(tests, a_failed_selection_is_reported_beside_the_list);
    tcase_add_test(tests, canonical_arch_prints_the_list_or_fails);
}
