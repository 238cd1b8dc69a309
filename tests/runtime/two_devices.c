/* Two devices with memory of their own, which PoCL can pose as. */
#include "tests/conformance/fixture.h"

#include <glib.h>

START_TEST(device_memory_moves_between_devices_on_any_queue)
{
    enum { CELLS = (1 << 20) + 3 }; /* more than is staged at once */
    test_use_opencl("pocl");
    g_setenv("POCL_DEVICES", "cpu cpu", TRUE);
    kiln_queue *queues[] = {in_order_queue(selected(NULL, "opencl:0")),
                            in_order_queue(selected(NULL, "opencl:1")),
                            in_order_queue(selected(NULL, "cpu"))};
    size_t bytes = CELLS * sizeof(uint32_t);
    g_autofree uint32_t *numbers = g_malloc(bytes), *result = g_malloc(bytes);
    uint32_t *source = kiln_malloc_device(queues[0], bytes);
    uint32_t *target = kiln_malloc_device(queues[1], bytes);
    for (uint32_t q = 0; q < G_N_ELEMENTS(queues); q++) {
        for (uint32_t i = 0; i < CELLS; i++)
            numbers[i] = 3 * i + q;
        kiln_event **written = event_slot(), **moved = event_slot();
        ASSERT_OK(kiln_copy(queues[0], source, numbers, bytes, SUBMIT(.event = written)));
        ASSERT_OK(kiln_copy(queues[q], target, source, bytes,
                            SUBMIT(.after = KILN_EVENTS(*written), .event = moved)));
        ASSERT_OK(
            kiln_copy(queues[1], result, target, bytes, SUBMIT(.after = KILN_EVENTS(*moved))));
        ASSERT_OK(kiln_queue_wait(queues[1]));
        ck_assert(memcmp(result, numbers, bytes) == 0);
    }
}
END_TEST

TEST_SUITE(two_devices)
{
    tcase_add_test(tests, device_memory_moves_between_devices_on_any_queue);
}
