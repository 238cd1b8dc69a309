/* Finding cards, and what is said when there are none or Kiln does not know them. */
#include "tests/hsa/fixture.h"

#include <unistd.h>

START_TEST(each_card_has_its_target_id_and_wave_size)
{
    static const struct {
        const char *selector, *arch;
        unsigned wave;
    } cards[] = {{"hsa:0", "gfx908:sramecc+:xnack-", 64},
                 {"hsa:1", "gfx90a:sramecc-:xnack+", 64},
                 {"hsa:2", "gfx1030", 32}};
    test_use_fake_gpu("gfx908:sramecc+:xnack-,gfx90a:sramecc-:xnack+,gfx1030");
    size_t count = 0;
    ASSERT_OK(kiln_device_list(NULL, "hsa", NULL, 0, &count));
    ck_assert_uint_eq(count, 3);
    for (size_t i = 0; i < count; i++) {
        kiln_device *device = selected(NULL, cards[i].selector);
        ck_assert_str_eq(device_text(device, KILN_DEVICE_ARCH), cards[i].arch);
        ck_assert_uint_eq(device_property(device, KILN_DEVICE_SUBGROUP_SIZE), cards[i].wave);
        ck_assert_uint_eq(device_property(device, KILN_DEVICE_MEMORY_BYTES), 4096ULL << 20);
        ck_assert_uint_eq(device_property(device, KILN_DEVICE_MAX_LOCAL_BYTES), 65536);
        ck_assert_uint_eq(device_property(device, KILN_DEVICE_MAX_ARGUMENT_BYTES), 3976);
    }
}
END_TEST

/* The double checks these cards' code objects and packets, but cannot run them. */
START_TEST(other_processors_take_their_code_and_packets)
{
    static const char *const cards[][2] = {{"gfx90a:xnack+", "wave 64"},
                                           {"gfx942", "wave 64"},
                                           {"gfx1030", "wave 32"},
                                           {"gfx1201", "wave 32"}};
    g_setenv("FAKE_GPU_SKIP_KERNELS", "1", TRUE);
    g_setenv("FAKE_GPU_TRACE", test_scratch_path("trace"), TRUE);
    kiln_queue *queue = queue_on(cards[_i][0]);
    ASSERT_OK(run(queue, "reverse", NULL, LAUNCH(KILN_RANGE(512), .local = KILN_RANGE(256))));
    ASSERT_OK(kiln_queue_wait(queue));
    ASSERT_CONTAINS(test_read_file(test_scratch_path("trace"), NULL),
                    test_format("dispatch reverse grid 512 1 1 group 256 1 1 lds 1024 private 0 %s",
                                cards[_i][1]));
}
END_TEST

START_TEST(card_with_no_relative_is_left_out_with_advice)
{
    kiln_device *device = NULL;
    test_use_fake_gpu("gfx1399");
    ASSERT_FAILS(kiln_device_select(NULL, "hsa", &device), KILN_ERROR_NOT_FOUND,
                 "gfx1399 is unknown", "HSA_OVERRIDE_GFX_VERSION");
}
END_TEST

START_TEST(card_with_no_relative_does_not_hide_the_next)
{
    assert_queue_works(queue_on("gfx1399,gfx908"));
}
END_TEST

START_TEST(card_with_a_relative_needs_the_switch_and_then_the_override)
{
    kiln_device *device = NULL;
    test_use_fake_gpu("gfx1039");
    ASSERT_FAILS(kiln_device_select(NULL, "hsa", &device), KILN_ERROR_UNSUPPORTED_ARCH, "gfx1036",
                 "KILN_UNSUPPORTED_ARCH=1");

    kiln_context *context =
        new_context(KILN_DESC(kiln_context_desc, .unsupported_arch = KILN_ON, .log = gather_log));
    kiln_queue *queue = in_order_queue(selected(context, "hsa"));
    ASSERT_OK(launch_step(queue, step_kernel(context), NULL, NULL, 0, LAUNCH(KILN_RANGE(1))));
    ASSERT_FAILS(kiln_queue_wait(queue), KILN_ERROR_COMPILE, "kernel step", "code for gfx1039",
                 "set HSA_OVERRIDE_GFX_VERSION=10.3.6");
}
END_TEST

START_TEST(override_chooses_the_code_and_is_mentioned)
{
    g_setenv("HSA_OVERRIDE_GFX_VERSION", "9.0.8", TRUE);
    kiln_queue *queue = queue_on("gfx1399");
    kiln_device *device = kiln_queue_device(queue);
    ASSERT_CONTAINS(device_text(device, KILN_DEVICE_ARCH), "gfx908");
    ASSERT_CONTAINS(device_text(device, KILN_DEVICE_PLATFORM), "HSA_OVERRIDE_GFX_VERSION=9.0.8");
    assert_queue_works(queue);
    ASSERT_OK(run(queue, "give_up", NULL, LAUNCH(KILN_RANGE(1))));
    ASSERT_FAILS(kiln_queue_wait(queue), KILN_ERROR_KERNEL, "HSA_OVERRIDE_GFX_VERSION is '9.0.8'");
}
END_TEST

