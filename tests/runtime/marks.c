/* KILN_LOCAL_PARAM and KILN_CONSTANT in source that is registered at run time. */
#include "tests/conformance/fixture.h"

#include <glib.h>

enum { N = 96 };

static const char source_with_marks[] =
    "#include <kiln.h>\n"
    "typedef struct { const unsigned *cells; unsigned add; } input;\n"
    "KILN_KERNEL void k(unsigned *out, KILN_LOCAL_PARAM unsigned *tile, input in,\n"
    "                   KILN_CONSTANT unsigned marked, unsigned flagged) {\n"
    "    size_t me = kiln_local_id(0);\n"
    "    tile[me] = in.cells[kiln_global_id(0)];\n"
    "    kiln_barrier();\n"
    "    out[kiln_global_id(0)] = tile[me ^ 1] ^ (in.add + marked * flagged);\n"
    "}\n";

START_TEST(registered_c_has_its_constants_folded_before_the_target_runs)
{
    const char *dumps = test_scratch_path("dumps");
    g_setenv("KILN_DUMP", dumps, TRUE);
    kiln_queue *queue = in_order_queue(test_device(_i));
    uint32_t *out = shared_zeros(queue, N * sizeof *out), marked = 1234, flagged = 1000;
    uint32_t *cells = shared_zeros(queue, N * sizeof *cells);
    for (size_t i = 0; i < N; i++)
        cells[i] = 7 * i;
    struct {
        const uint32_t *cells;
        uint32_t add;
    } in = {cells, 567};
    kiln_arg args[] = {KILN_ARG(out), KILN_LOCAL_ARG(32 * sizeof *out), KILN_CONSTANT_ARG(in),
                       KILN_ARG(marked), KILN_CONSTANT_ARG(flagged)};
    ASSERT_OK(kiln_launch(queue, new_kernel(NULL, KILN_LANGUAGE_C, source_with_marks, "k"), args, 5,
                          LAUNCH(KILN_RANGE(N), .local = KILN_RANGE(32))));
    ASSERT_OK(kiln_queue_wait(queue));
    for (size_t i = 0; i < N; i++)
        ck_assert_uint_eq(out[i], in.cells[i ^ 1] ^ 1234567);
    ASSERT_CONTAINS(TEST_RUN_OK("grep", "-rh", "--include=*specialised.ll", "xor i32", dumps).out,
                    ", 1234567");
}
END_TEST

START_TEST(only_a_pointer_can_stand_for_local_memory)
{
    static const char code[] = "#include <kiln.h>\nKILN_KERNEL void k(KILN_LOCAL_PARAM int n) {}";
    kiln_module *module = NULL;
    ASSERT_FAILS(kiln_module_register(NULL, code, sizeof code,
                                      KILN_DESC(kiln_module_desc, .language = KILN_LANGUAGE_C),
                                      &module),
                 KILN_ERROR_COMPILE, "kernel 'k'", "not a pointer");
}
END_TEST

TEST_SUITE(marks)
{
    ADD_DEVICE_TEST(tests, registered_c_has_its_constants_folded_before_the_target_runs);
    tcase_add_test(tests, only_a_pointer_can_stand_for_local_memory);
}
