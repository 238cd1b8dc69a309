/* Architectures with no device here, which the CPU stands in for. */
#include "tests/conformance/fixture.h"

#include <glib.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

static kiln_context *rehearsing(const char *archs)
{
    return new_context(KILN_DESC(kiln_context_desc, .arch = archs, .unsupported_arch = KILN_ON,
                                 .log = gather_log));
}

static void *device_memory(kiln_queue *queue, size_t bytes)
{
    void *memory = kiln_malloc_device(queue, bytes);
    ck_assert_msg(memory, "%s", kiln_error_message());
    return memory;
}

START_TEST(rehearsal_needs_the_switch_and_the_refusal_names_it)
{
    kiln_context *context =
        new_context(KILN_DESC(kiln_context_desc, .arch = "gfx908", .log = gather_log));
    kiln_device *device = NULL;
    ASSERT_FAILS(kiln_device_select(context, NULL, &device), KILN_ERROR_UNSUPPORTED_ARCH,
                 "KILN_UNSUPPORTED_ARCH=1", "rehearse");
}
END_TEST

START_TEST(rehearsal_has_the_cards_limits_and_warns_once)
{
    static const struct {
        const char *arch, *selector;
        uint64_t lanes, depth, local_kib;
    } cards[] = {
        {"sm_86", "cuda:0", 32, 64, 99},
        {"gfx908", "hsa:0", 64, 1024, 64},
        {"gfx1030", "hsa:1", 32, 1024, 64},
        {"gfx803", "hsa:2", 64, 1024, 64},
    };
    kiln_context *context = rehearsing("sm_86,gfx908,gfx1030,gfx803");
    for (size_t i = 0; i < G_N_ELEMENTS(cards); i++) {
        kiln_device *device = selected(context, test_format("gpu:%zu", i));
        ck_assert_str_eq(device_text(device, KILN_DEVICE_SELECTOR), cards[i].selector);
        ck_assert_str_eq(device_text(device, KILN_DEVICE_ARCH), cards[i].arch);
        ASSERT_CONTAINS(kiln_device_name(device), "rehearsal");
        ck_assert(device_property(device, KILN_DEVICE_IS_REHEARSAL));
        ck_assert_uint_eq(device_property(device, KILN_DEVICE_SUBGROUP_SIZE), cards[i].lanes);
        ck_assert_uint_eq(device_property(device, KILN_DEVICE_MAX_GROUP_SIZE), 1024);
        ck_assert_uint_eq(device_property(device, KILN_DEVICE_MAX_LOCAL_SIZE_2), cards[i].depth);
        ck_assert_uint_eq(device_property(device, KILN_DEVICE_MAX_LOCAL_BYTES),
                          cards[i].local_kib * 1024);
        assert_queue_works(in_order_queue(device));
    }
    ck_assert_uint_eq(count_in(gathered_log(), "\n"), 1);
    ASSERT_CONTAINS(gathered_log(), "rehearsal");
}
END_TEST

START_TEST(spirv_is_rehearsed_with_no_opencl_runtime)
{
    kiln_device *device = selected(rehearsing("spirv64"), NULL);
    ck_assert(device_property(device, KILN_DEVICE_IS_REHEARSAL));
    assert_queue_works(in_order_queue(device));
}
END_TEST

START_TEST(nothing_is_rehearsed_if_a_listed_architecture_has_a_device)
{
    size_t count = 1;
    ASSERT_OK(kiln_device_list(rehearsing("gfx908,cpu"), "gpu", NULL, 0, &count));
    ck_assert_uint_eq(count, 0);

    test_use_fake_gpu("sm_86");
    kiln_context *context = rehearsing("gfx908,sm_86");
    ASSERT_OK(kiln_device_list(context, "gpu", NULL, 0, &count));
    ck_assert_uint_eq(count, 1);
    ck_assert(!device_property(selected(context, NULL), KILN_DEVICE_IS_REHEARSAL));
}
END_TEST

