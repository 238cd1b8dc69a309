/* Packets, their order, and what is wrong with them. */
#include "tests/doubles/common/calls.h"
#include "tests/doubles/hsa/tests/fixture.h"

static hsa_kernel_dispatch_packet_t new_add(void)
{
    return new_dispatch("add", the.out, the.in, 1);
}

START_TEST(only_the_barrier_bit_keeps_packets_in_order)
{
    set_up();
    hsa_kernel_dispatch_packet_t first = new_add(),
                                 second = new_dispatch("add", the.out, the.in, 2);
    second.header = packet_header(HSA_PACKET_TYPE_KERNEL_DISPATCH, _i, HSA_FENCE_SCOPE_SYSTEM,
                                  HSA_FENCE_SCOPE_SYSTEM);
    hsa_signal_t gate = submit_behind_gate(first);
    submit(&second);
    hsa_signal_store_screlease(gate, 0);
    wait_while(first.completion_signal, 1);
    wait_while(second.completion_signal, 1);
    ck_assert_uint_eq(*the.out - *the.in, _i ? 2 : 1);
}
END_TEST

START_TEST(a_kernel_can_spin_on_an_earlier_one_that_it_overlaps)
{
    set_up();
    hsa_kernel_dispatch_packet_t spinner =
        new_dispatch("spin", the.in + ITEMS, the.out, *the.in + 1);
    spinner.header &= ~(1 << HSA_PACKET_HEADER_BARRIER);
    hsa_signal_t gate = submit_behind_gate(new_add());
    submit(&spinner);
    hsa_signal_store_screlease(gate, 0);
    ck_assert_int_eq(wait_while(spinner.completion_signal, 1), 0);
}
END_TEST

START_TEST(the_ring_wraps)
{
    enum { PACKETS = 200 };
    set_up();
    *the.out = 0;
    hsa_kernel_dispatch_packet_t packet = new_dispatch("add", the.out, the.out, 1);
    hsa_signal_store_relaxed(packet.completion_signal, PACKETS);
    for (int i = 0; i < PACKETS; i++)
        submit(&packet);
    for (hsa_signal_value_t left = PACKETS; left > 0;)
        left = wait_while(packet.completion_signal, left);
    ck_assert_uint_eq(*the.out, PACKETS);
}
END_TEST

START_TEST(queues_are_limited)
{
    setenv("FAKE_GPU_QUEUES", "1", true);
    set_up();
    hsa_queue_t *queue;
    ASSERT_HSA_ERROR(
        hsa_queue_create(the.cards[0], 96, HSA_QUEUE_TYPE_MULTI, NULL, NULL, 0, 0, &queue),
        INVALID_ARGUMENT);
    ASSERT_HSA_ERROR(
        hsa_queue_create(the.cards[0], 64, HSA_QUEUE_TYPE_MULTI, NULL, NULL, 0, 0, &queue),
        OUT_OF_RESOURCES);
    hsa_kernel_dispatch_packet_t endless = new_dispatch("spin", the.out, the.in, *the.in + 1);
    submit(&endless);
    while (hsa_queue_load_read_index_scacquire(the.queue) == 0)
        g_usleep(100);
    ASSERT_HSA(hsa_queue_destroy(the.queue));
    ASSERT_HSA(hsa_queue_create(the.cards[0], 64, HSA_QUEUE_TYPE_MULTI, NULL, NULL, 0, 0, &queue));
}
END_TEST

START_TEST(a_dispatch_is_timed_on_request)
{
    set_up();
    ASSERT_HSA(hsa_amd_profiling_set_profiler_enabled(the.queue, true));
    hsa_kernel_dispatch_packet_t packet = new_add();
    uint64_t before, after;
    hsa_amd_profiling_dispatch_time_t time;
    ASSERT_HSA(hsa_system_get_info(HSA_SYSTEM_INFO_TIMESTAMP, &before));
    run(packet);
    ASSERT_HSA(hsa_system_get_info(HSA_SYSTEM_INFO_TIMESTAMP, &after));
    ASSERT_HSA(hsa_amd_profiling_get_dispatch_time(the.cards[0], packet.completion_signal, &time));
    ck_assert(before <= time.start && time.start < time.end && time.end <= after);
}
END_TEST

/* One field of a good packet, and what comes of changing it. */
typedef struct {
    size_t offset, size;
    uint64_t value;
    unsigned status;
    const char *message;
} damage;

#define FIELD(name) \
    offsetof(hsa_kernel_dispatch_packet_t, name), sizeof((hsa_kernel_dispatch_packet_t){0}.name)

static const damage damages[] = {
    {FIELD(header), 0, HSA_STATUS_ERROR_INVALID_PACKET_FORMAT, NULL},
    {FIELD(setup), 0, HSA_STATUS_ERROR_INCOMPATIBLE_ARGUMENTS, NULL},
    {FIELD(workgroup_size_x), 1025, HSA_STATUS_ERROR_INVALID_ARGUMENT, NULL},
    {FIELD(group_segment_size), 65537, HSA_STATUS_ERROR_INVALID_ALLOCATION, NULL},
    {FIELD(private_segment_size), 1 << 20, HSA_STATUS_ERROR_OUT_OF_RESOURCES, NULL},
    {FIELD(kernel_object), 4096, HSA_STATUS_ERROR_INVALID_CODE_OBJECT, NULL},
    {FIELD(header), HSA_PACKET_TYPE_INVALID, 0, "before its header was stored"},
    {FIELD(header), HSA_PACKET_TYPE_KERNEL_DISPATCH, 0, "lacks a fence"},
    {FIELD(workgroup_size_x), 512, 0, "compiled for at most 256"},
    {FIELD(workgroup_size_y), 0, 0, "at least one work-item"},
    {FIELD(grid_size_x), 100, 0, "at least one group"},
    {FIELD(grid_size_z), 2, 0, "an unused dimension must be 1"},
    {FIELD(group_segment_size), 0, 0, "needs 1024 bytes of LDS"},
    {FIELD(private_segment_size), 0, 0, "private bytes, but its packet gives 0"},
    {FIELD(reserved2), 1, 0, "reserved bytes"},
    {FIELD(kernarg_address), 4104, 0, "not a multiple of 16"},
    {FIELD(kernarg_address), 4096, 0, "not in the kernarg pool"},
    {FIELD(completion_signal), 64, 0, "does not exist"},
};
static const damage *chosen;

