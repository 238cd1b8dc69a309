#include "arch/unsupported.h"
#include "config.h"
#include "tests/support/support.h"

#include <glib.h>

static kiln_arch_verdict admit(const char *reported, bool allowed, kiln_arch_error *message)
{
    kiln_arch arch;
    ck_assert(kiln_arch_identify(reported, &arch, message));
    return kiln_arch_admit(&arch, reported, allowed, message);
}

START_TEST(promised_architectures_need_no_switch)
{
    static const char *const names[] = {
        "cpu",     "x86-64-v4", "spirv64", "sm_50",   "sm_61",   "sm_90a",
        "sm_121f", "gfx900",    "gfx906",  "gfx908",  "gfx90a",  "gfx942",
        "gfx950",  "gfx1030",   "gfx1036", "gfx1100", "gfx1153", "gfx1201",
    };
    kiln_arch_error message;
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        ck_assert_msg(admit(names[i], false, &message) == KILN_ARCH_SUPPORTED, "%s", names[i]);
}
END_TEST

START_TEST(untested_or_unknown_gpu_is_refused_until_the_switch_is_on)
{
    static const char *const names[] = {"gfx803", "sm_35", "gfx1010", "sm_107", "gfx1104"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        kiln_arch_error message;
        ck_assert_int_eq(admit(names[i], false, &message), KILN_ARCH_REFUSED);
        ASSERT_CONTAINS(message.text, names[i]);
        ASSERT_CONTAINS(message.text, "set KILN_UNSUPPORTED_ARCH=1");
        ck_assert_int_eq(admit(names[i], true, &message), KILN_ARCH_TOLERATED);
        ASSERT_CONTAINS(message.text, names[i]);
        ASSERT_CONTAINS(message.text, "going on");
    }
}
END_TEST

START_TEST(switch_is_read_as_people_write_it)
{
    static const char *const spellings[][2] = {
        {"0", "1"}, {"off", "on"}, {"OFF", "ON"}, {"False", "True"}, {"no\r\n", " \"yes\" "}};
    for (size_t i = 0; i < G_N_ELEMENTS(spellings); i++) {
        for (int expected = 0; expected < 2; expected++) {
            bool on = !expected;
            kiln_arch_error error;
            g_setenv("KILN_UNSUPPORTED_ARCH", spellings[i][expected], TRUE);
            ck_assert(kiln_arch_unsupported_default(&on, &error));
            ck_assert_int_eq(on, expected);
        }
    }
}
END_TEST

START_TEST(empty_switch_means_what_configure_chose)
{
    bool on = !KILN_UNSUPPORTED_ARCH_DEFAULT;
    kiln_arch_error error;
    g_setenv("KILN_UNSUPPORTED_ARCH", "", TRUE);
    ck_assert(kiln_arch_unsupported_default(&on, &error));
    ck_assert_int_eq(on, KILN_UNSUPPORTED_ARCH_DEFAULT);
}
END_TEST

START_TEST(switch_that_holds_an_architecture_is_an_error)
{
    bool on = false;
    kiln_arch_error error;
    g_setenv("KILN_UNSUPPORTED_ARCH", "gfx803", TRUE);
    ck_assert(!kiln_arch_unsupported_default(&on, &error));
    ASSERT_CONTAINS(error.text, "KILN_UNSUPPORTED_ARCH is 'gfx803'");
}
END_TEST

TEST_SUITE(unsupported)
{
    tcase_add_test(tests, promised_architectures_need_no_switch);
    tcase_add_test(tests, untested_or_unknown_gpu_is_refused_until_the_switch_is_on);
    tcase_add_test(tests, switch_is_read_as_people_write_it);
    tcase_add_test(tests, empty_switch_means_what_configure_chose);
    tcase_add_test(tests, switch_that_holds_an_architecture_is_an_error);
}
