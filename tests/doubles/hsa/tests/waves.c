/* How kernels run: their start, memory spaces, calls, atomics and barriers. */
#include "tests/doubles/hsa/tests/fixture.h"

START_TEST(every_work_item_of_a_ragged_grid_runs)
{
    set_up();
    enum { X = 12, Y = 9, Z = 4 };
    hsa_kernel_dispatch_packet_t packet = new_dispatch("positions", the.out, NULL, 0);
    packet.setup = 3;
    packet.workgroup_size_x = 5, packet.workgroup_size_y = 7, packet.workgroup_size_z = 3;
    packet.grid_size_x = X, packet.grid_size_y = Y, packet.grid_size_z = Z;
    run(packet);
    for (unsigned i = 0; i < X * Y * Z; i++)
        ck_assert_uint_eq(the.out[i], i % X | i / X % Y << 8 | i / X / Y << 16);
    ck_assert_uint_eq(the.out[X * Y * Z], POISON);
}
END_TEST

static unsigned count_reversed(unsigned group)
{
    unsigned count = 0, first = group * GROUP_ITEMS;
    for (unsigned i = 0; i < GROUP_ITEMS; i++)
        count += the.out[first + i] == the.in[first + GROUP_ITEMS - 1 - i];
    return count;
}

START_TEST(waves_share_lds_only_across_a_barrier)
{
    set_up();
    run(new_dispatch("reverse", the.out, the.in, 1));
    ck_assert_uint_eq(count_reversed(0) + count_reversed(1), ITEMS);
    run(new_dispatch("reverse", the.out, the.in, 0));
    ck_assert_uint_eq(count_reversed(0), GROUP_ITEMS / 2);
    ck_assert_uint_eq(count_reversed(1), GROUP_ITEMS / 2);
    /* The two groups ran their waves in opposite orders. */
    ck_assert_uint_eq(the.out[GROUP_ITEMS - 1], POISON);
    ck_assert_uint_eq(the.out[GROUP_ITEMS], POISON);
}
END_TEST

START_TEST(what_is_uninitialised_is_poison)
{
    static const char *const kernels[] = {"read_lds", "read_private", "read_register",
                                          "hidden_group_count"};
    set_up();
    *the.out = 0;
    run(new_dispatch(kernels[_i], the.out, NULL, 5));
    ck_assert_uint_eq(*the.out, POISON);
}
END_TEST

START_TEST(flat_addresses_reach_all_three_spaces)
{
    set_up();
    run(new_dispatch("apertures", the.out, the.in, 0));
    for (int i = 0; i < ITEMS; i++)
        ck_assert_uint_eq(the.out[i], the.in[i] + 3);
}
END_TEST

START_TEST(recursion_runs_on_the_stack_that_the_packet_adds)
{
    static const uint32_t fibonacci[] = {0, 1, 1, 2, 3, 5, 8, 13, 21, 34};
    set_up();
    hsa_kernel_dispatch_packet_t packet = new_dispatch("recurse", the.out, the.in, 10);
    packet.private_segment_size += 1024;
    run(packet);
    for (int i = 0; i < ITEMS; i++)
        ck_assert_uint_eq(the.out[i], fibonacci[the.in[i] % 10]);
}
END_TEST

START_TEST(registers_can_be_indexed)
{
    set_up();
    run(new_dispatch("indexed_registers", the.out, the.in, 3));
    for (int i = 0; i < ITEMS; i++)
        ck_assert_uint_eq(the.out[i],
                          the.in[i] % 16 == 3 ? 7 : the.in[i % 4 * 16 + the.in[i] % 16]);
}
END_TEST

START_TEST(atomics_lose_no_update)
{
    set_up();
    memset(the.out, 0, BYTES);
    run(new_dispatch("atomics", the.out, the.in, 0));
    uint64_t sum = 0;
    uint32_t greatest = 0, parity = 0;
    for (int i = 0; i < ITEMS; i++)
        sum += the.in[i], greatest = MAX(greatest, the.in[i]), parity ^= the.in[i];
    const uint32_t expected[] = {sum, greatest, parity, 3 * ITEMS, sum, sum >> 32};
    ck_assert_mem_eq(the.out, expected, sizeof expected);
}
END_TEST

START_TEST(lanes_exchange_values)
{
    set_up();
    uint32_t (*out)[4] = allocate(the.host_pool, ITEMS * sizeof *out);
    run(new_dispatch("between_lanes", out, the.in, 41));
    for (uint32_t i = 0, odd = 0; i < ITEMS; odd += the.in[i++] & 1) {
        const uint32_t *wave = the.in + i - i % 64;
        odd = i % 64 ? odd : 0;
        const uint32_t expected[] = {wave[(i + 41) % 64], i % 16 ? the.in[i - 1] : 9, wave[41],
                                     odd};
        ck_assert_mem_eq(out[i], expected, sizeof expected);
    }
}
END_TEST

START_TEST(native_float_atomic_works_on_the_card)
{
    set_up();
    float *sum = allocate(the.card_pool, sizeof *sum), result;
    ASSERT_HSA(hsa_amd_memory_fill(sum, 0, 1));
    run(new_dispatch("native_float_add", sum, NULL, 0));
    ASSERT_HSA(hsa_memory_copy(&result, sum, sizeof result));
    ck_assert_float_eq(result, 1.5F * ITEMS);
}
END_TEST

ABORTS(native_float_atomic_is_refused_on_fine_grained_memory, "on fine-grained memory")
{
    run(new_dispatch("native_float_add", the.out, NULL, 0));
}

ABORTS(a_missing_wait_is_reported, "for want of an s_waitcnt, in \"v_add_u32")
{
    run(new_dispatch("skip_wait", the.out, the.in, 0));
}

ABORTS(passing_the_end_of_lds_is_reported, "byte 256 is past the 256 of LDS")
{
    run(new_dispatch("read_lds", the.out, NULL, 64));
}

ABORTS(a_stack_that_was_not_added_is_reported, "of private memory")
{
    run(new_dispatch("recurse", the.out, the.in, 10));
}

ABORTS(an_unknown_instruction_is_reported, "lacks the instruction \"v_mfma_f32_4x4x1f32")
{
    load("matrix");
}

TEST_SUITE(waves)
{
    tcase_add_test(tests, every_work_item_of_a_ragged_grid_runs);
    tcase_add_test(tests, waves_share_lds_only_across_a_barrier);
    tcase_add_loop_test(tests, what_is_uninitialised_is_poison, 0, 4);
    tcase_add_test(tests, flat_addresses_reach_all_three_spaces);
    tcase_add_test(tests, recursion_runs_on_the_stack_that_the_packet_adds);
    tcase_add_test(tests, registers_can_be_indexed);
    tcase_add_test(tests, atomics_lose_no_update);
    tcase_add_test(tests, lanes_exchange_values);
    tcase_add_test(tests, native_float_atomic_works_on_the_card);
    tcase_add_test(tests, native_float_atomic_is_refused_on_fine_grained_memory);
    tcase_add_test(tests, a_missing_wait_is_reported);
    tcase_add_test(tests, passing_the_end_of_lds_is_reported);
    tcase_add_test(tests, a_stack_that_was_not_added_is_reported);
    tcase_add_test(tests, an_unknown_instruction_is_reported);
}