START_TEST(variable_that_leaves_no_card_is_named)
{
    static const char *const settings[][2] = {{"HSA_OVERRIDE_GFX_VERSION", "gfx908"},
                                              {"ROCR_VISIBLE_DEVICES", "7"}};
    kiln_device *device = NULL;
    test_use_fake_gpu("gfx908");
    g_setenv(settings[_i][0], settings[_i][1], TRUE);
    ASSERT_FAILS(kiln_device_select(NULL, "hsa", &device), KILN_ERROR_NOT_FOUND,
                 test_format("%s is '%s'", settings[_i][0], settings[_i][1]));
}
END_TEST

START_TEST(old_runtime_is_told_from_bad_code)
{
    g_setenv("FAKE_GPU_CODE_OBJECT", "4", TRUE);
    kiln_queue *queue = queue_on("gfx908");
    ASSERT_OK(run(queue, "bump", NULL, LAUNCH(KILN_RANGE(1))));
    ASSERT_FAILS(kiln_queue_wait(queue), KILN_ERROR_COMPILE, "kernel bump", "needs ROCm 5.2");
}
END_TEST

static void need_machine_without_card(void)
{
    if (access("/dev/kfd", F_OK) == 0 || access("/dev/dxg", F_OK) == 0)
        test_skip_without_hardware("a machine with no AMD GPU");
}

START_TEST(real_runtime_with_no_card_gives_a_plain_reason)
{
    need_machine_without_card();
    test_result info = TEST_RUN_OK(test_build_path("bin/kiln-info"));
    ASSERT_CONTAINS(info.out, "there is no AMD GPU, or no amdgpu driver for it");
    ck_assert_str_eq(info.err, "");
    kiln_device *device = NULL;
    ASSERT_FAILS(kiln_device_select(NULL, "hsa", &device), KILN_ERROR_NOT_FOUND, "/dev/kfd");
    assert_queue_works(in_order_queue(NULL));
}
END_TEST

START_TEST(default_choice_does_not_start_the_runtime_without_its_node)
{
    need_machine_without_card();
    test_use_fake_gpu("gfx908");
    ck_assert_str_eq(device_text(selected(NULL, NULL), KILN_DEVICE_DRIVER), "cpu");
    ck_assert_uint_eq(calls_of("hsa_init"), 0);
}
END_TEST

START_TEST(contexts_share_a_card_and_the_last_gives_back_its_queue)
{
    test_use_fake_gpu("gfx908");
    for (unsigned round = 1; round <= 2; round++) {
        kiln_context *contexts[2];
        for (size_t i = 0; i < 2; i++) {
            kiln_device *device = NULL;
            kiln_queue *queue = NULL;
            ASSERT_OK(kiln_context_create(NULL, &contexts[i]));
            ASSERT_OK(kiln_device_select(contexts[i], "hsa", &device));
            ASSERT_OK(kiln_queue_create(device, NULL, &queue));
            kiln_queue_release(queue);
            kiln_device_release(device);
        }
        kiln_context_release(contexts[0]);
        ck_assert_uint_eq(calls_of("hsa_queue_destroy"), round - 1);
        kiln_context_release(contexts[1]);
        ck_assert_uint_eq(calls_of("hsa_queue_create"), round);
        ck_assert_uint_eq(calls_of("hsa_queue_destroy"), round);
        ck_assert_uint_eq(calls_of("hsa_amd_memory_pool_free"),
                          calls_of("hsa_amd_memory_pool_allocate"));
    }
}
END_TEST

TEST_SUITE(devices)
{
    tcase_add_test(tests, each_card_has_its_target_id_and_wave_size);
    tcase_add_loop_test(tests, other_processors_take_their_code_and_packets, 0, 4);
    tcase_add_test(tests, card_with_no_relative_is_left_out_with_advice);
    tcase_add_test(tests, card_with_no_relative_does_not_hide_the_next);
    tcase_add_test(tests, card_with_a_relative_needs_the_switch_and_then_the_override);
    tcase_add_test(tests, override_chooses_the_code_and_is_mentioned);
    tcase_add_loop_test(tests, variable_that_leaves_no_card_is_named, 0, 2);
    tcase_add_test(tests, old_runtime_is_told_from_bad_code);
    tcase_add_test(tests, real_runtime_with_no_card_gives_a_plain_reason);
    tcase_add_test(tests, default_choice_does_not_start_the_runtime_without_its_node);
    tcase_add_test(tests, contexts_share_a_card_and_the_last_gives_back_its_queue);
}
