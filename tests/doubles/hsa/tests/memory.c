/* Pools, access, copies and fences. */
#include "tests/doubles/common/calls.h"
#include "tests/doubles/hsa/tests/fixture.h"

static void assert_added(const uint32_t *out, uint32_t n)
{
    for (int i = 0; i < ITEMS; i++)
        ck_assert_uint_eq(out[i], the.in[i] + n);
}

static hsa_kernel_dispatch_packet_t with_fences(hsa_kernel_dispatch_packet_t packet,
                                                hsa_fence_scope_t acquire,
                                                hsa_fence_scope_t release)
{
    packet.header = packet_header(HSA_PACKET_TYPE_KERNEL_DISPATCH, true, acquire, release);
    return packet;
}

START_TEST(copies_and_kernels_are_ordered_by_signals)
{
    set_up();
    uint32_t *on_card = allocate(the.card_pool, BYTES);
    hsa_signal_t gate = new_signal(1);
    hsa_barrier_and_packet_t barrier = new_barrier(start_copy(on_card, the.in, BYTES, gate));
    hsa_kernel_dispatch_packet_t packet = new_dispatch("add", on_card, on_card, 7);
    submit(&barrier);
    submit(&packet);
    hsa_signal_t done = start_copy(the.out, on_card, BYTES, packet.completion_signal);
    hsa_signal_store_screlease(gate, 0);
    ck_assert_int_eq(wait_while(done, 1), 0);
    assert_added(the.out, 7);
}
END_TEST

START_TEST(fresh_memory_is_poison_and_limited)
{
    setenv("FAKE_GPU_MEMORY_MIB", "64", true);
    set_up();
    void *more;
    char *large = allocate(the.card_pool, 40 << 20);
    wait_while(start_copy(the.in, large + (39 << 20), BYTES, NO_SIGNAL), 1);
    ck_assert_uint_eq(the.in[ITEMS - 1], POISON);
    ASSERT_HSA_ERROR(hsa_amd_memory_pool_allocate(the.card_pool, 0, 0, &more), INVALID_ARGUMENT);
    ASSERT_HSA_ERROR(hsa_amd_memory_pool_allocate(the.card_pool, 40 << 20, 0, &more),
                     OUT_OF_RESOURCES);
    ASSERT_HSA(hsa_amd_memory_pool_free(large));
    ASSERT_HSA(hsa_amd_memory_pool_allocate(the.card_pool, 40 << 20, 0, &more));
}
END_TEST

static void touch_card_memory(void)
{
    set_up();
    signal(SIGSEGV, SIG_DFL);
    *(volatile char *)allocate(the.card_pool, 1) = 1;
}

START_TEST(the_host_cannot_touch_a_cards_memory)
{
    assert_dies(touch_card_memory, SIGSEGV, "");
}
END_TEST

START_TEST(locked_memory_has_another_address)
{
    set_up();
    uint32_t own[ITEMS], *for_card;
    ASSERT_HSA(hsa_amd_memory_lock(own, sizeof own, the.cards, 1, (void **)&for_card));
    ck_assert_ptr_ne(for_card, own);
    run(new_dispatch("add", for_card, the.in, 2));
    assert_added(own, 2);
    ASSERT_HSA(hsa_amd_memory_unlock(own));
}
END_TEST

START_TEST(copies_have_their_quirks)
{
    set_up();
    hsa_signal_t empty = start_copy(the.out, the.in, 0, NO_SIGNAL);
    ASSERT_HSA_ERROR(
        hsa_amd_memory_async_copy(the.out, the.cpu, the.in, the.cpu, 4, 0, &empty, empty),
        INVALID_ARGUMENT);
    ASSERT_HSA_ERROR(
        hsa_amd_memory_async_copy(the.out, the.cpu, the.in, the.cpu, 4, 0, NULL, NO_SIGNAL),
        INVALID_SIGNAL);
    fake_gpu_fail("copy:1:1");
    ck_assert_int_lt(wait_while(start_copy(the.out, the.in, BYTES, NO_SIGNAL), 1), 0);
    ck_assert_int_eq(hsa_signal_load_relaxed(empty), 1);
}
END_TEST

START_TEST(a_fill_counts_words_unless_no_card_has_access)
{
    set_up();
    ASSERT_HSA_ERROR(hsa_amd_memory_fill((char *)the.out + 1, 0, 1), INVALID_ARGUMENT);
    ASSERT_HSA(hsa_amd_memory_fill(the.out, 0x01020304, 2));
    ASSERT_HSA(hsa_amd_agents_allow_access(1, &the.cpu, NULL, the.out));
    ASSERT_HSA(hsa_amd_memory_fill(the.out, 0x01020304, 1));
    ck_assert_mem_eq(the.out, ((uint32_t[]){0x04040404, 0x01020304, POISON}), 12);
}
END_TEST

START_TEST(the_host_sees_writes_only_after_a_system_release)
{
    set_up();
    run(with_fences(new_dispatch("add", the.out, the.in, 1), HSA_FENCE_SCOPE_SYSTEM,
                    HSA_FENCE_SCOPE_AGENT));
    ck_assert_uint_ne(*the.out, *the.in + 1);
    run(with_fences(new_dispatch("add", the.out, the.out, 1), HSA_FENCE_SCOPE_AGENT,
                    HSA_FENCE_SCOPE_AGENT));
    hsa_barrier_and_packet_t barrier = new_barrier(NO_SIGNAL);
    submit(&barrier);
    wait_while(barrier.completion_signal, 1);
    assert_added(the.out, 2);
}
END_TEST

