/* Random kernels give the same bits as host C. scripts/test-random runs these tests at length. */
#include "tests/support/support.h"
#include "tests/vectorise/compare.h"
#include "tests/vectorise/generate.h"

#include <glib.h>

/* The seeds of a batch share a module, a range and a variant. The script knows this size too. */
enum { BATCH = 50 };

static const unsigned widths[] = {0, 1, 2, 4, 8, 16, 32, 64};

static void compare_seeds(unsigned first, unsigned count, const test_variant *variant)
{
    /* Ragged rows, rows that fill their vectors, rows shorter than one, and one long row. */
    static const test_range ranges[] = {{{129, 1, 1}, {43, 1, 1}},
                                        {{64, 2, 1}, {32, 2, 1}},
                                        {{5, 6, 5}, {5, 3, 5}},
                                        {{128, 1, 1}, {128, 1, 1}},
                                        {{24, 3, 2}, {24, 3, 1}}};
    g_autoptr(GString) source = g_string_new("#include \"random.h\"\n");
    for (unsigned seed = first; seed < first + count; seed++) {
        g_autofree char *kernel = test_generate_kernel(seed);
        g_string_append(source, kernel);
    }
    test_compare_with_host(test_write_file("random.c", source->str),
                           &ranges[first / BATCH % G_N_ELEMENTS(ranges)], 1, variant, 1);
}

START_TEST(kernels_match_host_c_at_each_width)
{
    unsigned first = test_setting("KILN_TEST_FIRST_SEED", _i * BATCH), batch = first / BATCH;
    test_variant variant = {.arch = "cpu",
                            .width = widths[batch % G_N_ELEMENTS(widths)],
                            .subgroup_size = 64 >> batch % 7};
    /* Without masks and gathers, much is done in other ways. */
    if (batch % 3 == 0 && variant.width <= 16)
        variant.arch = "x86-64";
    compare_seeds(first, test_setting("KILN_TEST_SEEDS", 5), &variant);
}
END_TEST

START_TEST(kernels_match_host_c_on_each_device)
{
    test_use_device(_i);
    compare_seeds(test_setting("KILN_TEST_FIRST_SEED", 1000 + _i * BATCH),
                  test_setting("KILN_TEST_SEEDS", 2), &(test_variant){NULL, 0, 0});
}
END_TEST

TEST_SUITE(random)
{
    tcase_add_loop_test(tests, kernels_match_host_c_at_each_width, 0, G_N_ELEMENTS(widths));
    tcase_add_loop_test(tests, kernels_match_host_c_on_each_device, 0, test_device_count());
}
