/* Signals, and the handlers that watch them. */
#include "tests/doubles/hsa/tests/fixture.h"

START_TEST(a_wait_may_return_early)
{
    find_agents();
    hsa_signal_t never = new_signal(1);
    ck_assert_int_eq(hsa_signal_wait_scacquire(never, HSA_SIGNAL_CONDITION_EQ, 0, UINT64_MAX,
                                               HSA_WAIT_STATE_BLOCKED),
                     1);
    ck_assert_int_eq(
        hsa_signal_wait_scacquire(never, HSA_SIGNAL_CONDITION_EQ, 0, 1000, HSA_WAIT_STATE_BLOCKED),
        1);
}
END_TEST

static bool count_down(hsa_signal_value_t value, void *signal)
{
    hsa_signal_store_screlease(*(hsa_signal_t *)signal, value - 1);
    return value > 1;
}

START_TEST(a_handler_runs_until_it_says_no)
{
    find_agents();
    hsa_signal_t signal = new_signal(5);
    ASSERT_HSA(
        hsa_amd_signal_async_handler(signal, HSA_SIGNAL_CONDITION_LT, 10, count_down, &signal));
    for (hsa_signal_value_t left = 5; left > 0;)
        left = wait_while(signal, left);
    g_usleep(2000);
    ck_assert_int_eq(hsa_signal_load_relaxed(signal), 0);
}
END_TEST

START_TEST(only_interrupt_signals_are_scarce_and_take_handlers)
{
    find_agents();
    hsa_signal_t signal;
    int count = 0;
    while (count < 5000 && hsa_signal_create(0, 0, NULL, &signal) == HSA_STATUS_SUCCESS)
        count++;
    ck_assert_int_eq(count, 4096);
    ASSERT_HSA(hsa_amd_signal_create(0, 0, NULL, HSA_AMD_SIGNAL_AMD_GPU_ONLY, &signal));
    ASSERT_HSA_ERROR(
        hsa_amd_signal_async_handler(signal, HSA_SIGNAL_CONDITION_EQ, 0, count_down, &signal),
        INVALID_SIGNAL);
}
END_TEST

ABORTS(a_signal_must_not_be_rearmed_too_soon, "before a barrier packet had seen the 0")
{
    close_gate();
    hsa_signal_t second = close_gate();
    hsa_signal_store_screlease(second, 0);
    hsa_signal_store_screlease(second, 1);
}

ABORTS(a_signal_must_not_be_destroyed_too_soon, "while a dispatch still uses it")
{
    hsa_kernel_dispatch_packet_t packet = new_dispatch("add", the.out, the.in, 1);
    submit_behind_gate(packet);
    hsa_signal_destroy(packet.completion_signal);
}

static bool block(hsa_signal_value_t value, void *unused)
{
    (void)unused;
    return wait_while(the.queue_error, value);
}

ABORTS(a_handler_must_not_block, "blocks inside a handler")
{
    ASSERT_HSA(
        hsa_amd_signal_async_handler(the.queue_error, HSA_SIGNAL_CONDITION_EQ, 0, block, NULL));
    wait_while(new_signal(1), 1);
}

TEST_SUITE(signals)
{
    tcase_add_test(tests, a_wait_may_return_early);
    tcase_add_test(tests, a_handler_runs_until_it_says_no);
    tcase_add_test(tests, only_interrupt_signals_are_scarce_and_take_handlers);
    tcase_add_test(tests, a_signal_must_not_be_rearmed_too_soon);
    tcase_add_test(tests, a_signal_must_not_be_destroyed_too_soon);
    tcase_add_test(tests, a_handler_must_not_block);
}