ABORTS(a_copy_needs_a_system_release, "with no release at system scope")
{
    void *on_card = allocate(the.card_pool, BYTES);
    run(with_fences(new_dispatch("add", on_card, the.in, 1), HSA_FENCE_SCOPE_SYSTEM,
                    HSA_FENCE_SCOPE_AGENT));
    wait_while(start_copy(the.out, on_card, BYTES, NO_SIGNAL), 1);
}

ABORTS(a_kernel_needs_a_system_acquire, "with no acquire at system scope")
{
    void *on_card = allocate(the.card_pool, BYTES);
    wait_while(start_copy(on_card, the.in, BYTES, NO_SIGNAL), 1);
    run(with_fences(new_dispatch("add", the.out, on_card, 1), HSA_FENCE_SCOPE_AGENT,
                    HSA_FENCE_SCOPE_SYSTEM));
}

ABORTS(a_copy_cannot_reach_ordinary_memory, "neither allocated nor locked")
{
    uint32_t own[ITEMS];
    start_copy(own, the.in, BYTES, NO_SIGNAL);
}

ABORTS(allowing_access_replaces_the_list, "has not been allowed access")
{
    ASSERT_HSA(hsa_amd_agents_allow_access(1, &the.cpu, NULL, the.in));
    start_copy(the.out, the.in, BYTES, NO_SIGNAL);
}

ABORTS(access_that_is_never_allowed_must_not_be_asked_for, "never allowed")
{
    hsa_amd_agents_allow_access(1, &the.cpu, NULL, allocate(the.card_pool, 1));
}

ABORTS(a_copy_must_not_overlap, "overlap")
{
    start_copy(the.in + 1, the.in, 8, NO_SIGNAL);
}

ABORTS(copies_must_not_share_a_signal, "shares its completion signal")
{
    hsa_signal_t shared = start_copy(the.out, the.in, 4, new_signal(1));
    hsa_amd_memory_async_copy(the.out + 1, the.cards[0], the.in, the.cards[0], 4, 0, NULL, shared);
}

ABORTS(a_copy_must_not_depend_on_a_later_one, "depends on a later one")
{
    hsa_signal_t later = new_signal(1);
    start_copy(the.out, the.in, 4, later);
    hsa_amd_memory_async_copy(the.out + 1, the.cards[0], the.in, the.cards[0], 4, 0, NULL, later);
}

ABORTS(freeing_does_not_wait_for_a_kernel, "Memory access fault by GPU")
{
    hsa_kernel_dispatch_packet_t packet = new_dispatch("add", the.out, the.in, 1);
    hsa_signal_t gate = submit_behind_gate(packet);
    ASSERT_HSA(hsa_amd_memory_pool_free(the.in));
    hsa_signal_store_screlease(gate, 0);
    wait_while(packet.completion_signal, 1);
}

static hsa_status_t note_fault(const hsa_amd_event_t *event, void *signal)
{
    hsa_signal_store_screlease(*(hsa_signal_t *)signal,
                               (hsa_signal_value_t)event->memory_fault.virtual_address);
    return HSA_STATUS_SUCCESS;
}

START_TEST(a_handled_page_fault_loses_the_card)
{
    set_up();
    hsa_signal_t fault = new_signal(0);
    ASSERT_HSA(hsa_amd_register_system_event_handler(note_fault, &fault));
    hsa_kernel_dispatch_packet_t packet = new_dispatch("add", (void *)0x12345000, the.in, 1);
    submit(&packet);
    ck_assert_int_eq(wait_while(fault, 0), 0x12345000);
    ck_assert_int_eq(hsa_signal_load_relaxed(packet.completion_signal), 1);
    ASSERT_HSA(hsa_signal_destroy(packet.completion_signal));
    ASSERT_HSA(hsa_shut_down());
}
END_TEST

TEST_SUITE(memory)
{
    tcase_add_test(tests, copies_and_kernels_are_ordered_by_signals);
    tcase_add_test(tests, fresh_memory_is_poison_and_limited);
    tcase_add_test(tests, the_host_cannot_touch_a_cards_memory);
    tcase_add_test(tests, locked_memory_has_another_address);
    tcase_add_test(tests, copies_have_their_quirks);
    tcase_add_test(tests, a_fill_counts_words_unless_no_card_has_access);
    tcase_add_test(tests, the_host_sees_writes_only_after_a_system_release);
    tcase_add_test(tests, a_copy_needs_a_system_release);
    tcase_add_test(tests, a_kernel_needs_a_system_acquire);
    tcase_add_test(tests, a_copy_cannot_reach_ordinary_memory);
    tcase_add_test(tests, allowing_access_replaces_the_list);
    tcase_add_test(tests, access_that_is_never_allowed_must_not_be_asked_for);
    tcase_add_test(tests, a_copy_must_not_overlap);
    tcase_add_test(tests, copies_must_not_share_a_signal);
    tcase_add_test(tests, a_copy_must_not_depend_on_a_later_one);
    tcase_add_test(tests, freeing_does_not_wait_for_a_kernel);
    tcase_add_test(tests, a_handled_page_fault_loses_the_card);
}