static void run_damaged(void)
{
    set_up();
    hsa_kernel_dispatch_packet_t packet = new_dispatch("apertures", the.out, the.in, 0);
    memcpy((char *)&packet + chosen->offset, &chosen->value, chosen->size);
    ck_assert_int_eq(try_to_run(packet), chosen->status);
}

START_TEST(a_bad_packet_is_caught)
{
    chosen = &damages[_i];
    if (chosen->message)
        assert_dies(run_damaged, SIGABRT, chosen->message);
    else
        run_damaged();
}
END_TEST

START_TEST(an_error_suspends_the_queue)
{
    set_up();
    fake_gpu_fail(_i ? "kernel:1:0x1016" : "");
    hsa_kernel_dispatch_packet_t failing = new_dispatch(_i ? "add" : "trap", the.out, the.in, 0),
                                 next = new_add();
    submit(&failing);
    ASSERT_HSA_ERROR(try_to_run(next), EXCEPTION);
    ck_assert_int_eq(hsa_signal_load_relaxed(failing.completion_signal), 1);
    ck_assert_int_eq(hsa_signal_load_relaxed(next.completion_signal), 1);
}
END_TEST

ABORTS(an_error_with_no_callback_aborts, "the queue has no callback")
{
    ASSERT_HSA(
        hsa_queue_create(the.cards[0], 64, HSA_QUEUE_TYPE_MULTI, NULL, NULL, 0, 0, &the.queue));
    run(new_dispatch("trap", NULL, NULL, 0));
}

ABORTS(the_doorbell_takes_the_packets_own_index, "the packet's own index")
{
    hsa_kernel_dispatch_packet_t packet = new_add();
    hsa_signal_store_screlease(the.queue->doorbell_signal,
                               (hsa_signal_value_t)write_packet(&packet) + 1);
}

ABORTS(a_single_producers_doorbell_must_rise, "went back to 0")
{
    submit_behind_gate(new_add());
    hsa_signal_store_screlease(the.queue->doorbell_signal, 0);
}

ABORTS(a_full_ring_must_be_waited_for, "a slot that the read index had not passed")
{
    close_gate();
    uint64_t last =
        hsa_queue_add_write_index_relaxed(the.queue, the.queue->size) + the.queue->size - 1;
    hsa_signal_store_screlease(the.queue->doorbell_signal, (hsa_signal_value_t)last);
}

ABORTS(the_header_must_be_stored_last, "changed after its header was stored")
{
    hsa_kernel_dispatch_packet_t packet = new_add();
    hsa_signal_t gate = submit_behind_gate(packet);
    ((hsa_kernel_dispatch_packet_t *)the.queue->base_address)[1].grid_size_x = GROUP_ITEMS;
    hsa_signal_store_screlease(gate, 0);
    wait_while(packet.completion_signal, 1);
}

ABORTS(arguments_must_stay_until_completion, "arguments changed before its dispatch completed")
{
    hsa_kernel_dispatch_packet_t packet = new_add();
    hsa_signal_t gate = submit_behind_gate(packet);
    *(void **)packet.kernarg_address = the.in;
    hsa_signal_store_screlease(gate, 0);
    wait_while(packet.completion_signal, 1);
}

ABORTS(the_card_needs_access_to_arguments, "not been allowed access to add.kd's arguments")
{
    hsa_kernel_dispatch_packet_t packet = new_add();
    ASSERT_HSA(hsa_amd_memory_pool_allocate(the.kernarg_pool, 512, 0, &packet.kernarg_address));
    run(packet);
}

ABORTS(times_need_the_profiler, "was not timed")
{
    hsa_kernel_dispatch_packet_t packet = new_add();
    run(packet);
    hsa_amd_profiling_get_dispatch_time(the.cards[0], packet.completion_signal,
                                        &(hsa_amd_profiling_dispatch_time_t){0});
}

TEST_SUITE(queues)
{
    tcase_add_loop_test(tests, only_the_barrier_bit_keeps_packets_in_order, 0, 2);
    tcase_add_test(tests, a_kernel_can_spin_on_an_earlier_one_that_it_overlaps);
    tcase_add_test(tests, the_ring_wraps);
    tcase_add_test(tests, queues_are_limited);
    tcase_add_test(tests, a_dispatch_is_timed_on_request);
    tcase_add_loop_test(tests, a_bad_packet_is_caught, 0, G_N_ELEMENTS(damages));
    tcase_add_loop_test(tests, an_error_suspends_the_queue, 0, 2);
    tcase_add_test(tests, an_error_with_no_callback_aborts);
    tcase_add_test(tests, the_doorbell_takes_the_packets_own_index);
    tcase_add_test(tests, a_single_producers_doorbell_must_rise);
    tcase_add_test(tests, a_full_ring_must_be_waited_for);
    tcase_add_test(tests, the_header_must_be_stored_last);
    tcase_add_test(tests, arguments_must_stay_until_completion);
    tcase_add_test(tests, the_card_needs_access_to_arguments);
    tcase_add_test(tests, times_need_the_profiler);
}