START_TEST(the_host_cannot_touch_device_memory)
{
    kiln_queue *queue = in_order_queue(selected(rehearsing("gfx908"), NULL));
    volatile int *memory = device_memory(queue, sizeof *memory);
    pid_t child = test_fork();
    if (child == 0) {
        (void)signal(SIGSEGV, SIG_DFL);
        _exit(*memory);
    }
    int status = 0;
    ck_assert_int_eq(waitpid(child, &status, 0), child);
    ck_assert(WIFSIGNALED(status) && WTERMSIG(status) == SIGSEGV);
    ASSERT_OK(kiln_free(queue, (void *)memory));
    ASSERT_OK(kiln_queue_wait(queue));
}
END_TEST

START_TEST(a_launch_is_refused_memory_that_the_card_could_not_reach)
{
    kiln_context *context = rehearsing("sm_86,gfx908");
    kiln_queue *first = in_order_queue(selected(context, "gpu:0"));
    kiln_queue *second = in_order_queue(selected(context, "gpu:1"));
    kiln_kernel *step = step_kernel(context);
    uint32_t plain[1] = {5}, *mine = device_memory(first, sizeof plain);
    uint32_t *theirs = device_memory(second, sizeof plain);
    ASSERT_INVALID(launch_step(first, step, mine, plain, 0, LAUNCH(KILN_RANGE(1))), "argument 1",
                   "plain host memory", "kiln_malloc_device");
    ASSERT_INVALID(launch_step(first, step, mine, theirs, 0, LAUNCH(KILN_RANGE(1))), "hsa:0",
                   "kiln_copy");

    ASSERT_OK(kiln_copy(first, mine, plain, sizeof plain, NULL));
    ASSERT_OK(launch_step(first, step, mine, mine, 1, LAUNCH(KILN_RANGE(1))));
    ASSERT_OK(kiln_queue_wait(first));
    ASSERT_OK(kiln_copy(second, theirs, mine, sizeof plain, NULL));
    ASSERT_OK(launch_step(second, step, theirs, theirs, 2, LAUNCH(KILN_RANGE(1))));
    ASSERT_OK(kiln_copy(second, plain, theirs, sizeof plain, NULL));
    ASSERT_OK(kiln_queue_wait(second));
    ck_assert_uint_eq(plain[0], 4 * (4 * 5 + 1) + 2);
    ASSERT_OK(kiln_free(first, mine));
    ASSERT_OK(kiln_free(second, theirs));
}
END_TEST

START_TEST(pointers_in_device_memory_mean_the_same_to_kernels_and_the_host)
{
    typedef struct node {
        struct node *next, *last;
        long value;
    } node;
    static const char source[] =
        "#include <kiln.h>\n"
        "typedef struct node { struct node *next, *last; long value; } node;\n"
        "KILN_KERNEL void walk(node *nodes, node *out) {\n"
        "    size_t i = kiln_global_id(0);\n"
        "    node own = nodes[i], *at = &own;\n"
        "    for (; at->next; at = at->next) own.value += at->next->value;\n"
        "    own.last = at == &own ? nodes + i : at;\n"
        "    out[i] = own;\n"
        "    __atomic_fetch_add(&((node *)((unsigned long)out + i * sizeof *out))->value, 1, 0);\n"
        "}\n";
    enum { N = 40 };
    kiln_context *context = rehearsing("sm_86");
    kiln_queue *queue = in_order_queue(selected(context, NULL));
    node host[N], *nodes = device_memory(queue, sizeof host),
                  *out = device_memory(queue, sizeof host);
    for (int i = 0; i < N; i++)
        host[i] = (node){i > 0 ? nodes + i - 1 : NULL, NULL, i};
    ASSERT_OK(kiln_copy(queue, nodes, host, sizeof host, NULL));
    ASSERT_OK(kiln_launch(queue, new_kernel(context, KILN_LANGUAGE_C, source, "walk"),
                          (kiln_arg[]){KILN_ARG(nodes), KILN_ARG(out)}, 2, LAUNCH(KILN_RANGE(N))));
    ASSERT_OK(kiln_copy(queue, host, out, sizeof host, NULL));
    ASSERT_OK(kiln_queue_wait(queue));
    for (int i = 0; i < N; i++) {
        ck_assert_int_eq(host[i].value, i * (i + 1) / 2 + 1);
        ck_assert_ptr_eq(host[i].last, nodes);
    }
    ASSERT_OK(kiln_free(queue, nodes));
    ASSERT_OK(kiln_free(queue, out));
}
END_TEST

