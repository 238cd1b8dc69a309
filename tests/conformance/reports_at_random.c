/* Assertions amid random control flow and barriers, and printf with random formats. */
#include "tests/conformance/fixture.h"

#include <glib.h>
#include <stdio.h>

enum { GROUP = 40, MAX_CHECKS = 12, SEEDS = 3 };

/* What each work-item has got past. */
typedef struct {
    unsigned checks, barriers, votes;
} progress;

#define CHECK "assert(me != who || own->checks != when); own->checks++;\n"
#define BARRIER "kiln_barrier(); own->barriers++;\n"

/* Barriers go only where the whole group agrees on the way. */
static void add_statements(GString *code, GRand *random, unsigned depth, bool uniform)
{
    for (int count = g_rand_int_range(random, 2, 4); count > 0; count--) {
        int kind = g_rand_int_range(random, 0, depth > 0 ? 5 : 2);
        if (kind == 0 || (kind == 1 && !uniform)) {
            g_string_append(code, CHECK);
        } else if (kind == 1) {
            g_string_append(code, BARRIER);
        } else {
            bool agreed = uniform && g_rand_int_range(random, 0, 3);
            const char *value = agreed ? "way" : "(me ^ way)";
            int bit = g_rand_int_range(random, 0, 5);
            if (kind == 2)
                g_string_append_printf(code, "for (unsigned i = %s >> %d & 3; i; i--) {\n", value,
                                       bit);
            else
                g_string_append_printf(code, "if (%s >> %d & 1) {\n", value, bit);
            add_statements(code, random, depth - 1, agreed);
            g_string_append(code, "}\n");
        }
    }
}

/* Both assertions are followed by a barrier in the middle of the loop. A vote has GPUs' compilers
 * restructure the code. */
static const char open_loop[] = CHECK "for (unsigned i = way & 3;; i--) {\n"
                                      "own->votes += kiln_subgroup_ballot(me & 1) != 0;\n" BARRIER
                                      "if (!i) break;\n" CHECK "}\n";

static kiln_kernel *random_kernel(GRand *random, const char *start)
{
    g_autoptr(GString) code =
        g_string_new("#include <assert.h>\n"
                     "unsigned long kiln_local_id(unsigned);\n"
                     "__attribute__((convergent)) void kiln_barrier(void);\n"
                     "__attribute__((convergent)) unsigned long kiln_subgroup_ballot(_Bool);\n"
                     "typedef struct { unsigned checks, barriers, votes; } progress;\n"
                     "void k(progress *all, unsigned way, unsigned who, unsigned when) {\n"
                     "unsigned me = kiln_local_id(0); progress *own = &all[me];\n");
    g_string_append(code, start);
    add_statements(code, random, 3, true);
    g_string_append(code, "}\n");
    return new_kernel(NULL, KILN_LANGUAGE_C, code->str, "k");
}

static kiln_status run(kiln_queue *queue, kiln_kernel *kernel, progress *all, unsigned way,
                       unsigned who, unsigned when)
{
    memset(all, 0, GROUP * sizeof *all);
    kiln_arg args[] = {KILN_ARG(all), KILN_ARG(way), KILN_ARG(who), KILN_ARG(when)};
    ASSERT_OK(kiln_launch(queue, kernel, args, G_N_ELEMENTS(args),
                          LAUNCH(KILN_RANGE(GROUP), .local = KILN_RANGE(GROUP))));
    return kiln_queue_wait(queue);
}

static void check_seed(kiln_queue *queue, unsigned seed)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    kiln_kernel *kernel = random_kernel(random, seed % 2 ? open_loop : "");
    progress *all = shared_zeros(queue, GROUP * sizeof *all);
    for (int trial = 0; trial < 4; trial++) {
        unsigned way = g_rand_int(random), who = g_rand_int_range(random, 0, GROUP);
        ASSERT_OK(run(queue, kernel, all, way, GROUP, 0));
        unsigned checks = MIN(all[who].checks, MAX_CHECKS);
        for (unsigned when = 0; when < checks; when++) {
            ASSERT_FAILS(run(queue, kernel, all, way, who, when), KILN_ERROR_KERNEL,
                         test_format("work-item %u of", who));
            ck_assert_uint_eq(all[who].checks, when);
            for (unsigned item = 0; item < GROUP; item++)
                if (all[item].barriers != all[who].barriers)
                    ck_abort_msg("seed %u: item %u passed %u barriers, and the failed one %u", seed,
                                 item, all[item].barriers, all[who].barriers);
        }
    }
}

START_TEST(no_item_passes_a_barrier_that_a_failed_one_missed)
{
    kiln_device *device = test_device(_i);
    kiln_queue *queue = in_order_queue(device);
    bool is_slow = g_str_equal(device_text(device, KILN_DEVICE_DRIVER), "opencl");
    for (unsigned seed = 1; seed <= (is_slow ? 1U : SEEDS); seed++)
        check_seed(queue, seed);
}
END_TEST

START_TEST(any_format_is_safe_to_print)
{
    enum { FORMATS = 2000, LENGTH = 12 };
    static const char letters[] = "%%%%%**..$$1234-#0 hhlLzvsdxfcpnam";
    kiln_queue *queue = in_order_queue(selected(NULL, "cpu"));
    kiln_kernel *kernel = new_kernel(NULL, KILN_LANGUAGE_C,
                                     "int printf(const char *, ...), puts(const char *);\n"
                                     "void k(char (*formats)[12]) {\n"
                                     "  for (int i = 0; i < 2000; i++)\n"
                                     "    printf(formats[i], 65, -3, 0.5, 1L << 40), puts(\"|\");\n"
                                     "}\n",
                                     "k");
    char (*formats)[LENGTH] = shared_zeros(queue, FORMATS * sizeof *formats);
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int i = 0; i < FORMATS; i++)
        for (int j = 0; j < LENGTH - 1; j++)
            formats[i][j] = letters[g_rand_int_range(random, 0, sizeof letters - 1)];
    g_strlcpy(formats[0], "%3$*2$g%1$c", LENGTH);

    const char *path = test_scratch_path("output");
    ck_assert_ptr_nonnull(freopen(path, "w", stdout));
    ASSERT_OK(kiln_launch(queue, kernel, &KILN_ARG(formats), 1, LAUNCH(KILN_RANGE(1))));
    ASSERT_OK(kiln_queue_wait(queue));
    size_t size, ends = 0;
    const char *output = test_read_file(path, &size);
    ck_assert(g_str_has_prefix(output, "0.5A|\n"));
    for (size_t i = 0; i < size; i++)
        ends += output[i] == '|';
    ck_assert_uint_eq(ends, FORMATS);
}
END_TEST

TEST_SUITE(reports_at_random)
{
    ADD_DEVICE_TEST(tests, no_item_passes_a_barrier_that_a_failed_one_missed);
    tcase_add_test(tests, any_format_is_safe_to_print);
}