START_TEST(the_cards_compile_errors_and_limits_appear)
{
    static const char source[] =
        "kernel void big(global int *out) {\n"
        "    local int tile[14 * 1024];\n"
        "    tile[get_local_id(0)] = 1; barrier(CLK_LOCAL_MEM_FENCE); *out = tile[*out];\n"
        "}\n";
    kiln_context *context = rehearsing("sm_86,gfx908");
    kiln_kernel *big = new_kernel(context, KILN_LANGUAGE_OPENCL_C, source, "big");
    kiln_queue *nvidia = in_order_queue(selected(context, "cuda"));
    kiln_queue *amd = in_order_queue(selected(context, "hsa"));
    int *out = shared_zeros(amd, sizeof *out);
    ASSERT_FAILS(kiln_launch(nvidia, big, &KILN_ARG(out), 1, LAUNCH(KILN_RANGE(1))),
                 KILN_ERROR_COMPILE, "sm_86", "local memory");
    ASSERT_INVALID(kiln_launch(amd, big, &KILN_ARG(out), 1,
                               LAUNCH(KILN_RANGE(2048), .local = KILN_RANGE(2048))),
                   "at most 1024");
    ASSERT_OK(kiln_launch(amd, big, &KILN_ARG(out), 1, LAUNCH(KILN_RANGE(1))));
    ASSERT_OK(kiln_queue_wait(amd));
    ck_assert_int_eq(*out, 1);
}
END_TEST

/* The sum of 1 to 128, by a kernel that takes every sub-group for a warp of 32. */
static int sum_by_warps(kiln_context *context, kiln_device *device)
{
    static const char source[] =
        "#include <kiln.h>\n"
        "KILN_KERNEL void sum(int *total) {\n"
        "    int part = kiln_global_id(0) + 1;\n"
        "    for (unsigned by = 16; by > 0; by /= 2) part += kiln_subgroup_shuffle_down(part, "
        "by);\n"
        "    if (kiln_subgroup_lane() == 0) kiln_atomic_add(total, part);\n"
        "}\n";
    kiln_queue *queue = in_order_queue(device);
    int *total = shared_zeros(queue, sizeof *total);
    ASSERT_OK(kiln_launch(queue, new_kernel(context, KILN_LANGUAGE_C, source, "sum"),
                          &KILN_ARG(total), 1, LAUNCH(KILN_RANGE(128), .local = KILN_RANGE(128))));
    ASSERT_OK(kiln_queue_wait(queue));
    return *total;
}

/* In a wave of 64 it misses the upper half: 33 to 64, and 97 to 128. The doubles show the same. */
START_TEST(assuming_32_lanes_is_right_on_sm_86_and_wrong_on_gfx908)
{
    if (_i) {
        test_use_fake_gpu("sm_86");
        test_use_fake_gpu("gfx908");
    }
    kiln_context *context = rehearsing("sm_86,gfx908");
    kiln_device *amd = selected(context, "hsa");
    ck_assert_uint_eq(device_property(amd, KILN_DEVICE_IS_REHEARSAL), !_i);
    ck_assert_int_eq(sum_by_warps(context, selected(context, "cuda")), 128 * 129 / 2);
    ck_assert_int_eq(sum_by_warps(context, amd), 128 * 129 / 2 - 16 * (33 + 64) - 16 * (97 + 128));
}
END_TEST

TEST_SUITE(rehearsal)
{
    tcase_add_test(tests, rehearsal_needs_the_switch_and_the_refusal_names_it);
    tcase_add_test(tests, rehearsal_has_the_cards_limits_and_warns_once);
    tcase_add_test(tests, spirv_is_rehearsed_with_no_opencl_runtime);
    tcase_add_test(tests, nothing_is_rehearsed_if_a_listed_architecture_has_a_device);
    tcase_add_test(tests, the_host_cannot_touch_device_memory);
    tcase_add_test(tests, a_launch_is_refused_memory_that_the_card_could_not_reach);
    tcase_add_test(tests, pointers_in_device_memory_mean_the_same_to_kernels_and_the_host);
    tcase_add_test(tests, the_cards_compile_errors_and_limits_appear);
    tcase_add_loop_test(tests, assuming_32_lanes_is_right_on_sm_86_and_wrong_on_gfx908, 0, 2);
}
